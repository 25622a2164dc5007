import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { hasCode, UserError } from "../core/errors";
import { commitOf, git, runGit, splitNul } from "../core/git";
import { commonFolderOf, gitFolderOf } from "../core/repository";
import { saveRecord } from "../core/write";
import { submoduleOf } from "../patch/baseline";
import { type Patch, parentsOf, pathsIn, readContent, statIn } from "../patch/content";
import { rebasePatch, refuseOverlaps } from "../patch/merge";
import { landingsFolder } from "../store/landings";

// What stops a landing. Each is found before anything is changed.

/** What git keeps in its folder, or as a ref, while an operation is under way. */
const UNDER_WAY = {
  MERGE_HEAD: "merge",
  SQUASH_MSG: "squash merge",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
  BISECT_LOG: "bisect",
};

export function operationUnderWay(checkout: string): string | undefined {
  const isThere = (name: string): boolean =>
    existsSync(join(gitFolderOf(checkout), name)) || (name.endsWith("_HEAD") && commitOf(checkout, name) !== undefined);
  const [, operation] = Object.entries(UNDER_WAY).find(([name]) => isThere(name)) ?? [];
  if (operation) return `A ${operation} is under way. Finish it first.`;
  return git(checkout, "ls-files", "--unmerged") ? "Some files have conflicts. Resolve them first." : undefined;
}

export function missingIdentity(checkout: string): string | undefined {
  const isKnown = ["GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"].every(
    (name) => runGit(checkout, ["var", name]).status === 0,
  );
  return isKnown ? undefined : "Git does not know who you are. Set `git config user.name` and `git config user.email`.";
}

/** What would stop any patch from landing in this checkout. */
export function obstacleToLanding(checkout: string): string | undefined {
  if (!commitOf(checkout, "HEAD")) return "This repository has no commit yet.";
  return operationUnderWay(checkout) ?? missingIdentity(checkout);
}

/** `retry` is what the user can run where git's folder is closed to us, as in a host's sandbox. */
export function requireWritableHistory(checkout: string, retry: string): void {
  try {
    for (const folder of [landingsFolder(checkout), join(commonFolderOf(checkout), "away-team")]) {
      saveRecord(join(folder, "trial"), "");
      rmSync(join(folder, "trial"), { force: true });
    }
  } catch (error) {
    if (!hasCode(error, "EROFS EACCES EPERM ENOENT")) throw error;
    throw new UserError(`Git's folder cannot be written from here, so nothing was changed. The user can run: ${retry}`);
  }
}

export function requireOutsideSubmodules(checkout: string, patch: Patch): void {
  const nested = pathsIn(patch).find((path) => submoduleOf(checkout, path));
  if (nested)
    throw new UserError(`${nested} lies in a submodule, which needs a commit of its own. Nothing was changed.`);
}

/** The files that a patch would write where a folder or a file of the user's stands. */
export function blockedPaths(checkout: string, patch: Patch): string[] {
  const removed = new Set(pathsIn(patch.filter(({ after }) => !after)));
  const isBlocked = (path: string): boolean => {
    if (parentsOf(path).some((folder) => statIn(checkout, folder)?.isDirectory() === false && !removed.has(folder)))
      return true;
    if (!statIn(checkout, path)?.isDirectory()) return false;
    const inside = splitNul(git(checkout, "--literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--", path));
    return inside.some((inner) => !removed.has(inner));
  };
  return pathsIn(patch.filter(({ after }) => after)).filter(isBlocked);
}

/** The working files as they are, and as they would be with the patch. An overlap with the user's work is an error. */
export function planFiles(checkout: string, patch: Patch): Patch {
  const rebased = rebasePatch(patch, (path) => readContent(checkout, path));
  refuseOverlaps([...rebased.overlaps, ...blockedPaths(checkout, rebased.patch)]);
  return rebased.patch;
}
