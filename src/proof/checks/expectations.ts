import { unique } from "../../core/values";
import {
  type Contents,
  contentText,
  type FileChange,
  isSame,
  type Patch,
  pathsIn,
  withText,
} from "../../patch/content";
import { withNewTests } from "../inline";
import { namesAllPasses } from "../judge";
import { type CheckRun, surplus, UNNAMED } from "./compare";

// A patch can make its checks pass by changing them. So the old tests run once more, as the base has them.

/** The old test files, and the old test parts of shared files, in place of the patch's. */
export function oldTestsIn(patch: Patch, tests: FileChange[], command: string): Contents {
  const old: Contents = new Map();
  for (const { path, before, after } of patch) {
    if (!before) continue;
    if (tests.some((test) => test.path === path)) old.set(path, before);
    else if (after) {
      const text = withNewTests(path, contentText(after), contentText(before), command);
      const spliced = withText(after, text);
      if (!isSame(spliced, after) && text !== contentText(after) && hasTestParts(path, before)) old.set(path, spliced);
    }
  }
  return old;
}

/** A docstring with no example in it is only documentation. */
const hasTestParts = (path: string, content: FileChange["before"]): boolean =>
  !path.endsWith(".py") || contentText(content).includes(">>>");

/** How each language titles a test that is not switched off. */
const TITLES = [
  /(?<![\w.])(?:it|(?:s?t\.)?test|specify)(?:\.each\b.*\))? ?\(? ?(["'`])(?<title>.+?)\1/g,
  /\b(?:def|function|func|void|fn) (?<title>[tT]est\w+)/g,
  /(?:@Test\b|#\[test\]|\[(?:Fact|Theory|Test)\])[^{]*?(?<title>\w+) ?\(\)/g,
];

export const titlesIn = (text: string): string[] =>
  TITLES.flatMap((pattern) => [...text.matchAll(pattern)].flatMap(({ groups }) => groups?.title ?? []));

/** A test's name without its file or its class, so that one which has moved is still known. */
const bareName = (name: string): string => name.replace(/^.*(::| > )/, "").replace(/ \([\w.]+\)$/, "");

export interface Expectations {
  patch: Patch;
  /** The paths that were put back. */
  restored: string[];
  /** The runs of the patched code with the old tests, and with its own. */
  withOld: CheckRun[];
  withOwn: CheckRun[];
}

export const isCutOff = ({ run }: CheckRun): boolean => run.result === "timed-out";

function goneByName({ patch, withOld, withOwn }: Expectations): string[] {
  const passing = new Set(withOwn.flatMap(({ run }) => run.names.passed).map(bareName));
  const failing = new Set(withOwn.flatMap(({ run }) => run.names.failed).map(bareName));
  const added = patch.filter(({ before }) => !before).flatMap(({ after }) => titlesIn(contentText(after)));
  return withOld
    .flatMap(({ run }) => run.names.passed)
    .map(bareName)
    .filter((name) => !passing.has(name) && !failing.has(name) && !added.includes(name));
}

function goneByTitle({ patch }: Expectations): string[] {
  const titlesOf = (side: "before" | "after"): string[] =>
    patch.flatMap((change) => titlesIn(contentText(change[side])));
  return surplus(titlesOf("before"), titlesOf("after"));
}

function newlySkipped({ withOld, withOwn, restored }: Expectations): string[] {
  const most = (runs: CheckRun[]): number => Math.max(0, ...runs.map(({ run }) => run.tests?.skipped ?? 0));
  const comparable = withOwn.slice(0, withOld.length);
  return most(comparable) > most(withOld) ? [`a skipped test in ${restored.join(", ")}`] : [];
}

/**
 * The old tests that fail on the patched code, or that are skipped or gone. `withOwn` starts with the same commands as
 * `withOld`, where those can still run.
 */
export function changedExpectations(found: Expectations): string[] {
  const { patch, restored, withOld, withOwn } = found;
  const stillFailing = new Set(withOwn.flatMap(({ problems }) => problems));
  const failing = withOld
    .flatMap(({ problems }) => problems)
    .filter((problem) => !stillFailing.has(problem))
    .flatMap((problem) => (problem === UNNAMED ? restored : problem));
  // A run that was cut off says nothing of the tests that it did not reach.
  const hasNames = (runs: CheckRun[]): boolean => runs.some(({ run }) => namesAllPasses(run)) && !runs.some(isCutOff);
  const deleted = pathsIn(patch.filter(({ path, after }) => !after && restored.includes(path)));
  const gone = hasNames(withOld) && hasNames(withOwn.slice(0, withOld.length)) ? goneByName(found) : goneByTitle(found);
  const unexplained = failing.length + gone.length === 0;
  const unseen = withOld.length === 0 ? deleted : newlySkipped(found);
  return unique([...failing.map(bareName), ...gone, ...(unexplained ? unseen : [])]);
}
