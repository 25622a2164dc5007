import type { Effect } from "../access/effects";
import { roleNamed } from "../config/roles";
import { isNewRequest } from "../contracts/decide";
import { hasReference } from "../contracts/references";
import { checkoutOf, cutOffIn, settleEvent, startRun, stateIn, stopRun } from "../contracts/runs";
import type { Delegation, HookVerdict } from "../core/event";
import type { Role } from "../core/roles";
import { unique } from "../core/values";
import { pruneConversations } from "../journal/file";
import { listReports } from "../journal/reports";
import { handOffsOf } from "../journal/state";
import { memoryFor } from "../memory/notes";
import type { Context } from "./context";
import { NO_LEAD } from "./context";

/** `/away-team` or `$away-team`, with or without a plugin's prefix, at the start of a prompt. */
const SKILL_CALL = /^\s*[/$]((?:away-team:)?away-team[\w-]*)(?=\s|$)/;

export function onHandOff(call: Delegation, context: Context): HookVerdict | undefined {
  const { machine, root, role: caller, wire } = context;
  const callee = roleNamed(call.agent, root);
  if (!caller && !callee) return undefined;
  const { handOff = "" } = call;
  const saved = callee && hasReference(handOff) ? listReports(machine, root) : [];
  return settleEvent(context, { kind: "hand-off", call, caller, callee, saved, rewrites: wire.rewrites });
}

export const onLanding = ({ proof, publishes }: Effect & { kind: "land" }, context: Context): HookVerdict | undefined =>
  settleEvent(context, { kind: "land", proof, publishes });

async function onStart(
  role: Role,
  run: string,
  task: string | undefined,
  context: Context,
): Promise<HookVerdict | undefined> {
  const { root, machine } = context;
  const state = stateIn(context);
  const known = state.runs.get(run);
  if (known && !known.end) return undefined;
  const instruments = await context.instruments?.();
  const checkout = checkoutOf(context);
  const welcome = instruments?.welcome(role, run, state, checkout, context);
  const [text, rival] = known
    ? []
    : unique(handOffsOf(state, { agent: role.name, task }, Date.now()).map((each) => each.text));
  const brief =
    text && !rival && !instruments?.isOnlyLink(text) ? await instruments?.briefFor(text, checkout, machine) : undefined;
  const greeting = [...(welcome?.text ?? []), brief ?? "", memoryFor(root, role.name) ?? ""];
  return startRun(context, role, run, { task, scratch: welcome?.scratch, greeting });
}

function onPrompt(text: string, context: Context): HookVerdict | undefined {
  const { role, conversation, root, wire, event } = context;
  const invoked = roleNamed(SKILL_CALL.exec(text)?.[1] ?? "", root);
  // No host says in a tool call that a skill is active, so the conversation is marked here.
  if (invoked?.members) conversation.setMark("lead", invoked.name);
  const hasOnlySkill = wire.namesMainAgent && !event.agent && role?.members;
  const leaves = hasOnlySkill && !invoked?.members && isNewRequest(text, stateIn(context));
  if (leaves) conversation.setMark("lead", NO_LEAD);
  const lead = leaves ? undefined : [invoked, role].find((each) => each?.members)?.name;
  return settleEvent(context, { kind: "prompt", text, lead, greeting: lead && memoryFor(root, lead) });
}

export async function onLifecycle(context: Context): Promise<HookVerdict | undefined> {
  const { event, role, run, conversation, machine } = context;
  // `fix` starts and ends its own runs.
  if (run && !event.agentId) return undefined;
  if (event.kind === "start") return role && run ? onStart(role, run, event.task, context) : undefined;
  if (event.kind === "stop") return role && run ? stopRun(context, role, run, event.report) : undefined;
  if (run) return undefined;
  if (event.kind === "prompt") return onPrompt(event.text, context);
  if (!conversation.mark("root")) return undefined;
  if (event.kind === "returned")
    return settleEvent(context, { kind: "returned", cutOff: cutOffIn(context, event.finished ?? "") });
  if (event.kind === "turn-end") return settleEvent(context, { kind: "turn-end" });
  if (event.kind !== "session-end") return undefined;
  settleEvent(context, { kind: "session-end", cutOff: cutOffIn(context) });
  pruneConversations(machine);
  return undefined;
}
