import { nameOf } from "../../core/files";
import { decodeText } from "../../core/text";
import { clip, fieldsOf, parseLine, sumOf, unique } from "../../core/values";
import type { Content, FileChange, Patch } from "../../patch/content";
import { bytesOf, contentText, pathsIn, sideOf, withText } from "../../patch/content";
import { toolOf } from "../../runners";
import type { Command } from "../../runners/command";
import { lineOf } from "../../runners/command";
import type { Files } from "../../runners/project";
import { programName } from "../../runners/runner";
import { filesIn } from "../../steps";
import { typedCommands } from "../../steps/shell";
import type { ProvingCopy } from "../copy";
import type { Check, CheckGroup, CheckReport, Sides } from "./check";
import { groupOf, isTestCheck, reportOf } from "./check";
import type { CheckRequest } from "./checking";
import { Checking, hasRunTests } from "./checking";
import type { FoundChecks } from "./find";
import { after, findChecks, givenGroup } from "./find";
import { commandsLike, nearestTests } from "./nearest";
import type { TestsRun } from "./old-tests";
import { changedTestsOf } from "./old-tests";
import type { CheckSettings } from "./settings";
import { CHECKS_FILE, checkSettingsIn } from "./settings";

export interface Checked {
  reports: CheckReport[];
  changedTests: string[];
  /** How long one run of each check took, and how long the old tests did. */
  seconds: { checks: number; oldTests: number };
}

/** A program that we do not know may call a package script. So one that the base has stays as it is there. */
function withBaseScripts({ path, before, after }: FileChange): Content | null {
  if (nameOf(path) !== "package.json" || !before || !after) return after;
  const [old, fresh] = [before, after].map((content) => parseLine(contentText(content).trim()));
  const scripts = { ...fieldsOf(fresh?.scripts), ...fieldsOf(old?.scripts) };
  if (!fresh || Bun.deepEquals(scripts, fresh.scripts ?? {})) return after;
  return withText(after, `${JSON.stringify({ ...fresh, scripts }, null, 2)}\n`);
}

/** Both sides of a patch, from a tree that has it applied. */
function sidesOf(root: string, patch: Patch): Sides {
  const patched = filesIn(root);
  const before = sideOf(patch, "before");
  const base: Files = {
    listed: unique([...patched.listed, ...before.keys()]).filter((path) => before.get(path) !== null),
    has: (path) => (before.has(path) ? before.get(path) !== null : patched.has(path)),
    read: (path) => (before.has(path) ? decodeText(bytesOf(before.get(path) ?? null)) : patched.read(path)),
  };
  return { base, patched };
}

/** What is said of the checks that could not be looked for, or that only CI runs. */
function leftOver({ stale, inCi }: FoundChecks, done: TestsRun[], settings: CheckSettings): CheckReport[] {
  const toolLine = (command: Command): string =>
    `${command.folder} ${(toolOf(command)?.argv ?? command.argv).map((word, at) => (at ? word : programName(word))).join(" ")}`;
  const covered = new Set(done.map(({ check }) => toolLine(check.command)));
  const onlyInCi = unique(
    inCi.filter((command) => !covered.has(toolLine(command))).map((command) => clip(lineOf(command), 80)),
  );
  const missing =
    settings.tests === false ? `${CHECKS_FILE} switches it off` : `none was found; ${CHECKS_FILE} can name one`;
  const switchedOff = (["types", "lint"] as const).filter((kind) => settings[kind] === false);
  return [
    ...stale.map((folder) =>
      reportOf(
        { kind: "suite", label: "" },
        "cannot run",
        `it loads ${folder}, which no script builds again; ${CHECKS_FILE} can name a build`,
      ),
    ),
    ...(done.some(({ check }) => check.kind === "suite")
      ? []
      : [reportOf({ kind: "suite", label: "" }, "not run", missing)]),
    ...switchedOff.map((kind) => reportOf({ kind, label: "" }, "not run", `${CHECKS_FILE} switches it off`)),
    ...(onlyInCi.length > 0 ? [reportOf({ kind: "CI", label: "" }, "not run", ...onlyInCi)] : []),
  ];
}

/** Runs the project's own checks on a patch whose test has passed. */
export async function checkPatch(request: CheckRequest): Promise<Checked> {
  const { stage, checkout, patch, naming, suite, findsChecks } = request;
  const settings = checkSettingsIn(checkout);
  const changed = pathsIn(patch);
  const sides = sidesOf(stage.path, patch);
  const found = findChecks({ root: stage.path, sides, changed, settings });
  const given = suite ? [after(found.builds, givenGroup(suite, naming.folder, "suite", sides))] : [];
  const checking = new Checking(request, sides, new Map(patch.map((change) => [change.path, withBaseScripts(change)])));
  await checking.runGroups([...(findsChecks ? found.groups : found.groups.slice(0, 1)), ...given]);

  const asNearest = (commands: Command[]): CheckGroup => {
    const { checks } = after(found.builds, groupOf(commands, "suite", sides, true));
    return { checks: checks.map((check) => (isTestCheck(check) ? { ...check, kind: "nearest tests" } : check)) };
  };
  if (findsChecks && settings.tests === undefined && !checking.reports.some(hasRunTests)) {
    const old = sides.base.listed.filter(sides.patched.has);
    await checking.runGroups(commandsLike(naming, nearestTests(stage.path, old, changed)).map(asNearest));
  }

  const done = [...checking.done.values()];
  const reports = [...checking.reports, ...(findsChecks ? leftOver(found, done, settings) : [])];
  const checks = sumOf(reports, ({ seconds = 0 }) => seconds);
  if (reports.some(({ status }) => status === "broken") || !stage.reset)
    return { reports, changedTests: [], seconds: { checks, oldTests: 0 } };
  request.onProgress?.([...reports, reportOf({ kind: "old tests", label: "" }, "pending")]);
  let suites = done.filter(({ report }) => hasRunTests(report));
  if (suites.length === 0 && naming.command.length > 0) {
    const own = asNearest(typedCommands(naming.command, naming.folder)).checks.filter(isTestCheck);
    suites = await Promise.all(
      own.slice(-1).map(async (check) => ({ check, report: await checking.run(check, checking.patched) })),
    );
  }
  const old = await changedTestsOf(
    { ...request, files: sides.base, patched: checking.patched, run: checking.run },
    suites,
  );
  return { reports, changedTests: old.changed, seconds: { checks, oldTests: old.seconds } };
}

/** The steps that build what the project's tests load, in a copy that has the patch or does not. */
export function buildsFor({ path, checkout }: ProvingCopy, patch: Patch): Check[] {
  const search = {
    root: path,
    sides: sidesOf(path, patch),
    changed: pathsIn(patch),
    settings: checkSettingsIn(checkout),
  };
  return findChecks(search).builds;
}
