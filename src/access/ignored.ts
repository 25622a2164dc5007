import { existsSync } from "node:fs";
import { posix } from "node:path";
import { splitNul, tryGit } from "../core/git";
import { globMatcher } from "../core/glob";
import { UNKNOWN } from "./effects";
import { holds, nativePath, statOf } from "./zones";

// Git cannot bring back a file that it ignores. A build or an install can bring back most of them.

const DEPENDENCIES = String.raw`node_modules|bower_components|vendor|\.?venv|\.?env/.*|deps|Pods|[^/]*\.egg-info`;
const BUILT = String.raw`dist|\.?build[\w.-]*|_build|cmake-build[\w-]*|out|\.output|target|bin|obj|libs?|esm?|cjs`;
const GENERATED = String.raw`gen|\.?generated|_site|public/(assets|packs|build)`;
const LEFT_BY_RUNS = String.raw`coverage|htmlcov|test-results|[\w-]*-report|logs?|te?mp|[\w.-]*cache[\w.-]*`;
const TOOL_FOLDERS = String.raw`\.(next|nuxt|svelte-kit|astro|angular|turbo|vite|gradle|tox|nox|dart_tool|nyc_output|terraform|eggs|hypothesis|coverage|DS_Store)`;
const ENDINGS = String.raw`o|a|so|d|dll|dylib|exe|class|jar|py[co]|log|map|tsbuildinfo|tmp|orig|rej|out|prof|test|pid|lock|tgz|whl|gem|d\.ts|js`;
const FOLDERS = [DEPENDENCIES, BUILT, GENERATED, LEFT_BY_RUNS, TOOL_FOLDERS].join("|");
const REBUILT = new RegExp(String.raw`(^|/)(${FOLDERS})(/|$)|\.(${ENDINGS})$`);

/** What is surely the user's, for where git cannot be asked. */
const KEEPSAKE = /(^|\/)\.env(\.(?!example|sample|template|dist|test)[\w.]+|rc|\*)?$|\.(db|sqlite3?|pem|tfstate)$/;

/** A file of the user's that git ignores, and that a change at `relative` would destroy. Files made `since` are the agent's. */
export function keepsakeAt(
  root: string,
  relative: string,
  isRemoval: boolean,
  since: number | undefined,
): string | undefined {
  const native = nativePath(root);
  const isWild = /[*?[]/.test(relative);
  if (relative.includes(UNKNOWN) || REBUILT.test(relative)) return undefined;
  if (!existsSync(`${native}/.git`)) return KEEPSAKE.test(relative) ? relative : undefined;
  const stat = statOf(posix.join(root, relative));
  if (!isWild && (!stat || (stat.isDirectory() && !isRemoval))) return undefined;
  const top = isWild ? posix.dirname(relative.replace(/[*?[].*/s, "x")) : relative;
  const isNamed = isWild ? globMatcher([relative, `${relative}/**`]) : (path: string): boolean => holds(relative, path);
  // Git lists a folder that it ignores as a whole.
  const reaches = (path: string): boolean => isNamed(path) || holds(path, top);
  // A shell's `*` leaves hidden files alone.
  const isHidden = (path: string): boolean =>
    isWild && !/(^|\/)\./.test(relative) && /(^|\/)\.[^/]*$/.test(path) && posix.dirname(path) === top;
  const flags = ["-zoi", "--exclude-standard", ...(isWild || stat?.isDirectory() ? ["--directory"] : [])];
  const listed = splitNul(tryGit(native, "--literal-pathspecs", "ls-files", ...flags, "--", top));
  const isUsers = (path: string): boolean => (statOf(posix.join(root, path))?.birthtimeMs ?? 0) < (since ?? Infinity);
  return listed
    .filter((path, at) => !listed[at + 1]?.startsWith(path) || !path.endsWith("/"))
    .map((path) => path.replace(/\/$/, ""))
    .find((path) => reaches(path) && !isHidden(path) && !REBUILT.test(path) && isUsers(path));
}
