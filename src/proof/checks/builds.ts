import { posix } from "node:path";
import { runGit, tryGit } from "../../core/git";
import type { Project } from "../../runners/project";

const OUTPUT_FOLDERS = ["dist", "lib", "build", "out"];

/** The ignored folder of built files that this project's tests or entry points load, if there is one. */
export function loadedOutput(root: string, project: Project): string | undefined {
  const { folder } = project;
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
