import { clip, oneLine, unique } from "../../core/values";
import type { CheckResult } from "../../instruments/check/result";
import type { CheckOutcome } from "../../store/proof";
import type { Check } from "./find";
import { CRASH, newSigns, type Signs, signsIn } from "./signs";

// What a check's runs with the patch and on the base say, taken together. Nothing here runs anything.

/** An error of a compiler or a linter. The groups are its file and its message; a line number would move with any edit. */
const DIAGNOSTICS = [
  // tsc and MSBuild
  /^(?<file>\S+?)\(\d+,\d+\): (?<message>error.*)/,
  // gcc, go vet, ruff, flake8, mypy, RuboCop, PHPStan and Biome
  /^(?<file>[^\s:]+\.\w+):\d+(?::\d+)?(?::| -)? ?(?![\d:\s]*(?:warning|note)\b)(?<message>[^━]*\w[^━]*)/,
  // ESLint, which names the file on a line above
  /^ +\d+:\d+ +(?:error|✖) +(?<message>.*)/,
  // rustc, and Prettier's list of files
  /^(?<message>error(?:\[E\d+\])?: (?!could not compile).*)/,
  /^\[warn\] (?<file>\S+)$/,
];
const FILE_HEADING = /^\s*(\S*\/\S+\.\w+)$/;

/** Each error in a log, as its file and its message. */
export function diagnosticsIn(log: string): string[] {
  let heading = "";
  return log.split("\n").flatMap((whole) => {
    const line = clip(whole.trimEnd(), 500);
    heading = FILE_HEADING.exec(line)?.[1] ?? heading;
    const found = DIAGNOSTICS.map((pattern) => pattern.exec(line)?.groups).find(Boolean);
    if (!found) return [];
    const file = found.file ?? (line.startsWith(" ") ? heading : "");
    return oneLine([file, found.message].filter(Boolean).join(": "));
  });
}

/** How a runner that we do not know, or a project's own script, marks a failed test. A summary starts with a number. */
const MARKED_FAILURES = [
  /^\s*(?:[✘✖✕✗❌] (?:\[fail\]:)?|\[?FAIL(?:ED|URE)?\b\]?:?|\d+\) ) *(?<name>[^\d\s:\]].*)/,
  /^\s*(?<name>\w.*?) ?(?:\.{2,}|:) *FAIL(?:ED)?$/,
];

/** The marked failures in a log, without what a new test would change: numbers, and the file's name that AVA puts first. */
function markedFailuresIn(log: string): string[] {
  return log.split("\n").flatMap((whole) => {
    const line = clip(whole.trimEnd(), 500);
    const name = MARKED_FAILURES.map((pattern) => pattern.exec(line)?.groups?.name).find(Boolean);
    return name ? name.replace(/^.* › /, "").replace(/\d[\d.]*/g, "N") : [];
  });
}

/** Stands for a failure that names no test and no file. */
export const UNNAMED = "the command as a whole";

/** A test file that failed before its first test. A runner counts no failed test for it, and goes on with the others. */
const UNLOADED = [
  // pytest, Vitest and Jest
  /^_+ ERROR collecting (\S+) _+$/gm,
  /^ FAIL .*\[ (\S+) \]$/gm,
  /^ ?FAIL +(\S.*?)(?: \([\d.]+ s\))?\n +● Test suite failed to run$/gm,
];
const TITLE_OF_UNLOADED = /^ERROR (collecting |\S+\.py( |$))|\[ \S+ \]$|^Test suite failed to run$/;

function unloadedIn(log: string): string[] {
  const files = UNLOADED.flatMap((pattern) => [...log.matchAll(pattern)].map(([, file]) => file));
  return unique(files).map((file) => `${file} does not load`);
}

