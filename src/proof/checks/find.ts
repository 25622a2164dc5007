import { posix } from "node:path";
import { runGit, tryGit } from "../../core/git";
import type { Machine } from "../../core/machine";
import { findProgram } from "../../core/process";
import { unique } from "../../core/values";
import { folderOf, kindOf } from "../../instruments/files";
import { inFolder, isManifest, type Project, projectAt, suiteCommand } from "../../instruments/test-command";
import { buildCommands, managerOf, scriptsOf, stepsOf } from "../../instruments/test-command/scripts";
import { parentsOf } from "../../patch/content";
import type { CheckOutcome } from "../../store/proof";
import type { CheckSettings } from "./settings";

// Which of a project's own checks a patch must pass.

export type Check = Pick<CheckOutcome, "kind" | "command">;

export const isTestCheck = ({ kind }: Check): boolean => kind === "nearest tests" || kind === "suite";

export interface Search {
  root: string;
  files: string[];
  changed: string[];
  settings: CheckSettings;
  machine: Machine;
}

const MAX_PROJECTS = 3;
const OUTPUT_FOLDERS = ["dist", "lib", "build", "out"];

type IsOnPath = (program: string) => boolean;
type Finder = (project: Project, isOnPath: IsOnPath) => string | undefined;

const script =
  (...names: string[]): Finder =>
  (project) => {
    const name = names.find((each) => each in scriptsOf(project));
    return name && `${managerOf(project)} run ${name}`;
  };

/** A tool that the project has settings for, and that is installed for it or on PATH. */
const tool =
  (line: string, isConfigured: (project: Project) => boolean): Finder =>
  (project, isOnPath) => {
    if (!isConfigured(project)) return undefined;
    const [program = ""] = line.split(" ");
    for (const folder of ["node_modules/.bin", ".venv/bin", "venv/bin", "vendor/bin"]) {
      const up = project.above(`${folder}/${program}`);
      if (up !== undefined) return `${up}${folder}/${line}`;
    }
    return isOnPath(program) ? line : undefined;
  };

const hasAny =
  (...names: string[]) =>
  (project: Project): boolean =>
    names.some(project.has);

const hasPythonSettings =
  (name: string, ...files: string[]) =>
  (project: Project): boolean =>
    files.some(project.has) ||
    ["pyproject.toml", "setup.cfg", "tox.ini"].some((file) =>
      new RegExp(`^\\[(tool\\.)?${name}\\b`, "m").test(project.read(file)),
    );

/** Of each kind, a project gets the first that it has. */
const FINDERS: Record<"types" | "lint", Finder[]> = {
  types: [
    script("typecheck", "type-check", "check-types", "check:types", "check:type", "test:types", "lint:types", "tsc"),
    tool("tsc --noEmit", hasAny("tsconfig.json")),
    tool("mypy .", hasPythonSettings("mypy", "mypy.ini", ".mypy.ini")),
    tool("phpstan analyse --no-progress --error-format=raw", hasAny("phpstan.neon", "phpstan.neon.dist")),
  ],
  lint: [
    script("lint:check", "check:lint", "test:lint", "lint"),
    tool("ruff check --no-fix --output-format=concise", hasPythonSettings("ruff", "ruff.toml", ".ruff.toml")),
    tool("flake8", hasPythonSettings("flake8", ".flake8")),
    tool("go vet ./...", hasAny("go.mod")),
    tool("rubocop --format=emacs", hasAny(".rubocop.yml")),
    ({ read }) => (/^lint:/m.test(read("Makefile")) ? "make lint" : undefined),
  ],
};

/** The folders with a manifest that hold the change: the nearest to each file, and then the top. */
function projectFolders({ files, changed }: Search): string[] {
  const folders = new Set(files.filter(isManifest).map(folderOf));
  const nearest = changed.flatMap((path) => parentsOf(path).findLast((folder) => folders.has(folder)) ?? []);
  return [...unique(nearest).slice(0, MAX_PROJECTS - 1), ""];
}

/** The ignored folder of built files that this project's tests or entry points load, if there is one. */
function loadedOutput(root: string, folder: string, project: Project): string | undefined {
  if (!project.has("package.json")) return undefined;
  const isIgnored = (name: string): boolean =>
    ["index.js", `${posix.basename(folder || root)}.js`].some(
      (file) => runGit(root, ["check-ignore", "-q", posix.join(folder, name, file)]).status === 0,
    ) || Boolean(tryGit(root, "ls-files", "-oi", "--exclude-standard", "--", posix.join(folder, name)));
  const tests = ["*test*", "*spec*"].map((glob) => posix.join(folder, glob));
  const isLoaded = (name: string): boolean =>
    new RegExp(`"(main|module|import|require|default|bin)": *"(\\./)?${name}/`).test(project.read("package.json")) ||
    tryGit(root, "grep", "-qE", `["']\\.\\.?/(\\.\\./)*${name}[/"']`, "--", ...tests) !== undefined;
  return OUTPUT_FOLDERS.find((name) => isLoaded(name) && isIgnored(name));
}

