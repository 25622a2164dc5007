import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isGreen, notLoaded } from "../../src/runners/results";
import { unknownResults } from "../../src/runners/unknown";

export const logOf = (name) => readFileSync(join(import.meta.dir, `../fixtures/logs/${name}.log`), "utf8");

const runWith = (results, more) => ({
  result: isGreen(results) ? "passed" : "failed",
  exitCode: Number(!isGreen(results)),
  seconds: 1,
  results,
  ...more,
});

/** The run of a program that no runner knows, from what it printed. */
export const scriptRun = (log, exitCode) => runWith(unknownResults({ log, exitCode }), { exitCode, isKnown: false });

const STATUSES = { "!": "failed", "-": "skipped" };

function outcomeOf(name) {
  if (typeof name !== "string") return name;
  if (name[0] === "?") return notLoaded(name.slice(1), "Cannot find module");
  const status = STATUSES[name[0]];
  return {
    id: status ? name.slice(1) : name,
    status: status ?? "passed",
    message: name[0] === "!" ? "expected 1" : "",
  };
}

/** A known runner's run to its end. A name that starts with `!` fails, with `-` is skipped, and with `?` is a file that does not load. */
export const ran = (...names) => runWith({ outcomes: names.map(outcomeOf), isComplete: true }, { isKnown: true });

/** The same, where it died after those. */
export const died = (...names) => runWith({ outcomes: names.map(outcomeOf), isComplete: false }, { isKnown: true });

export const cutOff = (seconds, ...names) => ({ ...died(...names), result: "timed-out", exitCode: 124, seconds });

export const NO_TESTS = { ...ran(), result: "no-tests" };

export const file = (text, mode = "100644") =>
  text === null ? null : { mode, data: Buffer.from(text).toString("base64") };
export const change = (path, before, after) => ({
  path,
  before: file(before),
  after: file(after),
  without: file(before),
});
