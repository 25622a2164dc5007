import type { Ending, RunEvent } from "../api/events";
import { roleNamed } from "../config/roles";
import { cutOffIn, type RunContext, settle, startRun, stateIn, stopRun } from "../contracts/runs";
import { markDatabase } from "../contracts/welcome";
import { UserError } from "../core/errors";
import type { Tier } from "../core/roles";
import { Conversation } from "../journal/conversation";
import type { End } from "../journal/events";
import { append } from "../journal/file";
import type { Scratch } from "../patch/scratch/store";
import { converse } from "../run/converse";
import type { CostCap } from "../run/cost-cap";
import { type Ready, specialistOf } from "../run/prepare";

export interface AgentSettings {
  ready: Ready;
  /** When the whole `fix` must have ended. */
  deadline: number;
  seconds: number;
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

export interface AgentResult {
  ending: Ending;
  /** Undefined when the host gave no answer. */
  end: End | undefined;
  gate: string | undefined;
  warnings: string[];
}

/** Runs one specialist as the host's main agent, under the same contracts as a subagent. */
export async function runAgent(
  { ready, deadline, signal, usesMcp, cap, emit, ...settings }: AgentSettings,
  assignment: Assignment,
): Promise<AgentResult> {
  const { agent, run, tier } = assignment;
  const scratch = assignment.scratch?.id;
  const { machine, root } = ready.place;
  const role = roleNamed(agent, root);
  if (!role) throw new UserError(`${agent} is not installed.`);
  const specialist = specialistOf(ready, agent, tier);
  const model = assignment.model ?? specialist.model;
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
    const answers = resume ? [{ type: "turn-end" } as const, { type: "user-turn" } as const] : [];
    append(context.conversation, ...answers, {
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
    const seconds = Math.max(1, Math.min(settings.seconds, Math.ceil((deadline - Date.now()) / 1000)));
    const ending = await converse(
      ready,
      {
        text,
        images,
        resume,
        model,
        seconds,
        signal,
        usesMcp,
        cap,
        limit: role.access,
        seat: { specialist, run, scratch },
      },
      onEvent,
    );
    if (!context) return { ending, end: undefined, gate: undefined, warnings: [] };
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
    const warnings = ending.error
      ? []
      : notes
          .filter(({ urgency }) => urgency === "warning")
          .map((note) => note.text.replace(/^away-team: | Treat it as Blocked\.$/g, ""));
    return { ending, end: ending.error ? undefined : runs.get(run)?.end, gate: gates[0]?.why, warnings };
  }
}
