import { extensionOf, folderOf, isTest, kindOf } from "../../core/files";
import { highestFirst, unique, uniqueBy, words } from "../../core/values";
import { parentsOf } from "../../patch/content";
import { CHECKERS, toolOf } from "../../runners";
import type { Command } from "../../runners/command";
import { commandAt, lineOf } from "../../runners/command";
import type { Project } from "../../runners/project";
import { projectAt } from "../../runners/project";
import type { Runner } from "../../runners/runner";
import { ciCommands } from "../../steps/ci";
import { makeCall } from "../../steps/make";
import { scriptCall } from "../../steps/package-scripts";
import { commandsIn } from "../../steps/shell";
import type { StepKind } from "../../steps/step";
import { isManifest, makeTestsOf, runnersFor, testScriptOf } from "../../steps/suites";
import { toxEnvironments } from "../../steps/tox";
import { isNamed } from "../split";
import { builtOutputsOf } from "./builds";
import type { Check, CheckGroup, Sides } from "./check";
import { groupOf, isTestCheck } from "./check";
import type { Declared } from "./declared";
import { checksOfCi, declaredIn, isSelective } from "./declared";
import type { CheckSettings } from "./settings";

// Which of a project's own checks a patch must pass.

export interface Search {
  /** The tree with the patch in it. */
  root: string;
  sides: Sides;
  changed: string[];
  settings: CheckSettings;
}

export interface FoundChecks {
  groups: CheckGroup[];
  /** Built files that tests load, and that no script builds again. */
  stale: string[];
  /** All that CI checks. */
  inCi: Command[];
}

const isProductCode = (path: string): boolean => kindOf(path) === "code" && !isTest(path);

const SCRIPTS = {
  types: words("typecheck type-check check-types check:types check:type test:types lint:types tsc"),
  lint: words("lint:check check:lint test:lint lint"),
};

/** The folders with a manifest that hold the change: the nearest to each file, and then the top. */
function projectsOf({ sides: { base }, changed }: Search): Project[] {
  const folders = new Set(base.listed.filter(isManifest).map(folderOf));
  const nearest = changed.flatMap((path) => parentsOf(path).findLast((folder) => folders.has(folder)) ?? []);
  return [...unique(nearest), ""].map((folder) => projectAt(base, folder));
}

/** Each of these is tried if the one before cannot run. */
function inTurn(choices: Command[][], sides: Sides): CheckGroup | undefined {
  const distinct = uniqueBy(
    choices.filter((each) => each.length > 0),
    (each) => lineOf(...each),
  );
  const groups = distinct
    .map((commands) => groupOf(commands, "suite", sides))
    .filter(({ checks }) => checks.some(isTestCheck));
  return groups.reduceRight<CheckGroup | undefined>((instead, group) => ({ ...group, instead }), undefined);
}

/** The same commands with the machine's own runner, for a project whose package manager has installed none. */
const withoutLauncher = (commands: Command[]): Command[] =>
  commands.map((command) => {
    const line = command.argv
      .join("\0")
      .replace(/^(bundle\0exec\0|vendor\/bin\/)/, "")
      .replace(/^(uv|poetry|pdm)\0run\0python/, "python3");
    return { ...command, argv: line.split("\0") };
  });

/**
 * A project's tests for files like `sample`. What it states in tox, Make or CI has the flags that matter to it. Unless that is
 * known to run all its tests, its runner's usual command runs too.
 */
function suitesOf(project: Project, sample: string, inCi: Declared[], sides: Sides): (CheckGroup | undefined)[] {
  const script = testScriptOf(project, sample);
  if (script) return [inTurn([[script]], sides)];
  // A runner that the project has no test for is only a guess.
  const hasTests = ({ sources, testsInSources }: Runner): boolean =>
    testsInSources ||
    sides.patched.listed.some((path) => isTest(path) && sources?.test(path) && isNamed(path, [project.folder]));
  const runners = runnersFor(project, sample).filter(hasTests);
  const usual = runners
    .map((runner) => runner.usual?.(project) ?? [])
    .flatMap((commands) => [commands, withoutLauncher(commands)]);
  const fits = ({ runner, command }: Declared): boolean =>
    runner.kind === "suite" && command.folder === project.folder && (!sample || Boolean(runner.sources?.test(sample)));
  const isWhole = (declared: Declared): boolean => fits(declared) && !isSelective(declared, sides.base);
  const commandsOf = (declared: Declared[]): Command[] => declared.map(({ command }) => command);
  const fromTox = commandsOf(declaredIn(toxEnvironments(project).get("") ?? [], sides.base).filter(fits));
  // A build that a runner needs is in its usual commands, and in no single line of CI's.
  const fromCi = usual.every((commands) => commands.length <= 1) ? highestFirst(inCi.filter(fits), isWhole) : [];
  const choices = [fromTox, makeTestsOf(project) ?? [], commandsOf(fromCi.slice(0, 1))];
  const stated = choices.find((commands) => commands.length > 0) ?? [];
  const coversAll = declaredIn(stated, sides.base).some(isWhole);
  return coversAll ? [inTurn([stated, ...usual], sides)] : [inTurn(usual, sides), inTurn([stated], sides)];
}

