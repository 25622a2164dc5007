import { plural } from "../../core/values";
import type { CheckResult, TestCounts } from "./result";

const VERDICTS: Record<CheckResult["result"], string> = {
  passed: "ok",
  failed: "FAILED",
  "no-tests": "NO TEST RAN",
  "timed-out": "TIMED OUT",
  interrupted: "INTERRUPTED",
  missing: "NOT FOUND",
};

export const counted = (tests: TestCounts, what: "passed" | "failed"): string =>
  `${tests.unit ? plural(tests[what], tests.unit) : tests[what]} ${what}`;

export function verdictLine({ result, tests, exitCode, seconds, log, logLines }: CheckResult): string {
  const counts = [
    tests?.failed && counted(tests, "failed"),
    tests?.passed && (result === "passed" || tests.failed) && counted(tests, "passed"),
  ].filter(Boolean);
  return `${VERDICTS[result]}: ${[...counts, `exit ${exitCode}`, `${seconds} s`].join(", ")}; ${plural(logLines, "line")} in ${log}`;
}
