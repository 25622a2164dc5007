import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UserError } from "./errors";
import { findRepository, listFolder, readText, realPath } from "./read";

// Where a checkout keeps its git data, found without starting git.

export function gitFolderOf(checkout: string): string {
  const marker = join(checkout, ".git");
  if (!statSync(marker, { throwIfNoEntry: false })?.isFile()) return marker;
  return resolve(checkout, /^gitdir: *(.*?)\s*$/m.exec(readText(marker) ?? "")?.[1] ?? ".git");
}

export const isLinkedWorktree = (checkout: string): boolean => existsSync(join(gitFolderOf(checkout), "commondir"));

/** The git folder that all of a repository's worktrees share. */
export function commonFolderOf(checkout: string): string {
  const folder = gitFolderOf(checkout);
  return realPath(resolve(folder, readText(join(folder, "commondir"))?.trim() ?? ""));
}

/** One path for all checkouts of a repository: its main checkout, or its git folder if it has none. */
export function repositoryOf(checkout: string): string {
  if (!isLinkedWorktree(checkout)) return checkout;
  const common = commonFolderOf(checkout);
  return basename(common) === ".git" ? dirname(common) : common;
}

/** Every checkout of this one's repository. */
export function checkoutsOf(checkout: string): string[] {
  const folder = join(commonFolderOf(checkout), "worktrees");
  const linked = listFolder(folder).flatMap((name) => {
    const marker = readText(join(folder, name, "gitdir"))?.trim();
    return marker ? dirname(resolve(folder, name, marker)) : [];
  });
  return [repositoryOf(checkout), ...linked];
}

/** The usual names, and the branch that any remote calls its own default. */
export function isDefaultBranch(checkout: string, branch: string): boolean {
  if (/^(main|master|trunk)$/.test(branch)) return true;
  const remotes = join(commonFolderOf(checkout), "refs", "remotes");
  const defaults = listFolder(remotes).flatMap(
    (name) => /^ref: refs\/remotes\/[^/]+\/(.+)/.exec(readText(join(remotes, name, "HEAD")) ?? "")?.[1] ?? [],
  );
  return defaults.length > 0 ? defaults.includes(branch) : /^develop(ment)?$/.test(branch);
}

export function requireCheckout(folder: string): string {
  const checkout = findRepository(folder);
  if (!checkout) throw new UserError("Run this in a git repository.");
  return checkout;
}