/** Whether a command's tool is run already, from folders that hold all the changed code which this one would check. */
function isCovered(command: Command, groups: CheckGroup[], changed: string[]): boolean {
  const folders = groups
    .flatMap(({ checks }) => checks)
    .filter((check) => !check.leftOut && useOf(check.command) === useOf(command))
    .map((check) => check.command.folder);
  const own = changed.filter((path) => kindOf(path) === "code" && isNamed(path, [command.folder]));
  return folders.length > 0 && own.every((path) => isNamed(path, folders));
}

/** A tool with its subcommand, as `ruff check` and `ruff format` are two checks. */
function useOf(command: Command): string | undefined {
  const tool = toolOf(command);
  return tool && `${tool.runner.name} ${tool.argv[1] === "format" ? "format" : ""}`;
}

/** The nearest script of one kind, and then each tool of that kind which the project runs elsewhere or has settings for. */
function checkersOf(
  kind: "types" | "lint",
  projects: Project[],
  inCi: Declared[],
  found: CheckGroup[],
  { sides, changed }: Search,
): CheckGroup[] {
  const calls = projects.flatMap(
    (project) =>
      scriptCall(project, ...SCRIPTS[kind]) ?? (kind === "lint" ? makeCall(project, "lint") : undefined) ?? [],
  );
  const inner = calls.filter(({ folder }) => folder !== "");
  const groups = (inner.length > 0 ? inner : calls).map((call) => groupOf([call], kind, sides));
  const stated = projects.flatMap((project) =>
    [...declaredIn([...toxEnvironments(project).values()].flat(), sides.base), ...inCi]
      .filter(({ runner, command }) => runner.kind === kind && command.folder === project.folder)
      .map(({ command }) => command),
  );
  const checkers = CHECKERS.filter((runner) => runner.kind === kind);
  const usual = projects.flatMap((project) => checkers.flatMap((runner) => runner.usual?.(project) ?? []));
  const known = [...stated, ...inCi.map(({ command }) => command)].map(useOf);
  for (const command of [...stated, ...usual]) {
    const isLeftOutOfCi = inCi.length > 0 && !known.includes(useOf(command));
    if (isCovered(command, [...found, ...groups], changed)) continue;
    groups.push({ checks: groupOf([command], kind, sides).checks.map((check) => ({ ...check, isLeftOutOfCi })) });
  }
  return groups;
}

export const givenGroup = (line: string, folder: string, kind: StepKind, sides: Sides): CheckGroup =>
  groupOf(commandsIn(line, commandAt(folder, [])), kind, sides, true);

/** Has every check of a group, and of what may take its place, wait for these. */
export const after = (needs: Check[], { checks, instead }: CheckGroup): CheckGroup => ({
  checks: checks.map((check) => ({ ...check, needs: [...needs, ...check.needs] })),
  instead: instead && after(needs, instead),
});

export function findChecks(search: Search): FoundChecks & { builds: Check[] } {
  const { root, sides, changed, settings } = search;
  const projects = projectsOf(search);
  const ci = ciCommands(sides.base);
  const inCi = declaredIn(
    ci.filter(({ isPlain }) => isPlain).map(({ command }) => command),
    sides.base,
  );
  const chosen = (kind: StepKind, set: string | false | undefined, find: () => CheckGroup[]): CheckGroup[] => {
    if (set === false) return [];
    return set ? [givenGroup(set, "", kind, sides)] : find();
  };

  const loading = settings.build === undefined ? builtOutputsOf(root, projects) : [];
  const buildLines = uniqueBy(
    loading.flatMap(({ commands }) => commands),
    (command) => lineOf(command),
  );
  const builds = chosen("build", settings.build, () => [groupOf(buildLines, "build", sides)])
    .flatMap(({ checks }) => checks)
    .filter(({ leftOut }) => !leftOut);

  const samples = uniqueBy(
    changed.filter((path) => kindOf(path) === "code"),
    extensionOf,
  );
  const suites = chosen("suite", settings.tests, () =>
    projects.flatMap((project) => {
      const own = samples.filter((sample) => testScriptOf(project, sample) || runnersFor(project, sample).length > 0);
      return (own.length > 0 ? own : [""]).flatMap((sample) =>
        suitesOf(project, sample, inCi, sides).flatMap((group) => group ?? []),
      );
    }),
  );
  const types = chosen("types", settings.types, () => checkersOf("types", projects, inCi, suites, search));
  const lint = chosen("lint", settings.lint, () => checkersOf("lint", projects, inCi, [...suites, ...types], search));
  // A check that is switched off stays so inside another's script.
  const isOn = ({ kind }: Check): boolean => !((kind === "lint" || kind === "types") && settings[kind] === false);
  const groups = [...suites, ...types, ...lint].map((group) =>
    after(builds, { ...group, checks: group.checks.filter(isOn) }),
  );
  const unbuilt = loading.filter(({ commands }) => commands.length === 0);
  // A step before the tests may be their build.
  const runsOnOld = suites.length > 0 && suites.every(({ checks }) => checks.every(({ needs }) => needs.length === 0));
  return {
    builds,
    groups: [{ checks: builds }, ...groups],
    stale: runsOnOld && changed.some(isProductCode) ? unbuilt.map(({ folder }) => folder) : [],
    inCi: checksOfCi(ci, sides.base),
  };
}
