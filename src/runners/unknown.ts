import { tapResults } from "./formats/tap";
import { unittestResults } from "./formats/unittest";
import { LOAD_FAILURE } from "./load-failure";
import { failedAside, notLoaded, type Results, WHOLE } from "./results";
import type { Ran } from "./runner";

const MESSAGE_LENGTH = 20_000;
const PASSING_LINE = /^\s*(ok\b|[✓✔√]|PASS|# Subtest)|throw new/;

/** The end of a log, where a program that gave no report says why. */
export const lastWordsOf = (log: string): string => log.slice(-MESSAGE_LENGTH);

const couldNotStart = (exitCode: number): boolean => exitCode === 126 || exitCode === 127;

/** The line that says that code did not build or load. */
export const loadFailureIn = (text: string): string | undefined =>
  text.split("\n").find((line) => LOAD_FAILURE.test(line.slice(0, 2000)) && !PASSING_LINE.test(line));

/**
 * A program that we do not know counts by its exit code. It may print TAP or unittest's text, which name its tests. Even so,
 * a red run may have been only the first of several.
 */
export function unknownResults({ log, exitCode }: Pick<Ran, "log" | "exitCode">): Results {
  const isComplete = exitCode === 0;
  const named = tapResults(log) ?? unittestResults(log);
  if (named) return { ...named, isComplete: isComplete && named.isComplete };
  if (exitCode === 0) return { outcomes: [{ id: WHOLE, status: "passed", message: "", isAside: true }], isComplete };
  const message = lastWordsOf(log);
  const isLoaded = !couldNotStart(exitCode) && !loadFailureIn(message);
  return { outcomes: [isLoaded ? failedAside(WHOLE, message) : notLoaded(undefined, message)], isComplete };
}
