import { relative } from "node:path";
import { readText } from "../../core/read";
import { type Fields, listOf, parseLine, recordsIn, textOrEmpty } from "../../core/values";
import { failedAside, notLoaded, type Outcome } from "../results";
import type { Ran } from "../runner";

function outcomesOfFile({ name, status, message: given, assertionResults }: Fields, cwd: string): Outcome[] {
  const file = relative(cwd, textOrEmpty(name));
  const tests = recordsIn(assertionResults).map(
    (test): Outcome => ({
      id: [file, ...listOf(test.ancestorTitles), test.title].filter(Boolean).join(" > "),
      file,
      status: test.status === "passed" || test.status === "failed" ? test.status : "skipped",
      message: listOf(test.failureMessages).join("\n"),
    }),
  );
  if (status !== "failed" || tests.some((test) => test.status === "failed")) return tests;
  const message = textOrEmpty(given);
  return [
    ...tests,
    tests.length > 0 ? failedAside(`${file} fails outside its tests`, message) : notLoaded(file, message),
  ];
}

/** The report of Jest, which Vitest writes too. */
export function jestReport({ file, cwd }: Ran): { report: Fields; outcomes: Outcome[] } | undefined {
  const report = parseLine(readText(file) ?? "");
  return report && { report, outcomes: recordsIn(report.testResults).flatMap((each) => outcomesOfFile(each, cwd)) };
}
