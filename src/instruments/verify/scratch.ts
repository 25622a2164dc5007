import { constants, copyFileSync, existsSync, lstatSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { git, splitNul } from "../../core/git";
import { isInside, listFolder, realPath } from "../../core/read";
import { listFiles } from "../files";

/** Build output and caches hold the fixed code, and a test run writes to them. The copy makes its own. */
const REBUILT =
  /(^|\/)(target|build|dist|out|obj|bin|coverage|tmp|__pycache__|\.(gradle|next|turbo|cache|vite(-temp)?|\w+_cache))$|\.(pyc|o|class|log|tsbuildinfo)$/;

/** Copies a file or a link. A folder is linked, since it is a submodule or a dependency. */
export function carry(root: string, copy: string, path: string): void {
  const [from, to] = [join(root, path), join(copy, path)];
  const stat = lstatSync(from, { throwIfNoEntry: false });
  rmSync(to, { recursive: true, force: true });
  if (!stat) return;
  mkdirSync(dirname(to), { recursive: true });
  if (stat.isSymbolicLink()) symlinkSync(readlinkSync(from), to);
  else if (stat.isDirectory()) symlinkSync(from, to, "junction");
  else if (stat.isFile()) copyFileSync(from, to, constants.COPYFILE_FICLONE);
}

/** Links each package on its own, so that a workspace's packages resolve to the copy and not to the fixed original. */
function linkPackages(root: string, copy: string, folder: string): void {
  mkdirSync(join(copy, folder), { recursive: true });
  for (const name of listFolder(join(root, folder))) {
    const path = `${folder}/${name}`;
    const real = realPath(join(root, path));
    const isWorkspace = isInside(root, real) && !relative(root, real).includes("node_modules");
    if (name.startsWith("@")) linkPackages(root, copy, path);
    else if (isWorkspace) symlinkSync(join(copy, relative(root, real)), join(copy, path), "junction");
    else if (!name.startsWith(".") || !REBUILT.test(name)) carry(root, copy, path);
  }
}

/** Makes `copy` a clone of the work tree as it is now, with its ignored dependencies in reach. */
export function copyWorkTree(root: string, copy: string): void {
  git(root, "clone", "--quiet", "--shared", "--no-checkout", root, copy);
  git(copy, "read-tree", "HEAD");
  for (const path of listFiles(root)) carry(root, copy, path.replace(/\/$/, ""));
  const ignored = splitNul(
    git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"),
  ).map((path) => path.replace(/\/$/, ""));
  // git also lists a folder that holds nothing but ignored things, and then those things.
  const leaves = ignored.filter((path, at) => !ignored[at + 1]?.startsWith(`${path}/`));
  for (const path of leaves.filter((each) => !REBUILT.test(each) && !existsSync(join(copy, each)))) {
    if (path.endsWith("node_modules")) linkPackages(root, copy, path);
    else carry(root, copy, path);
  }
}
