import type { RunEvent } from "../api/events";
import { BUILT_IN, roleNamed } from "../config/roles";
import { noteForUser } from "../contracts/notes";
import { findReport } from "../contracts/report";
import type { RunContext } from "../contracts/runs";
import { cutOffIn, settleEvent, startRun, stateIn, stopRun } from "../contracts/runs";
import { markDatabase } from "../contracts/welcome";
import { UserError } from "../core/errors";
import type { Role, Tier } from "../core/roles";
import { Conversation } from "../journal/conversation";
import type { AgentLaunch } from "../journal/events";
import { append } from "../journal/file";
import type { Message } from "../run/converse";
import { converse } from "../run/converse";
import type { Ready } from "../run/prepare";
import { specialistOf } from "../run/prepare";
import { RESUMING } from "../run/resume";
import type { Scratch } from "../scratch/records";
import type { Turn, User, Worked } from "./parts";

export interface Assignment extends Turn, Pick<Message, "isUnfenced"> {
  agent: string;
  run: string;
  text: string;
  images?: string[] | undefined;
  scratch?: Scratch | undefined;
  tier?: Tier | undefined;
  model?: string | undefined;
  resume?: string | undefined;
  /** What the user chose, to be kept with the conversation. */
  chosen?: Pick<AgentLaunch, "isChange" | "mcp">;
}

export interface Seated extends Worked {
  /** Why the user must answer before its report is acted on. */
  gate?: string | undefined;
}

/** A question is the user's to answer, so it is not sent back for its form. */
function asReport(answer: string, role: Role): string {
  const question = answer.split("\n").findLast((line) => /\?\W*$/.test(line));
  if (!question || findReport(answer, [...role.reports, "blocked"])) return answer;
  const fields = Object.keys(BUILT_IN.reports.blocked?.fields ?? {});
  return [
    "## Blocked",
    ...fields.map((name) => `${name}: ${name === "Reason" ? `it asks: ${question}` : "none"}`),
  ].join("\n");
}

/** Runs one specialist as the host's main agent, under the same contracts as a subagent. */
export async function runAgent(ready: Ready, assignment: Assignment, user: User): Promise<Seated> {
  const { agent, run, tier, resume } = assignment;
  const scratch = assignment.scratch?.id;
  const { machine, root } = ready.place;
  const role = roleNamed(agent, root);
  if (!role) throw new UserError(`${agent} is not installed.`);
  const specialist = specialistOf(ready, agent, tier);
  const host = ready.host.id;
  let context: RunContext | undefined;
  const onEvent = (event: RunEvent): void => {
    if (event.type !== "start") return user.emit(event);
    if (context) return;
    context = {
      machine,
      root,
      cwd: root,
      host,
      source: "fix",
      conversation: new Conversation(machine, event.conversation),
    };
    const launch: AgentLaunch = {
      ...assignment.chosen,
      type: "launch",
      command: "fix",
      host,
      crew: ready.crew.name,
      model: assignment.model,
      root,
      scratch,
      run,
    };
    append(context.conversation, ...(resume ? RESUMING : []), launch);
    markDatabase(context, root);
    startRun(context, role, run, { scratch, greeting: [] });
    user.emit(event);
    user.emit({ type: "agent", agent });
  };
  const model = assignment.model ?? specialist.model;
  let message: Message = { ...assignment, model, limit: role.access, seat: { specialist, run, scratch } };
  for (;;) {
    const reply = await converse(ready, message, onEvent);
    const { error, answer } = reply.ending;
    if (!context) return reply;
    const verdict = error
      ? settleEvent(context, { kind: "session-end", cutOff: cutOffIn(context) })
      : stopRun(context, role, run, asReport(answer, role));
    if (verdict?.kind === "block") {
      message = { ...message, text: verdict.reason, images: [], resume: context.conversation.id };
      continue;
    }
    const { runs, gates, notes } = stateIn(context);
    append(context.conversation, { type: "told", urgencies: ["warning", "news"] });
    if (error) return reply;
    for (const { urgency, text } of notes) if (urgency === "warning") user.tell(noteForUser(text));
    const { report, reason } = runs.get(run)?.end ?? {};
    return { ...reply, report, reason, gate: gates[0]?.why };
  }
}
