import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../src/core/read";
import { compileForThisMachine, prepareEmbedded, ROOT, sourceHash, stamps } from "./compile";

// Builds dist/bin/away-team for this machine, unless it is already current.
const outfile = join(ROOT, "dist/bin", process.platform === "win32" ? "away-team.exe" : "away-team");
const stamp = join(ROOT, "dist/bin/.sources");
const hash = sourceHash();
if (readText(stamp) !== hash || !existsSync(outfile) || !existsSync(join(ROOT, "hooks/guard.mjs"))) {
  prepareEmbedded();
  compileForThisMachine(outfile, stamps());
  writeFileSync(stamp, hash);
}
