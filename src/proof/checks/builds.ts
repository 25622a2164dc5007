import { posix } from "node:path";
import { runGit, tryGit } from "../../core/git";
import type { Project } from "../../runners/project";

const OUTPUT_FOLDERS = ["dist", "lib", "build", "out"];
const CODE = ["*.js", "*.[cm]js", "*.jsx", "*.ts", "*.[cm]ts", "*.tsx", "*.vue", "*.svelte"];

/** The ignored folder of built files that this project's tests or entry points load, if there is one. */
export function loadedOutput(root: string, project: Project): string | undefined {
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
