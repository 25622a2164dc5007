import type { HostId } from "../core/host-ids";

/** `invalid` is a report that was still wrong after its retries. */
export const OUTCOMES = ["report", "blocked", "refused", "cut-off", "invalid"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** A warning is worth stopping the lead for. News is passed on only where that costs no turn. */
export type Urgency = "warning" | "news";

export interface AttachedProof {
  id: string;
  lines: string[];
  /** Whether its patch has yet to land. */
  waits: boolean;
}

export interface AcceptedReport {
  id: string;
  /** The format's id in reports.yaml. */
  kind: string;
  title: string;
  text: string;
  /** Null marks a report that could have had a proof, and has none. */
  proof?: AttachedProof | null | undefined;
}

export interface HandOff {
  type: "hand-off";
  agent: string;
  /** Several hook lines may see one call. Each records it under its own name. */
  source: string;
  pool?: string | undefined;
  /** The host's name for the task, by which the run is known at its start. */
  task?: string | undefined;
  /** What the run gets at its start, where the hook could not add it to the hand-off. */
  supply?: string | undefined;
  /** Its words, for an agent that starts with a brief on them. */
  text?: string | undefined;
}

export interface Start {
  type: "start";
  run: string;
  agent: string;
  reports: string[];
  pool?: string | undefined;
  task?: string | undefined;
  scratch?: string | undefined;
}

export interface End {
  type: "end";
  run: string;
  outcome: Outcome;
  /** A hash of the answer, which tells a second answer from a second sight of the first. */
  answer?: string | undefined;
  report?: AcceptedReport | undefined;
  reason?: string | undefined;
  /** Files that changed although the agent should have changed none. */
  changed: string[];
  calls: number;
}

/** What `run` or `fix` chose when it began a conversation. */
export interface Launch {
  type: "launch";
  command: "run" | "fix";
  host: HostId;
  crew: string;
  model?: string | undefined;
  root: string;
  scratch?: string | undefined;
  run?: string | undefined;
  /** The user is at a terminal, and is asked there before a patch lands. */
  asks?: boolean | undefined;
}

export type JournalEvent =
  | { type: "open"; host: HostId; root: string }
  | Launch
  | { type: "greeting"; lead: string }
  /** `pastes` when the user's own words hold a Diagnosis. */
  | { type: "user-turn"; pastes?: boolean | undefined }
  | { type: "turn-end" }
  | HandOff
  | Start
  | { type: "hand-back"; run: string; text: string }
  | { type: "sent-back"; run: string; source: string; problems: string[] }
  | End
  /** The end at this time is in the repository's trace, and its report is saved. */
  | { type: "filed"; run: string; ended: number }
  | { type: "gate"; why: string; report?: string | undefined }
  | { type: "note"; urgency: Urgency; text: string }
  | { type: "told"; urgencies: Urgency[] }
  | { type: "denial"; run?: string | undefined; agent: string; source: string; what: string; why: string };

export type Timed<Event = JournalEvent> = Event & { time: number };
