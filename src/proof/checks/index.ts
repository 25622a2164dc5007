import { commandText } from "../../core/quote";
import { fieldsOf, parseLine, unique } from "../../core/values";
import type { CheckResult } from "../../instruments/check/result";
import { listFiles, nameOf } from "../../instruments/files";
import { inFolder } from "../../instruments/test-command";
import {
  type Content,
  type Contents,
  contentText,
  type FileChange,
  type Patch,
  pathsIn,
  sideOf,
  withText,
} from "../../patch/content";
import type { Naming } from "../../store/proof";
import type { ProvingCopy } from "../copy";
import { definesTests } from "../test-material";
import { changedExpectations, isCutOff, oldTestsIn } from "./expectations";
import { type Check, findChecks, isTestCheck, isUnwanted, linesBehind } from "./find";
import { hiddenCommands } from "./hidden";
import { commandsFor, commandsLike, isTestFile, nearestTests, withoutLauncher } from "./nearest";
import { type CheckPlan, type CheckReport, passedBuilds, runChecks, runSide, secondsLeft, withProblems } from "./run";
import { CHECKS_FILE, parseCheckSettings } from "./settings";

/** From the start of a proof. A host stops a shell command after about two minutes. */
const DEFAULT_BUDGET_SECONDS = 100;

export interface CheckRequest {
  copy: ProvingCopy;
  patch: Patch;
  /** The files of the patch that are wholly tests. */
  tests: FileChange[];
  naming: Naming;
  /** The patch's own test, as it ran with the fix. */
  own: CheckResult | undefined;
  /** Takes the place of the tests that would be found. */
  suite?: string | undefined;
  /** False to run nothing but `suite`. */
  findsChecks: boolean;
  started: number;
  seconds: number;
  /** Whether the guard and the user's deny list let this shell line run in that folder. */
  mayRun(line: string, folder: string): boolean;
}

export interface Checked {
  reports: CheckReport[];
  changedTests: string[];
}

/** A patch cannot choose its own checks, so a package script that the base has stays as it is there. */
function withBaseScripts({ path, before, after }: FileChange): Content | null {
  if (nameOf(path) !== "package.json" || !before || !after) return after;
  const [old, fresh] = [before, after].map((content) => parseLine(contentText(content).trim()));
  const scripts = { ...fieldsOf(fresh?.scripts), ...fieldsOf(old?.scripts) };
  if (!fresh || Bun.deepEquals(scripts, fresh.scripts ?? {})) return after;
  return withText(after, `${JSON.stringify({ ...fresh, scripts }, null, 2)}\n`);
}

const skipped = (check: Check, why: string): CheckReport => ({
  ...check,
  run: undefined,
  status: "not run",
  details: [why],
});

const asTests = (commands: string[]): Check[] => commands.map((command) => ({ kind: "nearest tests", command }));

/** The commands that run the test files which the patch changes. Any other test material may bear on all tests. */
function commandsForOldTests(request: CheckRequest, old: Contents, reports: CheckReport[]): Check[] {
  const { copy, suite, naming } = request;
  const paths = [...old.keys()];
  const ran = reports.filter((each) => isTestCheck(each) && each.run && each.status !== "cannot run");
  const suites = ran.filter(({ kind, status }) => kind === "suite" && status !== "unfinished");
  const nearest = ran.filter(({ kind }) => kind === "nearest tests");
  const areAllNearest = !suite && nearest.length > 0 && paths.every((path) => isTestFile(copy.path, path));
  const own = asTests(request.own ? [inFolder(naming.folder, commandText(naming.command))] : []);
  return [areAllNearest ? nearest : [], suites.slice(0, 1), nearest, own].find((each) => each.length > 0) ?? [];
}

async function changedTestsOf(request: CheckRequest, plan: CheckPlan, reports: CheckReport[]): Promise<string[]> {
  const { patch, tests, naming, own } = request;
  const old = oldTestsIn(patch, tests, naming.command.join(" "));
  if (old.size === 0) return [];
  const builds = passedBuilds(reports);
  const checks = commandsForOldTests(request, old, reports);
  const sameFirst = unique([...checks, ...reports.filter(isTestCheck)]).flatMap(
    (each) => (each as CheckReport).run ?? [],
  );
  let withOwn = [...sameFirst, ...(own ? [own] : [])].map((run) => withProblems(run, request.copy.path));
  const limitOf = (check: Check): number =>
    Math.max(secondsLeft(plan), (((check as CheckReport).run ?? own)?.seconds ?? 0) * 2 + 10);
  const attempt = async (leftOut: string[] = []): Promise<{ names: string[]; hasRunTests: boolean }> => {
    const files: Contents = new Map([...plan.patched, ...old]);
    for (const path of leftOut) files.set(path, null);
    const runs = await runSide(plan, files, [...builds, ...checks], limitOf);
    const withOld = checks.flatMap((check) => runs.get(check) ?? []);
    return {
      names: changedExpectations({ patch, restored: [...old.keys()], withOld, withOwn }),
      hasRunTests: withOld.every(({ run }) => run.result === "passed" || Boolean(run.tests?.passed)),
    };
  };
  let { names: changed } = await attempt();
  // The old tests had more time. One that fails may be red with the patch's own tests too, had they got that far.
  if (changed.length > 0 && withOwn.slice(0, checks.length).some(isCutOff)) {
    const runs = await runSide(plan, plan.patched, [...builds, ...checks], limitOf);
    withOwn = [...checks.flatMap((check) => runs.get(check) ?? []), ...withOwn];
    changed = (await attempt()).names;
  }
  if (changed.length === 0) return [];
  // A new test may need what the patch adds to an old helper. A build may list its file, so it is left out only now.
  const newTests = pathsIn(tests.filter((test) => !test.before && definesTests(test)));
  if (newTests.length > 0 && secondsLeft(plan) > 10) {
    const { names, hasRunTests } = await attempt(newTests);
    if (hasRunTests && names.every((name) => changed.includes(name))) return names;
  }
  // A flaky test would be taken for a changed one.
  const again = secondsLeft(plan) > 10 ? (await attempt()).names : changed;
  return changed.filter((name) => again.includes(name));
}

