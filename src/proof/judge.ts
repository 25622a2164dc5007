import { escapeRegExp } from "../core/quote";
import { clip, firstFew, plural, unique } from "../core/values";
import type { CheckResult } from "../instruments/check/result";
import { isTest, nameOf } from "../instruments/files";
import { contentText, type FileChange, isSame } from "../patch/content";
import type { Withheld } from "./split";

// Whether runs are a proof. Each function returns its objection, and nothing when it has none.

const MISSING_FILE =
  /ENOENT|No such file|FileNotFound|NoSuchFile|can(not|'t) (open|find|load)|does not exist|not found/i;
/** How each language says that a name is not there. One group holds the name. */
const MISSING_SYMBOL = [
  /(\w+)\)? is not (?:a function|defined|a constructor)/g,
  /(?:no attribute|keyword argument|name) '(\w+)'/g,
  /undefined (?:local variable or )?method [`'](\w+)/g,
  /uninitialized constant (?:\w+::)*(\w+)/g,
  /undefined (?:method|function) (?:\S*[:\\])?(\w+)\(/g,
  /Class "(?:\S*\\)?(\w+)" not found/g,
  /NoSuch(?:Method|Field)Error.*?(\w+)(?:\(|$)/g,
];
const RUNNER_CRASH =
  /heap out of memory|OutOfMemoryError|^Killed$|INTERNALERROR|forked VM terminated|Startup Error|No space left on device/;
const AT_RUN_TIME =
  /ImportError|No module named|ModuleNotFound|Cannot find (module|package)|MODULE_NOT_FOUND|cannot load such file/;

/** The chance that a flaky test passes every run with the fix must be under this. */
const CHANCE = 0.01;

const hasWord = (text: string, word: string): boolean => new RegExp(`\\b${word}\\b`).test(text);

function missingPiece(lines: string[], fix: Withheld[]): string | undefined {
  const added = fix.filter(({ before }) => !before).map(({ path }) => nameOf(path));
  const isNew = (symbol: string): boolean =>
    fix.some(({ after }) => hasWord(contentText(after), symbol)) &&
    !fix.some(({ before }) => hasWord(contentText(before), symbol));
  return lines.find(
    (line) =>
      (MISSING_FILE.test(line) && added.some((name) => line.includes(name))) ||
      MISSING_SYMBOL.some((pattern) => [...line.matchAll(pattern)].some(([, name = ""]) => isNew(name))),
  );
}

/** The old code itself does not build or load, which is a bug that a test can show. */
function liesInOldCode(problem: string, lines: string[], fix: Withheld[]): boolean {
  const text = lines.join("\n");
  const isBlamed = ({ path }: FileChange): boolean =>
    new RegExp(`${escapeRegExp(nameOf(path))}(:\\[?|\\(|", line )\\d`).test(text);
  const old = fix.filter(({ before, without }) => before && isSame(before, without));
  if (AT_RUN_TIME.test(problem)) {
    const wanted = /(?:['"]|-- )([^'" ]+)/
      .exec(problem)?.[1]
      ?.split(/[./]/)
      .findLast((part) => part.length > 3);
    return old.some((change) => isBlamed(change) && contentText(change.before).includes(wanted ?? problem));
  }
  const blamed = [...text.matchAll(/([\w./-]+\.\w+)(?::\[?|\()\d/g)].map(([, path = ""]) => path);
  return old.some(isBlamed) && !blamed.some(isTest) && !/undefined reference|Undefined symbols/.test(text);
}

function setupFailure({ excerpt, setupProblem, exitCode, tests }: CheckResult, fix: Withheld[]): string | undefined {
  if (exitCode === 126 || exitCode === 127)
    return setupProblem ?? `exit ${exitCode}: a program was not found or could not run`;
  const crash = tests?.failed ? undefined : excerpt.find((line) => RUNNER_CRASH.test(line));
  const problem = setupProblem && !liesInOldCode(setupProblem, excerpt, fix) ? setupProblem : undefined;
  return missingPiece(excerpt, fix) ?? crash ?? problem;
}

export interface Objection {
  /** `set-up` is a test that did not build or load. */
  kind: "never failed" | "set-up" | "no fix" | "other";
  reason: string;
}

export const objectionOf = (reason: string, kind: Objection["kind"] = "other"): Objection => ({ kind, reason });

export const NEVER_FAILED = objectionOf("the tests pass without the fix, so they never showed the bug", "never failed");

/** Of one run without the fix. A run that hangs has shown a bug, if the one with the fix then ends well in time. */
export function objectionWithout(run: CheckResult, fix: Withheld[]): Objection | undefined {
  if (run.result === "passed") return NEVER_FAILED;
  if (run.result === "timed-out") return undefined;
  if (run.result === "interrupted") return objectionOf("the run without the fix was interrupted");
  const problem = setupFailure(run, fix);
  if (problem)
    return objectionOf(`without the fix it fails for the wrong reason (${clip(problem.trim(), 200)})`, "set-up");
  const hasNoFailure = run.tests?.failed === 0 && run.failing.length === 0 && !run.setupProblem;
  return run.result === "no-tests" || hasNoFailure ? objectionOf("no test ran and failed without the fix") : undefined;
}

/** Whether a run named every test that passed. Many runners name only those that fail. */
export function namesAllPasses({ tests, names }: CheckResult): boolean {
  const counted = tests && !tests.unit ? tests.passed : 0;
  return names.passed.length >= Math.max(1, counted);
}

/** A failure of a whole file, or of a hook around its tests. Once that is mended, the tests have names of their own. */
const NO_SINGLE_TEST = /^\S+\.[cm]?[jt]sx?$|^"(before|after) \w+" hook|^(setUp|tearDown)(Class|Module) |_FailedTest/;

const countsOf = (names: string[]): Map<string, string[]> => Map.groupBy(names, (name) => name);

/** The tests that failed without the fix and did not pass with it. Undefined where the names cannot tell. */
export function vanishedTests(run: CheckResult, without: CheckResult): string[] | undefined {
  const failed = without.names.failed.filter((name) => !NO_SINGLE_TEST.test(name));
  if (failed.length === 0 || !namesAllPasses(run)) return undefined;
  const wanted = countsOf([...failed, ...without.names.passed]);
  const passed = countsOf(run.names.passed);
  return unique(failed).filter((name) => (passed.get(name)?.length ?? 0) < (wanted.get(name)?.length ?? 0));
}

function countsAddUp({ tests: after }: CheckResult, without: CheckResult, isStrict: boolean): boolean {
  const { tests: before, names, failing } = without;
  if (!before || !after) return false;
  if (after.unit !== before.unit && !isStrict) return true;
  // One test can fail several times over, as a table of subtests does.
  const distinct = Math.min(before.failed, names.failed.length || failing.length);
  const mended = before.unit ? 1 : Math.max(1, distinct);
  const wanted = before.passed + (isStrict ? before.failed : mended);
  return after.passed >= wanted && (after.skipped ?? 0) <= (before.skipped ?? 0);
}

/** Of one run with the fix, whatever the run without it did. */
export function objectionToPass({ result }: CheckResult): Objection | undefined {
  if (result === "passed") return undefined;
  if (result === "no-tests") return objectionOf("no test ran with the fix");
  if (result === "timed-out") return objectionOf("the run with the fix was stopped at the time limit");
  return objectionOf(
    result === "interrupted" ? "the run with the fix was interrupted" : "the tests fail with the fix too",
  );
}

/** Of one run with the fix. `isStrict` is for a fix to build files, which can choose the tests that run. */
export function objectionWith(run: CheckResult, without: CheckResult, isStrict: boolean): Objection | undefined {
  if (run.result !== "passed" || without.result === "timed-out") return objectionToPass(run);
  const vanished = vanishedTests(run, without);
  if (vanished?.length) return objectionOf(`a test that failed did not run with the fix: ${firstFew(vanished, 5)}`);
  if (vanished) return undefined;
  if (without.tests)
    return countsAddUp(run, without, isStrict) ? undefined : objectionOf("a test that failed did not run with the fix");
  if (run.tests && without.failing.length === 0 && !without.setupProblem)
    return objectionOf("without the fix the runner stopped before any test failed");
  return isStrict
    ? objectionOf("only the build changed, and no runner counted the tests; name the fix with --fix")
    : undefined;
}

/** Twice the least, since the rate that the proof measures will differ. */
export const runsToProve = (rate: number): number => Math.ceil((2 * Math.log(CHANCE)) / Math.log(1 - rate));

/** Of a test that failed only some of its runs without the fix. */
export function objectionToRate(failures: number, runs: number, isAsked: boolean): Objection | undefined {
  if (failures === 0) return NEVER_FAILED;
  if (failures === runs || (isAsked && (1 - failures / runs) ** runs < CHANCE)) return undefined;
  return objectionOf(
    `without the fix it failed ${failures} of ${plural(runs, "run")}, so passing could be chance; use --repeat ${runsToProve(failures / runs)}`,
  );
}
