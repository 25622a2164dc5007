import type { RunEvent } from "../api/events";
import { roleNamed } from "../config/roles";
import { noteForUser } from "../contracts/notes";
import { cutOffIn, type RunContext, settle, startRun, stateIn, stopRun } from "../contracts/runs";
import { markDatabase } from "../contracts/welcome";
import { UserError } from "../core/errors";
import type { Tier } from "../core/roles";
import { Conversation } from "../journal/conversation";
import type { End } from "../journal/events";
import { append } from "../journal/file";
import type { Scratch } from "../patch/scratch/store";
import { converse, type Reply } from "../run/converse";
import type { CostCap } from "../run/cost-cap";
import { type Ready, specialistOf } from "../run/prepare";
import { RESUMING } from "../run/resume";

export interface AgentSettings {
  ready: Ready;
  /** When this round of work must have ended. */
  deadline: number;
  signal: AbortSignal;
  usesMcp: boolean;
  cap: CostCap | undefined;
  emit(event: RunEvent): void;
}

export interface Assignment {
  agent: string;
  run: string;
  text: string;
  images?: string[] | undefined;
  scratch?: Scratch | undefined;
  tier?: Tier | undefined;
  model?: string | undefined;
  resume?: string | undefined;
}

export interface AgentResult extends Reply {
  /** Undefined when the host gave no answer. */
  end: End | undefined;
  gate: string | undefined;
  warnings: string[];
}

/** Runs one specialist as the host's main agent, under the same contracts as a subagent. */
export async function runAgent(
  { ready, deadline, signal, usesMcp, cap, emit }: AgentSettings,
  assignment: Assignment,
): Promise<AgentResult> {
  const { agent, run, tier } = assignment;
  const scratch = assignment.scratch?.id;
  const { machine, root } = ready.place;
  const role = roleNamed(agent, root);
  if (!role) throw new UserError(`${agent} is not installed.`);
  const specialist = specialistOf(ready, agent, tier);
  const model = assignment.model ?? specialist.model;
  const seat = { specialist, run, scratch };
  let { text, images, resume } = assignment;
  let context: RunContext | undefined;
  const onEvent = (event: RunEvent): void => {
    if (event.type !== "start") return emit(event);
    if (context) return;
    context = {
      machine,
      root,
      cwd: root,
      host: ready.host.id,
      source: "fix",
      conversation: new Conversation(machine, event.conversation),
    };
    append(context.conversation, ...(resume ? RESUMING : []), {
      type: "launch",
      command: "fix",
      host: context.host,
      crew: ready.crew.name,
      model: assignment.model,
      root,
      scratch,
      run,
    });
    markDatabase(context, root);
    startRun(context, role, run, { scratch, greeting: [] });
    emit(event);
    emit({ type: "agent", agent });
  };
  for (;;) {
    const seconds = Math.max(1, Math.ceil((deadline - Date.now()) / 1000));
    const message = { text, images, resume, model, seconds, signal, usesMcp, cap, limit: role.access, seat };
    const reply = await converse(ready, message, onEvent);
    const { ending } = reply;
    const unanswered = { ...reply, end: undefined, gate: undefined, warnings: [] };
    if (!context) return unanswered;
    const verdict = ending.error
      ? settle(context, { kind: "session-end", cutOff: cutOffIn(context) })
      : stopRun(context, role, run, ending.answer);
    if (verdict?.kind === "block") {
      text = verdict.reason;
      images = [];
      resume = context.conversation.id;
      continue;
    }
    const { runs, gates, notes } = stateIn(context);
    append(context.conversation, { type: "told", urgencies: ["warning", "news"] });
    const gate = gates[0]?.why;
    if (ending.error) return { ...unanswered, gate };
    const warnings = notes.filter(({ urgency }) => urgency === "warning").map(({ text }) => noteForUser(text));
    return { ending, end: runs.get(run)?.end, gate, warnings };
  }
}
