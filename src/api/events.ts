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
}

export type RunEvent =
  | { type: "start"; conversation: string; host: HostName; crew: string; lead: string }
  | { type: "agent"; agent: string }
  | { type: "step"; agent: string; tool: string; detail: string }
  | Ending;

export const failure = (error: string): Ending => ({
  type: "end",
  outcome: "failed",
  conversation: null,
  answer: "",
  question: null,
  error,
  cost: null,
});
