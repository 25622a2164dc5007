import type { Machine } from "../core/machine";
import { numberOf } from "../core/values";

export const TOKEN_KINDS = ["input", "cached", "cacheWrite", "output"] as const;

/** The four kinds do not overlap: `input` is what was neither read from the cache nor written to it. */
export type Tokens = Record<(typeof TOKEN_KINDS)[number], number>;

/** One request to a model, as a host logged it. */
export interface Request extends Tokens {
  /** The same for each copy of one message. Undefined where the host logs a request once. */
  id: string | undefined;
  time: string;
  model: string;
  /** Undefined for a main thread with no named agent. */
  agent: string | undefined;
  /** Which of the conversation's threads made it. */
  thread: string;
  /** The part of `cacheWrite` that is kept for an hour, at a higher price. */
  hourWrite?: number;
}

/** A host's own running totals for a conversation. They also cover requests that it does not log, such as a compaction. */
export interface Statement {
  /** The id of the last request before it. */
  after: string | undefined;
  money: number;
  models: Record<string, Tokens>;
}

/** What a host's log is read into. */
export interface UsageSink {
  request(conversation: string, request: Request): void;
  statement(conversation: string, statement: Statement): void;
  folder(conversation: string, folder: string | undefined): void;
}

export interface UsageLogs {
  /** Where the logs lie, if not in the host's settings folder. */
  folder?(machine: Machine): string;
  glob: string;
  /** Set where one file holds all conversations, and its time does not show when it was last written to. */
  isDatabase?: boolean;
  /** Whether a file could belong to this conversation, judged by its path. */
  mayHold(file: string, conversation: string): boolean;
  read(file: string, sink: UsageSink, only: string | undefined): void;
}

/** A host's counts, given in the order of the four kinds. */
export const tokensOf = (input: unknown, cached: unknown, cacheWrite: unknown, output: unknown): Tokens => ({
  input: numberOf(input),
  cached: numberOf(cached),
  cacheWrite: numberOf(cacheWrite),
  output: numberOf(output),
});

/** For a host whose count of input includes what was read from the cache, and written to it. */
export const withCacheApart = (tokens: Tokens): Tokens => ({
  ...tokens,
  input: Math.max(0, tokens.input - tokens.cached - tokens.cacheWrite),
});
