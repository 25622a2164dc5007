import type { Delegation, HookVerdict } from "../core/event";
import type { Role } from "../core/roles";
import type { AttachedProof, JournalEvent, Start } from "../journal/events";
import type { SavedReport } from "../journal/reports";
import type { Report } from "./report";

// What `decide` is given: a hook event, with all that it needs to know of the disk.

export interface HandingOff {
  kind: "hand-off";
  call: Delegation;
  caller: Role | undefined;
  callee: Role | undefined;
  /** The repository's reports, where the hand-off may refer to one. */
  saved: SavedReport[];
  /** Whether the host lets a hook add to a hand-off. */
  rewrites: boolean;
}

/** What a run left behind, whatever it says. */
export interface RunEffects {
  calls: number;
  readsOnly: boolean;
  /** What changed in the checkout meanwhile, or why git could not tell. */
  changed: string[];
  whyUnknown?: string | undefined;
}

export interface Stopping extends RunEffects {
  kind: "stop";
  start: Omit<Start, "type">;
  answer: string;
  report: Report | undefined;
  problems: string[];
  proof: (AttachedProof & { files: string[]; gate?: string | undefined }) | undefined;
}

export type CrewEvent =
  | HandingOff
  | Stopping
  | { kind: "start"; start: Omit<Start, "type">; greeting: string[] }
  | { kind: "land"; proof: string | undefined; publishes?: boolean | undefined }
  | { kind: "prompt"; text: string; lead: string | undefined; greeting: string | undefined }
  /** `cutOff` holds the runs that ended with no stop event, as one does at the host's turn cap. */
  | { kind: "returned" | "session-end"; cutOff: Map<string, RunEffects> }
  | { kind: "turn-end" };

export interface Circumstances {
  now: number;
  /** Which hook line this is. */
  source: string;
}

export interface CrewDecision {
  verdict?: HookVerdict | undefined;
  events: JournalEvent[];
}