/** What failed in a run. */
function problemsOf(run: CheckResult, log: string): string[] {
  const unloaded = unloadedIn(log);
  const titles = run.failing.filter((title) => unloaded.length === 0 || !TITLE_OF_UNLOADED.test(title));
  const failedTests = run.names.failed.length > 0 ? run.names.failed : titles;
  if (run.tests?.failed || run.names.passed.length > 0 || unloaded.length > 0) {
    // A package that does not build has no tests to name, while its neighbours' tests run.
    const unbuilt =
      run.setupProblem && !run.excerpt.some((line) => /^\s*(E |at )/.test(line)) ? diagnosticsIn(log) : [];
    const all = [...failedTests, ...unloaded, ...unbuilt];
    if (all.length > 0) return all;
  }
  const diagnostics = diagnosticsIn(log);
  if (diagnostics.length > 0) return diagnostics;
  if (run.result === "timed-out" || run.result === "no-tests") return [];
  const marked = markedFailuresIn(log);
  return marked.length > 0 ? marked : [UNNAMED];
}

export interface CheckRun {
  run: CheckResult;
  problems: string[];
  signs: Signs;
}

/** A run, with what its log tells of its failures. The log of one that passed is not read. */
export function checkRunOf(run: CheckResult, readLog: () => string): CheckRun {
  if (run.result === "passed") return { run, problems: [], signs: { troubles: [], places: [] } };
  const log = readLog();
  return { run, problems: problemsOf(run, log), signs: signsIn(log) };
}

/** What is in `these` more often than in `those`. */
export function surplus(these: string[], those: string[]): string[] {
  const left = Map.groupBy(those, (name) => name);
  return these.filter((name) => left.get(name)?.pop() === undefined);
}

export const NEVER_ENDS = "it no longer ends";

/** What fails with the patch, and not on the base. */
export function newProblems(patched: CheckRun, base: CheckRun): string[] {
  const fresh = surplus(patched.problems, base.problems);
  const [now, before] = [patched.run, base.run];
  // The base was cut off, so only a test that it got to can be compared.
  if (before.result === "timed-out") return fresh.filter((name) => before.names.passed.includes(name));
  if (fresh.length > 0) return fresh;
  if (now.result === "timed-out") return before.seconds * 2 <= now.seconds ? [NEVER_ENDS] : [];
  if (now.result === "no-tests") return before.result === "passed" ? ["no test runs any more"] : [];
  return now.result === "passed" ? [] : newSigns(patched, base);
}

const cannotRun = ({ result, exitCode, setupProblem, tests }: CheckResult): boolean =>
  !tests?.passed && (result === "missing" || exitCode === 127 || setupProblem !== null);

const reachedNoTest = ({ tests, names }: CheckResult): boolean =>
  !tests?.passed && !tests?.failed && names.passed.length + names.failed.length === 0;

/**
 * The status of a check that failed with the patch, where none of its failures is new. `shouldCountTests` says that its
 * runner is known to count them, so that a run with no count stopped before the first.
 */
export function harmlessOutcome(
  patched: CheckRun,
  flaky: string[],
  isStopped: boolean,
  shouldCountTests = false,
): Omit<CheckOutcome, keyof Check> {
  const { run, problems } = patched;
  if (isStopped) return { status: "stopped", details: [] };
  if (flaky.length > 0) return { status: "flaky", details: unique(flaky) };
  if (run.result === "timed-out") return { status: "unfinished", details: [] };
  if (run.result === "no-tests") return { status: "not run", details: ["it has no tests"] };
  const isTypeError = problems.some((problem) => /error TS/.test(problem));
  if (cannotRun(run) && !isTypeError)
    return { status: "cannot run", details: [clip(run.setupProblem ?? "", 160)].filter(Boolean) };
  if (shouldCountTests && reachedNoTest(run)) {
    const why = problems.find((problem) => problem !== UNNAMED) ?? "it fails before any test runs";
    return { status: "cannot run", details: [clip(why, 160)] };
  }
  if (problems.includes(UNNAMED))
    return { status: "red before", details: [`${UNNAMED}, which may hide a new failure`] };
  const hasCrashed = run.tests !== null && patched.signs.troubles.includes(CRASH);
  return {
    status: "red before",
    details: unique(hasCrashed ? [`${CRASH}, which may hide later tests`, ...problems] : problems),
  };
}
