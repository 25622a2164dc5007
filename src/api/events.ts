// The events of `run --json` and of the API. This file imports nothing, as its types are published.

export type HostName = "claude" | "copilot" | "codex" | (string & {});

export interface Cost {
  input: number;
  cached: number;
  cacheWrite: number;
  output: number;
  total: number;
  /** Dollars, or null where no price is known. */
  money: number | null;
}

/** Only the executable gives a patch one of these words. docs/proof.md says what each means. */
export type Verdict = "Verified" | "Tested" | "Checked" | "Partial" | "Unproven";

export interface Landed {
  proof: string;
  verdict: Verdict;
  /** Null in a dry run, and for a patch that is only put in the working files. */
  commit: string | null;
  branch: string;
  inWorkingFiles: boolean;
  files: string[];
  notes: string[];
}

export interface Published {
  remote: string;
  branch: string;
  /** The pull request. Null in a dry run that would open one. */
  url: string | null;
  isNew: boolean;
}

export interface Ending {
  type: "end";
  /** At a `gate`, the lead waits for an answer to `question`. */
  outcome: "done" | "gate" | "failed" | "timed-out" | "interrupted";
  /** The id that resumes it; null if the host never started one. */
  conversation: string | null;
  answer: string;
  question: string | null;
  error: string | null;
  /** Of the whole conversation so far. */
  cost: Cost | null;
  /** On the patch. With none it is `Blocked` if a specialist gave up, and null if there was nothing to build. */
  verdict: Verdict | "Blocked" | null;
  /** The id of the patch's proof. */
  proof: string | null;
  landed: Landed | null;
  published: Published | null;
}

export type RunEvent =
  | { type: "start"; conversation: string; host: HostName; crew: string; lead: string }
  | { type: "agent"; agent: string }
  /** `detail` is the command or the path, and `doing` the same in plain words. */
  | { type: "step"; agent: string; tool: string; detail: string; doing: string }
  | Ending;

/** The end of a command that came to no conversation. */
export const NOTHING_DONE: Ending = {
  type: "end",
  outcome: "done",
  conversation: null,
  answer: "",
  question: null,
  error: null,
  cost: null,
  verdict: null,
  proof: null,
  landed: null,
  published: null,
};

export const failure = (error: string): Ending => ({ ...NOTHING_DONE, outcome: "failed", error });
