import { writeSync } from "node:fs";
import { messageOf } from "../core/errors";
import type { HookEvent, Verdict } from "../core/event";
import { type Machine, thisMachine } from "../core/machine";
import { PRODUCT } from "../core/roles";
import { clip, oneLine } from "../core/values";
import { senderOf } from "../hosts/registry";
import type { HookArguments } from "./arguments";
import { contextOf } from "./context";
import { type Input, readInput } from "./input";
import { onToolCall } from "./tool-call";

export { parseHookArguments } from "./arguments";

/** Whether to fail closed, judged with no help from the disk, since reading that may be what failed. */
const mayBeGuarded = (event: HookEvent, args: HookArguments): boolean =>
  event.agent ? event.agent.startsWith(PRODUCT) : !args.shared;

export async function answer({ payload, problem }: Input, args: HookArguments, machine: Machine): Promise<string> {
  const sender = senderOf(args.host, payload);
  const read = sender.wire.read(payload);
  const event: HookEvent =
    problem && read.kind === "tool" ? { ...read, tool: { name: read.tool.name, kind: "broken", problem } } : read;
  let verdict: Verdict | undefined;
  try {
    const context = contextOf(event, args, machine, sender);
    // Tool calls are the hot path, so the code for the other events is loaded only when one arrives.
    verdict =
      event.kind === "tool"
        ? await onToolCall(event.tool, context)
        : await (await import("./contracts/lifecycle")).onLifecycle(context);
  } catch (error) {
    const reason = `Denied: the away-team guard failed (${clip(oneLine(messageOf(error)), 300)}).\nReturn Blocked, and ask the user to run away-team doctor.`;
    if (event.kind === "tool" && mayBeGuarded(event, args)) verdict = { kind: "deny", reason };
  }
  return verdict ? `${JSON.stringify(sender.wire.write(verdict, payload))}\n` : "";
}

/** The hook: one payload in, then silence or one verdict. Every host reads a verdict's reason at exit code 0. */
export async function guard(args: HookArguments, stdin: AsyncIterable<Uint8Array>): Promise<never> {
  const output = Buffer.from(await answer(await readInput(stdin), args, thisMachine()));
  for (let written = 0; written < output.length; ) written += writeSync(1, output, written);
  process.exit(0);
}