export interface FoundChecks {
  checks: Check[];
  /** Built files that tests load, and that no script builds again. */
  stale: string[];
  /** Checks that the project has settings for, and whose tool is missing. */
  uninstalled: Check[];
}

/** These stop at the first program or module that fails, so a test that was red would hide the rest. */
export const pastFailures = (suite: string): string =>
  suite
    .replace(/cargo test$/, "$& --no-fail-fast")
    .replace(/mvnw? test\b/, "$& --fail-at-end")
    .replace(/gradlew? test$/, "$& --continue");

/** The build, type check, lint and whole suite, in the order in which they run. */
export function findChecks(search: Search): FoundChecks {
  const { root, files, changed, settings, machine } = search;
  const projects = projectFolders(search).map((folder) => ({ folder, project: projectAt(root, folder, "", "") }));
  const samples = changed.filter((path) => kindOf(path) === "code");
  const stale: string[] = [];
  const builds = projects.flatMap(({ folder, project }) => {
    const output = loadedOutput(root, folder, project);
    const commands = output ? buildCommands(project) : [];
    if (output && commands.length === 0) stale.push(posix.join(folder, output));
    return commands.length > 0 ? inFolder(folder, commands.join(" && ")) : [];
  });
  const isInstalled: IsOnPath = (program) => findProgram(program, machine) !== null;
  const nearestOf = (finders: Finder[], isOnPath = isInstalled): string[] =>
    projects
      .flatMap(({ folder, project }) =>
        finders.flatMap((find) => find(project, isOnPath) ?? []).map((line) => inFolder(folder, line)),
      )
      .slice(0, 1);
  const suites = projects.flatMap(({ folder }) => {
    const commands = [...samples, ""].map((sample) => suiteCommand(root, files, folder, sample));
    const found = commands.find(Boolean);
    return found ? pastFailures(found) : [];
  });
  const chosen = (kind: Check["kind"], set: string | false | undefined, found: string[]): Check[] => {
    if (set === false) return [];
    return unique(set ? [set] : found).map((command) => ({ kind, command }));
  };
  const uninstalled = (["types", "lint"] as const)
    .filter((kind) => settings[kind] === undefined && nearestOf(FINDERS[kind]).length === 0)
    .flatMap((kind) => nearestOf(FINDERS[kind], () => true).map((command) => ({ kind, command })));
  return {
    uninstalled,
    checks: [
      ...chosen("build", settings.build, builds.slice(0, 1)),
      ...chosen("types", settings.types, nearestOf(FINDERS.types)),
      ...chosen("lint", settings.lint, nearestOf(FINDERS.lint)),
      ...chosen("suite", settings.tests, suites),
    ],
    stale: settings.build ? [] : stale,
  };
}

const UNWANTED = [
  /(^| )--(fix|write|watch(All)?|update-?[sS]napshots?)( |=true|$)/,
  /\b(nodemon|playwright|cypress|wdio|nightwatch|testcafe)\b/,
  /(^|[ :])(e2e|watch|deploy|publish)($|[ :])/,
];

/** The two halves of what `inFolder` wrote. */
export function startFolderOf(command: string): { folder: string; rest: string } {
  const [start = "", folder = ""] = /^cd '?([^']+?)'? && /.exec(command) ?? [];
  return { folder, rest: command.slice(start.length) };
}

/** A command, and the lines of the package scripts or the recipe behind it. */
export function linesBehind(root: string, command: string): string[] {
  const { folder } = startFolderOf(command);
  const project = projectAt(root, folder, "", "");
  const names = [...command.matchAll(/\b(?:npm|pnpm|yarn|bun) (?:run )?([\w:-]+)/g)].flatMap(([, name = ""]) => [
    `pre${name}`,
    name,
    `post${name}`,
  ]);
  const steps = names.flatMap((name) => stepsOf(scriptsOf(project), name)).map(({ line }) => line);
  const target = /\bmake (\w+)/.exec(command)?.[1];
  const recipe = target && new RegExp(`^${target}:.*\\n((?:\\t.*\\n?)*)`, "m").exec(project.read("Makefile"))?.[1];
  const recipeLines = (recipe ?? "")
    .split("\n")
    .map((line) => line.replace(/^\t[@-]*/, "").replace(/\$\((\w+)\)/g, "$1"));
  return [command, ...[...steps, ...recipeLines].filter(Boolean).map((line) => inFolder(folder, line))];
}

/** Whether a line fixes, watches, deploys or runs end to end. */
export const isUnwanted = (line: string): boolean => UNWANTED.some((pattern) => pattern.test(line));
