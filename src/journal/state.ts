import type { AgentLaunch, End, HandOff, JournalEvent, Start, Timed, Urgency } from "./events";

/** A hand-off that never started, such as one that the user refused, is forgotten after this long. */
const HAND_OFF_MS = 10 * 60_000;

export interface AgentRun extends Timed<Start> {
  /** When it first began. A resumed agent starts again. */
  began: number;
  /** Its place in the journal, and its end's. */
  from: number;
  to: number;
  end?: Timed<End> | undefined;
  /** By the hook line that counted them. */
  retries: Record<string, number>;
  denials: Record<string, string[]>;
  /** The calls that it had made before it was resumed. */
  earlierCalls: number;
}

export interface DiagnosisGate {
  why: string;
  /** The Diagnosis that raised it. */
  report?: string | undefined;
  /** Whether the lead's turn has ended since, so that the user could see the question. */
  isAsked: boolean;
}

/** All that the contracts need to know of a conversation. */
export interface State {
  opening?: JournalEvent & { type: "open" };
  launch?: AgentLaunch;
  isGreeted: boolean;
  runs: Map<string, AgentRun>;
  handOffs: (Timed<HandOff> & { isStarted: boolean })[];
  /** What each run has sent through a hand-back tool. */
  handBacks: Map<string, string>;
  gates: DiagnosisGate[];
  /** Whether the user has answered the latest Diagnosis, or wrote it. */
  isAnswered: boolean;
  notes: { urgency: Urgency; text: string }[];
  /** Ended runs that are not in the trace yet. */
  unfiled: (AgentRun & { end: Timed<End> })[];
}

const handOffsTo = ({ handOffs }: State, agent: string, now: number): State["handOffs"] =>
  handOffs.filter((each) => each.agent === agent && now - each.time < HAND_OFF_MS);

/** The hand-offs of which one began this run. Where the host does not say which, there may be several. */
export function handOffsOf(
  state: State,
  { agent, task }: Pick<Start, "agent" | "task">,
  now: number,
): State["handOffs"] {
  const all = handOffsTo(state, agent, now);
  const own = all.findLast((each) => task && each.task === task);
  return own ? [own] : all;
}

function start(state: State, event: Timed<Start>, place: number): void {
  const before = state.runs.get(event.run);
  const earlierCalls = before ? before.earlierCalls + (before.end?.calls ?? 0) : 0;
  state.runs.set(event.run, {
    ...event,
    began: before?.began ?? event.time,
    from: place,
    to: Infinity,
    retries: {},
    denials: {},
    earlierCalls,
  });
  if (before) return;
  const own = handOffsTo(state, event.agent, event.time);
  const waiting = own.filter(({ isStarted }) => !isStarted);
  for (const source of new Set(waiting.map((each) => each.source))) {
    const seen = waiting.filter((each) => each.source === source);
    const taken = seen.findLast(({ task }) => task && task === event.task) ?? seen[0];
    if (taken) taken.isStarted = true;
  }
  if (own.every(({ isStarted }) => isStarted))
    state.handOffs = state.handOffs.filter(({ agent }) => agent !== event.agent);
}

function applyToRun(state: State, run: AgentRun, event: Timed, place: number): void {
  if (event.type === "sent-back") run.retries[event.source] = (run.retries[event.source] ?? 0) + 1;
  if (event.type === "denial") run.denials[event.source] = [...(run.denials[event.source] ?? []), event.what];
  if (event.type === "filed")
    state.unfiled = state.unfiled.filter(({ end }) => end.run !== event.run || end.time !== event.ended);
  if (event.type !== "end") return;
  state.unfiled.push(Object.assign(run, { end: event, to: place }));
  if (event.report?.kind === "diagnosis") state.isAnswered = false;
}

function apply(state: State, event: Timed, place: number): void {
  switch (event.type) {
    case "open":
      state.opening ??= event;
      return;
    case "launch":
      state.launch = event;
      return;
    case "greeting":
      state.isGreeted = true;
      return;
    case "user-turn":
      state.isAnswered ||= Boolean(event.pastes) || state.gates.some(({ isAsked }) => isAsked);
      state.gates = state.gates.filter(({ isAsked }) => !isAsked);
      return;
    case "turn-end":
      for (const gate of state.gates) gate.isAsked = true;
      return;
    case "gate":
      state.gates.push({ why: event.why, report: event.report, isAsked: false });
      return;
    case "hand-off":
      state.handOffs.push({ ...event, isStarted: false });
      return;
    case "hand-back":
      state.handBacks.set(event.run, event.text);
      return;
    case "note":
      state.notes.push(event);
      return;
    case "told":
      state.notes = state.notes.filter(({ urgency }) => !event.urgencies.includes(urgency));
      return;
    case "start":
      if (state.runs.has(event.run)) state.handBacks.delete(event.run);
      start(state, event, place);
      return;
    default: {
      const run = state.runs.get(event.run ?? "");
      if (run) applyToRun(state, run, event, place);
    }
  }
}

export function fold(events: Timed[]): State {
  const state: State = {
    isGreeted: false,
    runs: new Map(),
    handOffs: [],
    handBacks: new Map(),
    gates: [],
    isAnswered: false,
    notes: [],
    unfiled: [],
  };
  for (const [place, event] of events.entries()) apply(state, event, place);
  return state;
}

export const openRuns = ({ runs }: State): AgentRun[] => [...runs.values()].filter(({ end }) => !end);
