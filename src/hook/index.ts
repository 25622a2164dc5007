import { writeSync } from "node:fs";
import { messageOf } from "../core/errors";
import type { HookEvent, HookVerdict } from "../core/event";
import { type Machine, thisMachine } from "../core/machine";
import { MAIN_RUN, PRODUCT } from "../core/roles";
import { clip, oneLine } from "../core/values";
import { senderOf } from "../hosts/registry";
import type { HookArguments } from "./arguments";
import { type Context, contextOf } from "./context";
import { readInput } from "./input";
import { onToolCall } from "./tool-call";

export { parseHookArguments } from "./arguments";

/** Whether to fail closed, judged with no help from the disk, since reading that may be what failed. */
function mayBeGuarded(event: HookEvent, args: HookArguments, { env }: Machine): boolean {
  const callee = event.kind === "tool" && event.tool.kind === "delegate" ? event.tool.agent : "";
  return [event.agent ?? env[MAIN_RUN] ?? (args.shared ? "" : PRODUCT), callee].some((name) =>
    name.startsWith(PRODUCT),
  );
}

function verdictOnFailure(
  error: unknown,
  event: HookEvent,
  args: HookArguments,
  machine: Machine,
): HookVerdict | undefined {
  const failure = `the away-team guard failed (${clip(oneLine(messageOf(error)), 300)})`;
  const advice = "ask the user to run away-team doctor";
  process.stderr.write(`${failure}\n`);
  if (event.kind === "tool" && event.tool.kind === "handback") return undefined;
  if (event.kind === "returned" || event.kind === "prompt")
    return { kind: "context", text: `${PRODUCT}: ${failure}. If a crew is at work, ${advice}.` };
  if (!mayBeGuarded(event, args, machine)) return undefined;
  if (event.kind === "tool") return { kind: "deny", reason: `Denied: ${failure}.\nReturn Blocked, and ${advice}.` };
  return event.kind === "start"
    ? { kind: "context", text: `${PRODUCT}: ${failure}. Return Blocked, and ${advice}.` }
    : undefined;
}

async function verdictOn(
  event: HookEvent,
  args: HookArguments,
  given: Parameters<typeof contextOf>[2],
): Promise<HookVerdict | undefined> {
  try {
    const context = contextOf(event, args, given);
    // Tool calls are the hot path, so the code for the other events is loaded only when one arrives.
    return event.kind === "tool"
      ? await onToolCall(event.tool, context)
      : await (await import("./lifecycle")).onLifecycle(context);
  } catch (error) {
    return verdictOnFailure(error, event, args, given.machine);
  }
}

/** The hook: one payload in, then silence or one verdict. Every host reads a verdict's reason at exit code 0. */
export async function guard(
  args: HookArguments,
  stdin: AsyncIterable<Uint8Array>,
  instruments?: Context["instruments"],
): Promise<never> {
  const { payload, problem, isLate } = await readInput(stdin, Boolean(args.shared));
  const sender = senderOf(args.host, payload);
  const read = sender.wire.read(payload);
  const event: HookEvent =
    problem && read.kind === "tool" ? { ...read, tool: { name: read.tool.name, kind: "broken", problem } } : read;
  // With no payload nobody knows who is calling, so even a hook that all agents share must refuse.
  const line = isLate ? { ...args, shared: undefined } : args;
  const verdict = await verdictOn(event, line, { ...sender, machine: thisMachine(), instruments });
  const output = Buffer.from(verdict ? `${JSON.stringify(sender.wire.write(verdict, payload))}\n` : "");
  for (let written = 0; written < output.length; ) written += writeSync(1, output, written);
  process.exit(0);
}
