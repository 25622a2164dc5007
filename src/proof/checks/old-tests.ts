import { isTest, nameOf } from "../../core/files";
import { sumOf, unique, uniqueBy } from "../../core/values";
import type { Contents, FileChange, Patch } from "../../patch/content";
import { contentText, pathsIn } from "../../patch/content";
import { toolOf } from "../../runners";
import { lineOf } from "../../runners/command";
import type { Files } from "../../runners/project";
import { WHOLE } from "../../runners/results";
import { narrowedTo } from "../../steps/suites";
import type { Naming } from "../../store/proof";
import { isNamed } from "../split";
import { definesTests, holdsTests } from "../test-material";
import type { Check, CheckReport } from "./check";
import { bareName, goneTests, isNamedPass, oldTestsIn } from "./expectations";

/** A check that ran tests with the patch, and what it found. */
export interface TestsRun {
  check: Check;
  report: CheckReport;
}

export interface OldTests {
  patch: Patch;
  /** The files of the patch that are wholly tests. */
  tests: FileChange[];
  naming: Naming;
  files: Files;
  patched: Contents;
  /** Runs a check with these files in place of the patch's, and compares that with the base. */
  run(check: Check, files: Contents): Promise<CheckReport>;
}

/** The patched code with the base's tests. A new test may need what the patch adds to an old helper, so it is left out. */
function sideWithOldTests({ patch, tests, patched }: OldTests, old: Contents): Contents {
  const isInBuild = (path: string): boolean =>
    patch.some((change) => !old.has(change.path) && change.before && contentText(change.after).includes(nameOf(path)));
  const newTests = tests.filter((test) => !test.before && definesTests(test) && !isInBuild(test.path));
  return new Map([...patched, ...old, ...newTests.map(({ path }) => [path, null] as const)]);
}

/** The check for just the test files that changed. Any other test material may bear on all tests. */
function narrowedCheck(check: Check, paths: string[], { files }: OldTests): Check | undefined {
  if (!paths.every((path) => isTest(path) && holdsTests(files.read(path)))) return check;
  const sources = toolOf(check.command)?.runner.sources;
  const own = paths.filter((path) => !sources || (sources.test(path) && isNamed(path, [check.command.folder])));
  if (own.length === 0) return undefined;
  const command = narrowedTo(check.command, own, files);
  return command ? { ...check, command, label: lineOf(command) } : check;
}

/** The old tests that fail on the patched code as the base has them, or that are skipped or gone. */
export async function changedTestsOf(
  request: OldTests,
  suites: TestsRun[],
): Promise<{ changed: string[]; seconds: number }> {
  const { patch, tests, naming, run } = request;
  const old = oldTestsIn(patch, tests, naming.command.join(" "));
  if (old.size === 0) return { changed: [], seconds: 0 };
  const paths = [...old.keys()];
  const side = sideWithOldTests(request, old);
  const reruns = uniqueBy(
    suites.flatMap(({ check }) => {
      const narrowed = narrowedCheck(check, paths, request);
      return narrowed ? [{ check, narrowed }] : [];
    }),
    ({ narrowed }) => narrowed.label,
  );
  const reports: CheckReport[] = [];
  for (const { check, narrowed } of reruns) {
    const report = await run(narrowed, side);
    reports.push(report.status === "cannot run" && narrowed !== check ? await run(check, side) : report);
  }
  const failing = reports
    .flatMap(({ broken = [] }) => broken)
    .flatMap(({ id }) => (id === WHOLE ? paths : bareName(id)));
  const withOwn = suites.flatMap(({ report }) => report.outcomes ?? []);
  // Two checks may run the same test, so each is compared by itself.
  const withOld = reports.map(({ outcomes = [] }) => outcomes).filter((outcomes) => outcomes.some(isNamedPass));
  const gone = (withOld.length > 0 ? withOld : [[]]).flatMap((outcomes) => goneTests(patch, outcomes, withOwn));
  // Where the old tests did not get to their end, or nothing runs a deleted file, nobody knows what they expected.
  const isUnknown = reports.some(({ status }) => status === "unfinished");
  const deleted = suites.length === 0 ? pathsIn(patch.filter(({ path, after }) => !after && old.has(path))) : [];
  const named = unique([...failing, ...gone]);
  return {
    changed: named.length > 0 ? named : [...(isUnknown ? paths : []), ...deleted],
    seconds: sumOf(reports, ({ seconds = 0 }) => seconds),
  };
}
