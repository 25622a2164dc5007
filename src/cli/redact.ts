import { once } from "node:events";
import { statSync } from "node:fs";
import { resolve } from "node:path";
import { UsageError, UserError } from "../core/errors";
import { redactStream } from "../instruments/redact-stream";
import { command } from "./command";

export const redact = command({
  meta: { description: "Copy text with its tokens, keys and passwords taken out" },
  operands: "[FILE...]",
  examples: ["away-team redact server.log | tail -50", "env | away-team redact"],
  async run({ operands, machine }) {
    if (operands.length === 0 && process.stdin.isTTY) throw new UsageError("Name a file, or pipe text in.");
    const files = (operands.length > 0 ? operands : ["-"]).map((name) => {
      if (name === "-") return Bun.stdin;
      if (statSync(resolve(machine.cwd, name), { throwIfNoEntry: false })?.isDirectory() ?? true)
        throw new UserError(`${name} is not a file.`);
      return Bun.file(resolve(machine.cwd, name));
    });
    // Input may never end, so this stops with its reader.
    process.on("SIGHUP", () => process.exit());
    for (const file of files)
      for await (const clean of redactStream(file.stream()))
        if (!process.stdout.write(clean)) await once(process.stdout, "drain");
  },
});
