import { readFileSync } from "node:fs";
import { anyOf } from "../../core/quote";
import { fieldsOf, textOf } from "../../core/values";
import type { TestNames } from "./result";

type Status = keyof TestNames;

const MAX_NAMES = 200_000;

/** The line with which a runner gives one test's result. The group is the test's name, and the first row that fits counts. */
const RESULT_LINES: [Status, RegExp][] = [
  // TAP
  ["skipped", /^\s*(?:not )?ok \d+ (?:- )?(.*?) # (?:SKIP|TODO)/i],
  ["passed", /^\s*ok \d+ (?:- )?(.+?)(?: # time=.*)?$/],
  ["failed", /^\s*not ok \d+ (?:- )?(.+?)(?: # time=.*)?$/],
  // node:test, Mocha, Jest, Vitest, AVA and Bun
  ["skipped", /^\s*(?:[﹣↓»]|○ skipped|\(skip\)) (.+?)(?: # .*)?$/],
  ["passed", /^\s*(?:[✔✓√]|\(pass\)) (.+)/],
  ["failed", /^\s*(?:[✖✕×✗]|\(fail\)) (.+)/],
  ["failed", /^ {4,}\d+\) (.+)/],
  // go test -v
  ["passed", /^\s*--- PASS: (\S+)/],
  ["failed", /^\s*--- FAIL: (\S+)/],
  ["skipped", /^\s*--- SKIP: (\S+)/],
  // cargo test
  ["passed", /^test (.+?)(?: \(line \d+\))? \.\.\. ok$/],
  ["failed", /^test (.+?)(?: \(line \d+\))? \.\.\. FAILED$/],
  ["skipped", /^test (.+?)(?: \(line \d+\))? \.\.\. ignored/],
  // unittest. It names passes with -v, and each subtest under the name of its test.
  ["passed", /^(\w+ \([\w.]+\)) \.\.\. ok$/],
  ["failed", /^(?:FAIL|ERROR): ([\w.]+ \([\w.]+\))/],
  ["skipped", /^(\w+ \([\w.]+\)) \.\.\. skipped/],
  // GoogleTest and ctest
  ["passed", /^\[ {7}OK \] (\S+)/],
  ["failed", /^\[ {2}FAILED {2}\] (\S+).* \(\d+ ms\)$/],
  ["passed", /^ *\d+\/\d+ Test +#\d+: (\S+) \.* +Passed/],
  ["skipped", /^ *\d+\/\d+ Test +#\d+: (\S+) \.*\*\*\*(?:Skipped|Not Run \(Disabled)/],
  ["failed", /^ *\d+\/\d+ Test +#\d+: (\S+) \./],
  // Minitest
  ["failed", /^([\w:]+#test_.*?)(?: \[.*\])?:$/],
];

const ANY_RESULT = anyOf(
  RESULT_LINES.map(([, pattern]) => pattern),
  "i",
);
const DURATION = / [([]?[\d.]+ ?m?s[)\]]?$/;
/** Vitest's line for a file. */
const WHOLE_FILE = /\(\d+ tests?[ )]/;
/** From here on a runner lists its failures a second time. */
const RECAP = /^(✖ failing tests|Summary of all failing tests|\d+ tests? failed:| +\d+ (passing|failing))/;
/** unittest reports each failed subtest of one test. */
const SUBTEST = /^(FAIL|ERROR): /;

/** tape gives a result for each assertion, mostly with one stock text, below a comment that names the test. */
const TAPE_ASSERTION = /^(not )?ok \d+ (?!- )/;

/** Collects the names in a log, a line at a time. */
export class NameReader {
  readonly names: TestNames = { passed: [], failed: [], skipped: [] };
  private isInRecap = false;
  private hasTapHeader = false;
  private tapeTest = "";

  take(line: string): void {
    if (line === "TAP version 13") this.hasTapHeader = true;
    if (this.hasTapHeader && line.startsWith("# ")) this.tapeTest = `${line.slice(2)}: `;
    if (RECAP.test(line)) this.isInRecap = true;
    if (!ANY_RESULT.test(line)) return;
    const row = RESULT_LINES.find(([, pattern]) => pattern.test(line));
    if (!row) return;
    const [status, pattern] = row;
    const own = (pattern.exec(line)?.[1] ?? "").replace(DURATION, "");
    const name = TAPE_ASSERTION.test(line) ? this.tapeTest + own : own;
    if (WHOLE_FILE.test(name)) return;
    const known = this.names[status];
    if (status === "passed") this.isInRecap = false;
    const isRepeat = this.isInRecap || (SUBTEST.test(line) && known.at(-1) === name);
    // A slice of a line would keep its whole chunk alive.
    if (!isRepeat && known.length < MAX_NAMES) known.push(Buffer.from(name).toString());
  }
}

function addCases(element: unknown, names: TestNames): void {
  const { testsuites, testsuite, testcase } = fieldsOf(element);
  for (const inner of [testsuites ?? [], testsuite ?? []].flat()) addCases(inner, names);
  for (const test of [testcase ?? []].flat().map(fieldsOf)) {
    // pytest gives a file that did not load as a case with no class.
    if (test["@classname"] === "") continue;
    const name = [test["@classname"], test["@name"]].map(textOf).filter(Boolean).join("::");
    if ("failure" in test || "error" in test) names.failed.push(name);
    else if ("skipped" in test) names.skipped.push(name);
    else names.passed.push(name);
  }
}

/** The names in JUnit XML files. Undefined when there is no file, or a runner died while it wrote one. */
export function namesInReports(files: string[]): TestNames | undefined {
  const names: TestNames = { passed: [], failed: [], skipped: [] };
  try {
    for (const file of files) addCases(Bun.XML.parse(readFileSync(file, "utf8")), names);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
  return files.length > 0 ? names : undefined;
}
