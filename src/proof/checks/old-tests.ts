import { isTest, nameOf } from "../../core/files";
import { sumOf, unique } from "../../core/values";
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

/** Runs each suite on the patched code, with the base's tests. */
async function runOldTests(request: OldTests, old: Contents, suites: TestsRun[]): Promise<TestsRun[]> {
  const side = sideWithOldTests(request, old);
  const reruns: TestsRun[] = [];
  for (const { check } of suites) {
    const narrowed = narrowedCheck(check, [...old.keys()], request);
    if (!narrowed || reruns.some((each) => each.check.label === narrowed.label)) continue;
    const report = await request.run(narrowed, side);
    const needsWhole = report.status === "cannot run" && narrowed !== check;
    reruns.push(needsWhole ? { check, report: await request.run(check, side) } : { check: narrowed, report });
  }
  return reruns;
}

/** The tests that passed in those runs, and that the patch skips or removes. */
async function goneAmong({ patch, patched, run }: OldTests, reruns: TestsRun[], suites: TestsRun[]): Promise<string[]> {
  const inSuites = suites.flatMap(({ report }) => report.outcomes ?? []);
  const naming = reruns.filter(({ report }) => report.outcomes?.some(isNamedPass));
  if (naming.length === 0) return goneTests(patch, [], inSuites);
  const ids = new Set(inSuites.map(({ id }) => id));
  const gone: string[] = [];
  // Two checks may run the same test, so each is compared by itself.
  for (const { check, report } of naming) {
    const withOld = report.outcomes ?? [];
    if (goneTests(patch, withOld, inSuites).length === 0) continue;
    // A file that was named may be one that no suite runs.
    const { outcomes = [] } = await run(check, patched);
    gone.push(...goneTests(patch, withOld, [...inSuites, ...outcomes.filter(({ id }) => !ids.has(id))]));
  }
  return gone;
}

/** The old tests that fail on the patched code as the base has them, or that are skipped or gone. */
export async function changedTestsOf(
  request: OldTests,
  suites: TestsRun[],
): Promise<{ changed: string[]; seconds: number }> {
  const { patch, tests, naming } = request;
  const old = oldTestsIn(patch, tests, naming.command.join(" "));
  if (old.size === 0) return { changed: [], seconds: 0 };
  const paths = [...old.keys()];
  const reruns = await runOldTests(request, old, suites);
  const reports = reruns.map(({ report }) => report);
  const failing = reports
    .flatMap(({ broken = [] }) => broken)
    .flatMap(({ id }) => (id === WHOLE ? paths : bareName(id)));
  const gone = await goneAmong(request, reruns, suites);
  // Where the old tests did not get to their end, or nothing runs a deleted file, nobody knows what they expected.
  const isUnknown = reports.some(({ status }) => status === "unfinished");
  const deleted = suites.length === 0 ? pathsIn(patch.filter(({ path, after }) => !after && old.has(path))) : [];
  const named = unique([...failing, ...gone]);
  return {
    changed: named.length > 0 ? named : [...(isUnknown ? paths : []), ...deleted],
    seconds: sumOf(reports, ({ seconds = 0 }) => seconds),
  };
}
