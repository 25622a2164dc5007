import { escapeRegExp } from "../../core/quote";
import { clip, plural } from "../../core/values";
import type { CheckResult } from "../../instruments/check";
import { isTest, nameOf } from "../../instruments/files";
import { contentText, type FileChange, isSame } from "../content";
import type { Withheld } from "./split";

// Whether runs are a proof. Each function returns its objection, and nothing when it has none.

const MISSING_FILE =
  /ENOENT|No such file|FileNotFound|NoSuchFile|can(not|'t) (open|find|load)|does not exist|not found/i;
const MISSING_SYMBOL =
  /(\w+)\)? is not (?:a function|defined|a constructor)|(?:no attribute|keyword argument|name) '(\w+)'|undefined (?:local variable or )?method [`'](\w+)|uninitialized constant (?:\w+::)*(\w+)|undefined (?:method|function) (?:\S*[:\\])?(\w+)\(|Class "(?:\S*\\)?(\w+)" not found|NoSuch(?:Method|Field)Error.*?(\w+)(?:\(|$)/g;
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
      [...line.matchAll(MISSING_SYMBOL)].some((match) => isNew(match.slice(1).find(Boolean) ?? "")),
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

const unfinished = ({ result }: CheckResult, side: string): string | undefined =>
  result === "timed-out" || result === "interrupted"
    ? `the run ${side} the fix was ${result === "timed-out" ? "stopped at the time limit" : result}`
    : undefined;

export const NEVER_FAILED = "the tests pass without the fix, so they never showed the bug";

/** Of one run without the fix. */
export function objectionWithout(run: CheckResult, fix: Withheld[]): string | undefined {
  if (run.result === "passed") return NEVER_FAILED;
  const problem = setupFailure(run, fix);
  return (
    unfinished(run, "without") ??
    (problem && `without the fix it fails for the wrong reason (${clip(problem.trim(), 200)})`) ??
    (run.result === "no-tests" || (run.tests?.failed === 0 && run.failing.length === 0 && !run.setupProblem)
      ? "no test ran and failed without the fix"
      : undefined)
  );
}

/** Of one run with the fix. `isStrict` is for a fix to build files, which can choose the tests that run. */
export function objectionWith(run: CheckResult, without: CheckResult, isStrict: boolean): string | undefined {
  if (run.result === "no-tests") return "no test ran with the fix";
  if (run.result !== "passed") return unfinished(run, "with") ?? "the tests fail with the fix too";
  const { tests: before } = without;
  const { tests: after } = run;
  if (!before && after && without.failing.length === 0 && !without.setupProblem)
    return "without the fix the runner stopped before any test failed";
  if (!before)
    return isStrict ? "only the build changed, and no runner counted the tests; name the fix with --fix" : undefined;
  if (after && after.unit !== before.unit && !isStrict) return undefined;
  const isAllThere =
    after &&
    after.passed >= before.passed + (isStrict ? before.failed : 1) &&
    (after.skipped ?? 0) <= (before.skipped ?? 0);
  return isAllThere ? undefined : "the test that failed did not run with the fix";
}

/** Twice the least, since the rate that the proof measures will differ. */
export const runsToProve = (rate: number): number => Math.ceil((2 * Math.log(CHANCE)) / Math.log(1 - rate));

/** Of a test that failed only some of its runs without the fix. */
export function objectionToRate(failures: number, runs: number, isAsked: boolean): string | undefined {
  if (failures === runs || (isAsked && (1 - failures / runs) ** runs < CHANCE)) return undefined;
  return `without the fix it failed ${failures} of ${plural(runs, "run")}, so passing could be chance; use --repeat ${runsToProve(failures / runs)}`;
}
