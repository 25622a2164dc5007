import { posix } from "node:path";
import { runGit, tryGit } from "../../core/git";
import type { Command } from "../../runners/command";
import type { Project } from "../../runners/project";
import { buildCommands } from "../../steps/suites";

const OUTPUT_FOLDERS = ["dist", "lib", "build", "out"];
const CODE = ["*.js", "*.[cm]js", "*.jsx", "*.ts", "*.[cm]ts", "*.tsx", "*.vue", "*.svelte"];

/** The ignored folder of built files that this project's tests or entry points load, if there is one. */
function loadedOutput(root: string, project: Project): string | undefined {
  const { folder } = project;
  if (!project.has("package.json")) return undefined;
  const isIgnored = (name: string): boolean =>
    ["index.js", `${posix.basename(folder || root)}.js`].some(
      (file) => runGit(root, ["check-ignore", "-q", posix.join(folder, name, file)]).status === 0,
    ) || Boolean(tryGit(root, "ls-files", "-oi", "--exclude-standard", "--", posix.join(folder, name)));
  const tests = ["*test*", "*spec*"].map((glob) => posix.join(folder, glob));
  const manifest = project.read("package.json");
  const holds = (pattern: string, paths: string[]): boolean =>
    tryGit(root, "grep", "-qE", pattern, "--", ...paths) !== undefined;
  // An entry point is loaded by the package's name or folder, or run as its program.
  const ownName = /"name": *"([\w@/.-]+)"/.exec(manifest)?.[1];
  const isEntered = (): boolean =>
    /"bin":/.test(manifest) ||
    holds(`^[^*/]*(from|import|require)[ (]*["']${ownName}[/"']`, CODE) ||
    holds(`["'](\\.\\./)*\\.\\./?["']`, tests);
  const isLoaded = (name: string): boolean =>
    holds(`["']\\.\\.?/(\\.\\./)*${name}[/"']`, tests) ||
    (new RegExp(`"(main|module|import|require|default|bin)": *"(\\./)?${name}/`).test(manifest) && isEntered());
  return OUTPUT_FOLDERS.find((name) => isLoaded(name) && isIgnored(name));
}

export interface BuiltOutput {
  folder: string;
  /** What makes it again. Empty if nothing is known to. */
  commands: Command[];
}

/** `projects` ends with the top, whose build serves a package that has none of its own. */
export function builtOutputsOf(root: string, projects: Project[]): BuiltOutput[] {
  const fromTop = projects.slice(-1).flatMap(buildCommands);
  return projects.flatMap((project) => {
    const output = loadedOutput(root, project);
    if (!output) return [];
    const own = buildCommands(project);
    return { folder: posix.join(project.folder, output), commands: own.length > 0 ? own : fromTop };
  });
}
