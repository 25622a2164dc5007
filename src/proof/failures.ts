import { anyOf } from "../core/quote";
import { redact } from "../core/redact";
import { clip, unique } from "../core/values";
import { shownOf } from "../instruments/check";
import { Digest } from "../instruments/check/digest";
import { dedented, withFewerFrames } from "../instruments/check/excerpt";
import { NOISE } from "../instruments/check/shapes";
import type { Outcome } from "../runners/results";
import { WHOLE } from "../runners/results";

const MESSAGE_LINES = 10;
const MAX_SHOWN = 30;

const ANY_NOISE = anyOf(NOISE);

/** A message's first lines. Python gives its error last, so there the frames in the middle go first. */
function messageLines({ message }: Outcome): string[] {
  const lines = Bun.stripANSI(message)
    .split("\n")
    .filter((line) => line.trim() && !ANY_NOISE.test(line));
  const shown = withFewerFrames(lines, MESSAGE_LINES - 1);
  return shown.length > 0 ? dedented(shown).map((line) => clip(line, 200)) : [];
}

const titleOf = ({ id, status }: Outcome): string => (status === "failed" ? `FAILED ${id}` : id);

/** A checker's finding says all in its one line. */
const linesOfFailure = (failure: Outcome): string[] =>
  failure.file && failure.message.startsWith(`${failure.file}:`) && !failure.message.includes("\n")
    ? [clip(failure.message, 300)]
    : [clip(titleOf(failure), 200), ...messageLines(failure)];

/** What a reader is shown of these failures: the runner's own messages, or where it gave none, the log's digest. */
export function describeFailures(failures: Outcome[], log: string): ReturnType<typeof shownOf> {
  const explained = failures.filter(({ id, message, status }) => id !== WHOLE && status === "failed" && message.trim());
  const failing = unique(failures.filter(({ id }) => id !== WHOLE).map(({ id }) => redact(id)));
  if (explained.length === 0 || failures.some(({ status }) => status === "not loaded")) {
    const unloaded = failures
      .filter(({ id, status }) => id !== WHOLE && status === "not loaded")
      .map(({ message }) => message);
    return { ...shownOf(Digest.of(unique(unloaded).join("\n") || log), "\0"), failing };
  }
  const [first = [], ...rest] = explained
    .slice(0, MAX_SHOWN)
    .map((each) => linesOfFailure(each).map((line) => redact(line)));
  // Go reports a test before the subtest that explains it.
  const assertion = [first, ...rest].find((lines) => lines.length > 1) ?? first;
  return { excerpt: [first, ...rest].flat(), failing, assertion, setupProblem: null };
}
