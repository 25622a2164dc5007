import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Digest } from "../../src/instruments/check/digest";
import { assertionOf, excerptOf, failingIn } from "../../src/instruments/check/excerpt";

/** A run's result, from what it printed. */
export function runOf(log, exitCode = undefined, more = {}) {
  const digest = Digest.of(log);
  const code = exitCode ?? Number(Boolean(digest.tally?.failed || digest.failures.length));
  return {
    result: code === 0 ? "passed" : "failed",
    exitCode: code,
    seconds: 1,
    tests: digest.tally ?? null,
    names: digest.tests.names,
    failing: code === 0 ? [] : failingIn(digest),
    excerpt: code === 0 ? [] : excerptOf(digest),
    assertion: code === 0 ? [] : assertionOf(digest),
    setupProblem: digest.wrongReason ?? null,
    log,
    ...more,
  };
}

export const logOf = (name) => readFileSync(join(import.meta.dir, `../fixtures/logs/${name}.log`), "utf8");

/** What `node --test` prints. A name that starts with `!` fails, and one with `-` is skipped. */
export function tap(...names) {
  const line = (name, at) => {
    if (name[0] === "!") return `not ok ${at + 1} - ${name.slice(1)}`;
    return name[0] === "-" ? `ok ${at + 1} - ${name.slice(1)} # SKIP` : `ok ${at + 1} - ${name}`;
  };
  const count = (pattern) => names.filter((name) => pattern.test(name)).length;
  return runOf([...names.map(line), `# pass ${count(/^[^!-]/)}`, `# fail ${count(/^!/)}`, ""].join("\n"));
}

export const file = (text, mode = "100644") =>
  text === null ? null : { mode, data: Buffer.from(text).toString("base64") };
export const change = (path, before, after) => ({
  path,
  before: file(before),
  after: file(after),
  without: file(before),
});
