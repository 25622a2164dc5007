import type { RunEvent } from "../api/events";
import type { Machine } from "../core/machine";
import type { Bill } from "../cost/bill";
import type { AcceptedReport } from "../journal/events";
import type { PublishOptions } from "../publish/options";
import type { Message, Reply } from "../run/converse";
import type { Purpose, Scratch } from "../scratch/records";
import type { Proof } from "../store/proof";
import type { Story, WaitingPatch } from "../store/stories";
import type { Consent } from "./decide";

// The parts that are handed to the pipeline: who it works for, and who does the work.

export interface Option<Value> {
  value: Value;
  /** The letter that picks it. Its value, typed whole, does so too. */
  key: string;
  label: string;
}

/** A terminal, a stream of JSON, or nobody. They are asked only if their consent says that they can be. */
export interface User {
  emit(event: RunEvent): void;
  /** What is running now, until the next call. */
  progress(text: string | undefined): void;
  /** A remark beside the result. */
  tell(note: string): void;
  say(...lines: string[]): void;
  showPatch(patch: WaitingPatch, branch: string | undefined): void;
  showCost(cost: Bill): void;
  /** `safe` stands for no answer. */
  choose<Value extends string>(question: string, options: Option<Value>[], safe: Value): Value;
  ask(question: string): string | undefined;
}

const ignore = (): undefined => undefined;

export const NOBODY: User = {
  emit: ignore,
  progress: ignore,
  tell: ignore,
  say: ignore,
  showPatch: ignore,
  showCost: ignore,
  choose: (_question, _options, safe) => safe,
  ask: ignore,
};

const YES_OR_NO = [
  { value: "yes", key: "y", label: "Yes" },
  { value: "no", key: "n", label: "No" },
];

export const agrees = (user: User, question: string): boolean => user.choose(question, YES_OR_NO, "no") === "yes";

/** What every step is given. */
export interface Pipeline {
  machine: Machine;
  checkout: string;
  user: User;
  consent: Consent;
  /** The user's own subject for the commit. */
  subject?: string | undefined;
  signsOff?: boolean | undefined;
  /** How long each of the project's checks may take, where the user has set a limit. */
  checkSeconds?: number | undefined;
  /** Set where a stranger wrote the report, and nobody watches. */
  isUnwatched?: boolean | undefined;
  /** Set once an agent has been started. */
  hasAgent?: boolean | undefined;
  publishing?: Partial<PublishOptions>;
  /** Triage commits on a branch of the issue's own. Where another job made the patch, none of its code may run. */
  triage?: { slug: string; runsCode: boolean };
}

export interface Turn extends Pick<Message, "signal" | "cap" | "mailbox" | "isUnwatched" | "handIn"> {
  /** Undefined for the first, in which a worker is given its job. */
  text: string | undefined;
  /** When this round of work must have ended. */
  deadline: number;
}

/** What a turn left behind. */
export interface Worked extends Reply {
  report?: AcceptedReport | undefined;
  /** Why there is no report. */
  reason?: string | undefined;
  scratch?: Scratch | undefined;
  /** The proof of work that is in no scratch. */
  stored?: Proof | undefined;
  /** Set for a patch that came with a Diagnosis, where the user may only have asked why. */
  isUnasked?: boolean;
}

/** One agent, or a crew's lead. */
export interface Worker {
  takeTurn(turn: Turn): Promise<Worked>;
  /** Frees what it holds, once a round of turns has ended. */
  release?(): void;
  /** Who goes on in its place after that round, if anyone does. */
  successor?(worked: Worked, patch: WaitingPatch | undefined): Worker | undefined;
  /** What its scratch is for. The scratch's own record of that is in reach of an agent's shell. */
  purpose?: Purpose;
  /** Set for one agent on the main thread, whose report may come with its `verify`. */
  handsIn?: boolean;
  /** What its patch's story starts with. */
  story?: Story;
  /** Set for a lead that may land a patch, or publish it too, before it answers. */
  lands?: "land" | "publish";
}