/** Tests that cannot run as the manifest says, started as the patch's own test was. */
function relaunched(reports: CheckReport[], naming: Naming): Check[] {
  return reports
    .filter((report) => isTestCheck(report) && report.status === "cannot run")
    .flatMap(({ kind, command }) => {
      const bare = withoutLauncher(command, naming);
      return bare ? { kind, command: bare } : [];
    });
}

/** The tests that a suite may not have got to, since it was red before the patch. */
function hiddenBy(reports: CheckReport[], root: string, files: string[]): Check[] {
  return reports
    .filter(({ kind, status }) => kind === "suite" && (status === "red before" || status === "cannot run"))
    .flatMap(({ command }) => hiddenCommands(root, files, command))
    .map((command) => ({ kind: "suite", command }));
}

/** Runs the project's own checks on a patch whose test has passed. */
export async function checkPatch(request: CheckRequest): Promise<Checked> {
  const { copy, patch, naming, suite, findsChecks } = request;
  const root = copy.path;
  const patched: Contents = new Map(patch.map((change) => [change.path, withBaseScripts(change)]));
  const settings = parseCheckSettings(copy.reader()(CHECKS_FILE));
  copy.reset(patched);
  const changed = pathsIn(patch);
  const isOnBothSides = (path: string): boolean =>
    patch.every((each) => each.path !== path || (each.before && each.after));
  const files = listFiles(root);
  const found = findChecks({ root, files, changed, settings, machine: copy.machine() });
  const wantsNearest = findsChecks && !suite && settings.tests === undefined;
  const nearest = wantsNearest ? nearestTests(root, files.filter(isOnBothSides), changed) : [];
  const given: Check[] = suite ? [{ kind: "suite", command: inFolder(naming.folder, suite) }] : [];
  const ofKind = (...kinds: Check["kind"][]): Check[] => found.checks.filter(({ kind }) => kinds.includes(kind));
  const wanted = [
    ...ofKind("build"),
    ...asTests(commandsFor(root, files, nearest)),
    ...(findsChecks ? ofKind("types", "lint") : []),
    ...(suite ? given : ofKind("suite")),
  ].filter((check, at, all) => all.findLastIndex(({ command }) => command === check.command) === at);

  const isAllowed = (check: Check): boolean =>
    given.includes(check) ||
    linesBehind(root, check.command).every((line) => !isUnwanted(line) && request.mayRun(line, root));
  const { allowed = [], refused = [] } = Object.groupBy(wanted, (check) => (isAllowed(check) ? "allowed" : "refused"));
  const plan: CheckPlan = {
    copy,
    patched,
    base: sideOf(patch, "before"),
    deadline: request.started + (settings.seconds ?? DEFAULT_BUDGET_SECONDS) * 1000,
    unhurried: given[0] && { command: given[0].command, seconds: request.seconds },
    countsTests: Boolean(request.own?.tests),
  };
  const reports = await runChecks(plan, allowed);
  reports.push(...(await runChecks(plan, hiddenBy(reports, root, files).filter(isAllowed))));
  // A command that the user chose is never rewritten.
  if (wantsNearest) reports.push(...(await runChecks(plan, relaunched(reports, naming).filter(isAllowed))));
  const testsRan = (): boolean => reports.some((each) => isTestCheck(each) && each.run && each.status !== "cannot run");
  if (!testsRan()) reports.push(...(await runChecks(plan, asTests(commandsLike(naming, nearest)).filter(isAllowed))));

  const isBroken = reports.some(({ status }) => status === "broken");
  const changedTests = isBroken ? [] : await changedTestsOf(request, plan, reports);
  const hasSuite = [...reports, ...refused].some(({ kind }) => kind === "suite");
  const missing =
    settings.tests === false ? `${CHECKS_FILE} switches it off` : `none was found; ${CHECKS_FILE} can name one`;
  return {
    changedTests,
    reports: [
      ...found.stale.map((folder) =>
        skipped({ kind: "build", command: "" }, `no script makes ${folder}, so that is stale`),
      ),
      ...reports,
      ...(findsChecks ? found.uninstalled : []).map((check) => skipped(check, "it is not installed")),
      ...refused.map((check) => skipped(check, "it does more than check, or the guard refuses it")),
      ...(hasSuite ? [] : [skipped({ kind: "suite", command: "" }, missing)]),
    ],
  };
}
