import * as v from "valibot";
import type { Parsed } from "../../core/record";
import { optionalText, texts } from "../../core/record";

export const tallySchema = v.object({
  passed: v.number(),
  failed: v.number(),
  skipped: v.optional(v.number()),
  /** Set when the runner counts something other than tests. */
  unit: optionalText,
});

export const resultSchema = v.object({
  /** `no-tests` and `failed` can go with exit code 0: the log outranks it. */
  result: v.picklist(["passed", "failed", "no-tests", "timed-out", "interrupted", "missing"]),
  exitCode: v.number(),
  /** Null when no runner's summary was seen. */
  tests: v.nullable(tallySchema),
  seconds: v.number(),
  log: v.string(),
  logLines: v.number(),
  excerpt: texts,
  /** The names of the tests that failed. */
  failing: texts,
  /** The first failure, in a few lines. */
  assertion: texts,
  /** The first line that blames the set-up, such as a missing dependency. */
  setupProblem: v.nullable(v.string()),
});

export type TestCounts = Parsed<typeof tallySchema>;
export type CheckResult = Parsed<typeof resultSchema>;
