import { plural } from "../core/values";
import { type Checked, DEFAULT_SECONDS, runCheck } from "../instruments/check";
import type { Tally } from "../instruments/check/runners";
import { command, JSON_FLAG } from "./command";
import { print, printJson } from "./terminal";

export const TIMEOUT_FLAG = {
  timeout: {
    type: "number",
    hint: "SECONDS",
    description: `End the command and all that it started after this long (default ${DEFAULT_SECONDS})`,
  },
} as const;

const VERDICTS: Record<Checked["result"], string> = {
  passed: "ok",
  failed: "FAILED",
  "no-tests": "NO TEST RAN",
  "timed-out": "TIMED OUT",
  interrupted: "INTERRUPTED",
  missing: "NOT FOUND",
};

export const counted = (tests: Tally, what: "passed" | "failed"): string =>
  `${tests.unit ? plural(tests[what], tests.unit) : tests[what]} ${what}`;

export function verdictLine({ result, tests, exitCode, seconds, log, logLines }: Checked): string {
  const counts = [
    tests?.failed && counted(tests, "failed"),
    tests?.passed && (result === "passed" || tests.failed) && counted(tests, "passed"),
  ].filter(Boolean);
  return `${VERDICTS[result]}: ${[...counts, `exit ${exitCode}`, `${seconds} s`].join(", ")}; ${plural(logLines, "line")} in ${log}`;
}

export const check = command({
  summary: "Run a test or build, and print only what failed",
  operands: "-- COMMAND...",
  flags: { ...TIMEOUT_FLAG, ...JSON_FLAG },
  examples: ["away-team check -- npm test", "away-team check --timeout 60 -- pytest tests/test_cart.py"],
  async run({ flags, operands, machine }) {
    const checked = await runCheck(operands, { machine, seconds: flags.timeout ?? DEFAULT_SECONDS });
    if (flags.json) printJson(checked);
    else print(...checked.excerpt, verdictLine(checked));
    return checked.exitCode;
  },
});
