import { posix } from "node:path";
import { folderOf, nameOf } from "../core/files";
import { unique, words } from "../core/values";
import { changedByRunner, TEST_RUNNERS, toolOf } from "../runners";
import type { Command } from "../runners/command";
import { commandAt, lineOf } from "../runners/command";
import type { Files, Project } from "../runners/project";
import { projectAt } from "../runners/project";
import type { Runner } from "../runners/runner";
import { SCRIPT_SOURCES } from "../runners/runner";
import { filesIn, stepsOf } from "./index";
import { makeCall } from "./make";
import { managerOf, scriptCall } from "./package-scripts";

// A project's own command for all of its tests, and that for one of them.

const OTHER_MANIFEST = /^(package\.json|configure\.ac|(GNU)?[Mm]akefile)$/;

export const isManifest = (path: string): boolean =>
  OTHER_MANIFEST.test(nameOf(path)) || TEST_RUNNERS.some(({ manifest }) => manifest?.test(nameOf(path)));

/** The runners whose manifest is in this folder, and that are for a file like `sample`. An empty sample fits all. */
export function runnersFor({ folder, files }: Project, sample: string): Runner[] {
  const names = files.listed.filter((path) => folderOf(path) === folder).map(nameOf);
  return TEST_RUNNERS.filter(
    ({ manifest, sources }) => names.some((name) => manifest?.test(name)) && (!sample || sources?.test(sample)),
  );
}

export const testScriptOf = (project: Project, sample: string): Command | undefined =>
  !sample || SCRIPT_SOURCES.test(sample) ? scriptCall(project, "test", "test:unit") : undefined;

export function makeTestsOf(project: Project): Command[] | undefined {
  const { folder, has } = project;
  if (has("configure.ac") && !has("Makefile"))
    return ["autoreconf -i", "./configure", "make check"].map((line) => commandAt(folder, words(line)));
  const call = makeCall(project, "test", "check", "tests");
  return call && [call];
}

const NEEDLESS_BUILD = /types|dts|man$|docs?$|lint|min|clean|reset/;

/** The commands that build what tests load. Those for types, docs and the like are left out. */
export function buildCommands(project: Project): Command[] {
  const call = scriptCall(project, "build", "compile");
  if (!call) return [];
  const names = unique(stepsOf([call], project.files).map(({ command }) => command.env.npm_lifecycle_event ?? ""));
  if (names.some((name) => name === "" || call.argv.includes(name))) return [call];
  return names.filter((name) => !NEEDLESS_BUILD.test(name)).flatMap((name) => scriptCall(project, name) ?? []);
}

/** The same command for only these files, which are given from the top. */
export function narrowedTo(command: Command, paths: string[], files: Files): Command | undefined {
  const local = paths.map((path) => posix.relative(`/${command.folder}`, `/${path}`));
  return changedByRunner(command, (runner, bare) => runner.narrowed?.(bare, local, projectAt(files, command.folder)));
}

const EXEC: Record<string, string[]> = { npm: ["npx"], pnpm: ["pnpm", "exec"], yarn: ["yarn"], bun: ["bunx"] };

/** One file's tests, as they are typed in a project that has a test script. */
function scriptForFile(call: Command, test: string, project: Project): Command[] {
  const { files, folder, read } = project;
  const steps = stepsOf([call], files).map(({ command }) => command);
  const own = steps.find((step) => toolOf(step)?.runner.kind === "suite");
  const narrowed = own && test ? narrowedTo(own, [test], files) : undefined;
  if (!own || !narrowed) return [call];
  const output = /["'](?:\.\.?\/)+(lib|dist|build|out)\b/.exec(files.read(test))?.[1];
  const build = output && new RegExp(`^/?${output}\\b`, "m").test(read(".gitignore")) ? buildCommands(project) : [];
  const manager = managerOf(project);
  const onlyAdds = steps.length === 1 && Bun.deepEquals(narrowed.argv.slice(0, -1), own.argv);
  if (onlyAdds)
    return [
      ...build,
      commandAt(folder, [...call.argv, ...(manager === "npm" ? ["--"] : []), ...narrowed.argv.slice(-1)]),
    ];
  const argv = toolOf(narrowed)?.argv ?? narrowed.argv;
  return [
    ...build,
    { ...narrowed, argv: /^(node|bun)$/.test(argv[0] ?? "") ? argv : [...(EXEC[manager] ?? ["npx"]), ...argv] },
  ];
}

function commandsAt(project: Project, source: string, test: string): Command[] | undefined {
  const script = testScriptOf(project, source);
  if (script) return scriptForFile(script, test, project);
  const usual = runnersFor(project, source)
    .map((runner) => runner.usual?.(project))
    .find(Boolean);
  const last = usual?.at(-1);
  if (!usual || !last) return makeTestsOf(project);
  const targets = [test, source].filter((path) => toolOf(last)?.runner.sources?.test(path) ?? path);
  const narrowed = targets.map((path) => narrowedTo(last, [path], project.files)).find(Boolean);
  return [...usual.slice(0, -1), narrowed ?? last];
}

/** The line that runs the tests of `source`, from the nearest manifest above it. With no source, the root's first. */
export function testCommand(root: string, listed: string[], source = "", test = ""): string | undefined {
  const files = filesIn(root, listed);
  for (let folder = folderOf(test || source); ; folder = folderOf(folder)) {
    const commands = commandsAt(projectAt(files, folder), source, test);
    if (commands) return lineOf(...commands);
    if (!folder) return undefined;
  }
}
