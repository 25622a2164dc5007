import type { Verdict } from "../../api/events";
import type { Tally } from "../../instruments/check/runners";
import { digestOf, type Patch } from "../content";
import type { CheckOutcome } from "./checks/compare";
import type { Naming } from "./split";

export type { Verdict };

export interface Side {
  runs: number;
  failures: number;
  exitCode: number;
  tests: Tally | null;
}

/** What was found out about one patch, on one commit. */
export interface Proof {
  version: 1 | 2;
  /** The start of a hash of all the rest. */
  id: string;
  time: string;
  checkout: string;
  /** Where the patch was made, unless in the checkout. */
  scratch?: ScratchWork | undefined;
  verdict: Verdict;
  /** Why it is Unproven. */
  reason?: string | undefined;
  /** A feature or a described change, for which Tested and Checked are enough. */
  isChange: boolean;
  method: "copy" | "in-place";
  base: string;
  /** Whether it ran on the base alone, or on top of the user's uncommitted work. */
  ranOn: "commit" | "working files";
  /** The user's uncommitted files, where those were there on both sides. */
  uncommitted: string[];
  naming: Naming;
  patch: Patch;
  fixFiles: string[];
  testFiles: string[];
  /** The tests that failed without the fix, and the first one's assertion. */
  failing: string[];
  assertion: string[];
  without: Side | null;
  with: Side | null;
  /** The command that --suite gave in place of the project's own tests. */
  suite?: { command: string } | undefined;
  checks: CheckOutcome[];
  /** The old tests that the patch changes, skips or removes. */
  changedTests: string[];
  /** The parts of the fix, as PATH:LINE, without which the test still passes. */
  untested: string[];
  /** A host's sandbox may have stopped a test, so all must run again outside. */
  wasStopped: boolean;
  /** A hash of the checkout's changed code, for a patch that was made there. */
  code?: string | undefined;
}

/** One piece of work in a scratch. */
export interface ScratchWork {
  id: string;
  /** Tells it from the next piece in the same scratch. */
  filled: number;
  /** The proof of the patch that landed from the same scratch just before. */
  follows?: string | undefined;
  /** A fingerprint of each changed file, as the proof saw it. */
  files?: Record<string, string> | undefined;
}

export type ProofFacts = Omit<Proof, "version" | "id" | "time">;

const sealOf = (proof: object): string => digestOf(JSON.stringify({ ...proof, id: undefined })).slice(0, 8);

export function seal(facts: ProofFacts): Proof {
  const unsealed = { ...facts, version: 2, time: new Date().toISOString() } as const;
  return { ...unsealed, id: sealOf(unsealed) };
}

/** What a proof holds where nothing more was found out. Version 1 had none of these fields. */
export const PLAIN_FACTS = {
  verdict: "Verified",
  isChange: false,
  ranOn: "working files",
  failing: [],
  checks: [],
  changedTests: [],
  untested: [],
  wasStopped: false,
} satisfies Partial<Proof>;

/** A stored proof of any version. Undefined if it has been changed, or is from a later release. */
export function openProof(stored: Partial<Proof>): Proof | undefined {
  const isKnown = stored.version === 1 || stored.version === 2;
  return isKnown && stored.id === sealOf(stored) ? ({ ...PLAIN_FACTS, ...stored } as Proof) : undefined;
}

export const isProven = ({ verdict }: Proof): boolean => verdict !== "Unproven";

/** One name for all proofs of one piece of work. */
export const workKeyOf = ({ scratch, id }: Pick<Proof, "scratch" | "id">): string =>
  scratch ? `${scratch.filled}` : id;
