import { isTest, kindOf, nameOf, stemOf } from "../core/files";
import { escapeRegExp } from "../core/quote";
import { redact } from "../core/redact";
import { clip, firstFew, plural, unique } from "../core/values";
import { contentText, type FileChange, isSame } from "../patch/content";
import type { Outcome } from "../runners/results";
import { compare, failuresIn, passesIn, WHOLE } from "../runners/results";
import { loadFailureIn } from "../runners/unknown";
import type { Run } from "./execute";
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
  /(?:exported member(?: named)?|Property) '(\w+)'/g,
  /NoSuch(?:Method|Field)Error.*?(\w+)(?:\(|$)/g,
];
const RUNNER_CRASH =
  /heap out of memory|OutOfMemoryError|^Killed$|INTERNALERROR|forked VM terminated|Startup Error|No space left on device/;
const ORDINARY_ERROR =
  /\b(?!Import|ModuleNotFound|Syntax|Indentation|Load|Name|Reference|Parse|Compile)[A-Z]\w*[a-z]Error\b|^\W*(Error: |assert )/m;
const AT_RUN_TIME =
  /ImportError|No module named|ModuleNotFound|Cannot find (module|package)|MODULE_NOT_FOUND|cannot load such file/;

/** The chance that a flaky test passes every run with the fix must be under this. */
const CHANCE = 0.01;

const hasWord = (text: string, word: string): boolean => new RegExp(`\\b${word}\\b`).test(text);

function missingPiece(lines: string[], fix: Withheld[]): string | undefined {
  const added = fix
    .filter(({ before }) => !before)
    .map(({ path }) => (kindOf(path) === "code" ? stemOf(path) : nameOf(path)));
  const isNew = (symbol: string): boolean =>
    fix.some(({ after }) => hasWord(contentText(after), symbol)) &&
    !fix.some(({ before }) => hasWord(contentText(before), symbol));
  return lines.find(
    (line) =>
      ((MISSING_FILE.test(line) || AT_RUN_TIME.test(line)) &&
        added.some((name) => hasWord(line, escapeRegExp(name)))) ||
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

/** Why a failure says nothing about a bug. A file may also fail to load on an ordinary error, which does. */
function wrongReason({ status, message }: Outcome, fix: Withheld[]): string | undefined {
  const lines = message.split("\n");
  const missing = missingPiece(lines, fix) ?? lines.find((line) => RUNNER_CRASH.test(line));
  if (missing || status !== "not loaded") return missing;
  const problem = loadFailureIn(message);
  if (problem) return liesInOldCode(problem, lines, fix) ? undefined : problem;
  if (ORDINARY_ERROR.test(message)) return undefined;
  return (
    lines.find((line) => /error/i.test(line)) ??
    lines.findLast((line) => line.trim()) ??
    "a program was not found or could not run"
  );
}

export interface Objection {
  /** `set-up` is a test that did not build or load. */
  kind: "never failed" | "set-up" | "no fix" | "other";
  reason: string;
}

export const objectionOf = (reason: string, kind: Objection["kind"] = "other"): Objection => ({ kind, reason });

export const NEVER_FAILED = objectionOf("the tests pass without the fix, so they never showed the bug", "never failed");

type Judged = Pick<Run, "result" | "results" | "isKnown">;

/** Of one run without the fix. A run that hangs has shown a bug, if the one with the fix then ends well in time. */
export function objectionWithout({ result, results }: Judged, fix: Withheld[]): Objection | undefined {
  if (result === "passed") return NEVER_FAILED;
  if (result === "timed-out") return undefined;
  // Where the runner got to its end, its exit code alone is no failed test.
  const failures = failuresIn(results).filter(({ id }) => id !== WHOLE || !results.isComplete);
  if (failures.length === 0) return objectionOf("no test ran and failed without the fix");
  // A test with subtests only repeats that one of them failed.
  const explained = failures.filter(({ message, status }) => message.trim() || status === "not loaded");
  const reasons = explained.map((failure) => wrongReason(failure, fix));
  const [first] = reasons;
  if (!first || reasons.includes(undefined)) return undefined;
  return objectionOf(`without the fix it fails for the wrong reason (${clip(redact(first.trim()), 200)})`, "set-up");
}

/** Of one run with the fix, whatever the run without it did. */
export function objectionToPass({ result, results }: Judged): Objection | undefined {
  if (result === "passed") return undefined;
  if (result === "no-tests") return objectionOf("no test ran with the fix");
  if (result === "timed-out") return objectionOf("the run with the fix was stopped at the time limit");
  return objectionOf(
    failuresIn(results).length > 0
      ? "the tests fail with the fix too"
      : "with the fix the runner stopped before its end",
  );
}

/** Of one run with the fix. `isStrict` is for a fix to build files, which can choose the tests that run. */
export function objectionWith(run: Judged, without: Judged, isStrict: boolean): Objection | undefined {
  if (run.result !== "passed" || without.result === "timed-out") return objectionToPass(run);
  const failedIds = new Set(failuresIn(without.results).map(({ id }) => id));
  const gone = compare(without.results, run.results).gone.filter(({ id }) => failedIds.has(id));
  if (gone.length > 0)
    return objectionOf(
      `a test that failed did not run with the fix: ${redact(firstFew(unique(gone.map(({ id }) => id)), 5))}`,
    );
  const namesTests = passesIn(run.results).some(({ id }) => id !== WHOLE);
  return isStrict && !namesTests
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
