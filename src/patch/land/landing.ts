import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { codeOf, UserError } from "../../core/errors";
import { commitOf, git, splitNul, tryGit } from "../../core/git";
import { withLock } from "../../core/lock";
import { readRecord } from "../../core/read";
import { commonFolderOf, gitFolderOf } from "../../core/repository";
import { saveRecord } from "../../core/write";
import { type Patch, parentsOf, readContent, statIn, writeContents } from "../content";
import { type Contents, merge, stage, storedIn } from "./merge";

// A landing is recorded before anything is changed, so the next command can finish or take back what a kill cut short.
// The records lie in the git folder: whoever can commit can write there, also in a host's sandbox.

const KEPT = 20;

export interface Landing {
  version: 1;
  proof: string;
  parent: string;
  /** The branch that was checked out, if one was, and the one that gets the commit. */
  from: string | undefined;
  branch: string;
  /** The files as they were, the user's edits included, and as the landing left them. */
  files: Patch;
  /** Unset until it has finished. */
  commit?: string | undefined;
  isUndone?: boolean;
}

export const folderOf = (checkout: string): string => join(gitFolderOf(checkout), "away-team");
const fileOf = (checkout: string): string => join(folderOf(checkout), "landings.json");

/** The oldest first. */
export const landingsIn = (checkout: string): Landing[] =>
  readRecord<{ landings: Landing[] }>(fileOf(checkout))?.landings ?? [];

export const saveLandings = (checkout: string, landings: Landing[]): void =>
  saveRecord(fileOf(checkout), {
    landings: landings
      .slice(-KEPT * 10)
      .map((each, at, all) => (at < all.length - KEPT ? { ...each, files: [] } : each)),
  });

export const branchOf = (checkout: string): string | undefined =>
  tryGit(checkout, "symbolic-ref", "--quiet", "HEAD")?.trim().replace("refs/heads/", "");

/** Makes the change between two commits in the index. Returns the paths at which the user's staged work was kept in its place. */
export function carryToIndex(checkout: string, from: string, to: string): string[] {
  const paths = git(checkout, "diff-tree", "-r", "-z", "--name-only", from, to).split("\0").filter(Boolean);
  const [base, theirs, ours] = [from, to, undefined].map((commit) => storedIn(checkout, paths, commit));
  const merged = paths.map((path) => ({
    path,
    ...merge(checkout, base?.get(path) ?? null, ours?.get(path) ?? null, theirs?.get(path) ?? null),
  }));
  stage(checkout, new Map(merged.map(({ path, content }) => [path, content])), from);
  return merged.filter(({ overlap }) => overlap !== undefined).map(({ path }) => path);
}

/** A folder or a link of the user's that stands where the patch has a file or a folder. */
export function isInTheWay(checkout: string, path: string, patch: Patch): boolean {
  const isRemoved = (other: string): boolean => patch.some((change) => change.path === other && !change.after);
  if (parentsOf(path).some((folder) => statIn(checkout, folder)?.isDirectory() === false && !isRemoved(folder)))
    return true;
  if (!statIn(checkout, path)?.isDirectory()) return false;
  return splitNul(git(checkout, "--literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--", path)).some(
    (inner) => !isRemoved(inner),
  );
}

/** Takes a landing out of the files. Returns those in which the user's later edits were kept in its place. */
export function restoreFiles(checkout: string, { files }: Landing): string[] {
  const merged = files.map(({ path, before, after }) => ({
    path,
    ...merge(checkout, after, readContent(checkout, path), before),
  }));
  const reversal = merged.map(({ path, content }) => ({ path, before: null, after: content }));
  const blocked = reversal.find(({ path, after }) => after && isInTheWay(checkout, path, reversal));
  if (blocked)
    throw new UserError(`Files of yours stand where ${blocked.path} was. Move them first. Nothing was changed.`);
  writeContents(checkout, new Map(merged.map(({ path, content }) => [path, content])) satisfies Contents);
  return merged.filter(({ overlap }) => overlap !== undefined).map(({ path }) => path);
}

/** Leaves the landing's commit, and the branch that was made for it. The files and the index are not touched. */
export function restoreBranch(checkout: string, { parent, from, branch }: Landing): void {
  const isOnIt = branchOf(checkout) === branch;
  const goesBack = from !== branch && (!from || commitOf(checkout, `refs/heads/${from}`) === parent);
  if (isOnIt && !goesBack) git(checkout, "update-ref", "-m", "away-team: undo", "HEAD", parent);
  if (isOnIt && goesBack)
    git(
      checkout,
      ...(from
        ? ["symbolic-ref", "-m", "away-team: undo", "HEAD", `refs/heads/${from}`]
        : ["update-ref", "--no-deref", "HEAD", parent]),
    );
  if (goesBack) git(checkout, "update-ref", "-d", `refs/heads/${branch}`);
}

/** Finishes a landing that was cut short after its commit, and takes back one that was cut short before. */
function recover(checkout: string): Landing | undefined {
  const landings = landingsIn(checkout);
  const last = landings.at(-1);
  if (!last || last.commit) return undefined;
  const tip = commitOf(checkout, `refs/heads/${last.branch}`);
  const [commit] = tip
    ? git(checkout, "rev-list", "--reverse", "--first-parent", `${last.parent}..${tip}`).split("\n")
    : [];
  const isHere = commitOf(checkout, "HEAD") === (commit || last.parent);
  if (commit && isHere) carryToIndex(checkout, last.parent, commit);
  if (!commit && isHere) {
    restoreFiles(checkout, last);
    restoreBranch(checkout, last);
  }
  const finished = commit ? { ...last, commit } : undefined;
  saveLandings(checkout, [...landings.slice(0, -1), ...(finished ? [finished] : [])]);
  return finished;
}

const UNDER_WAY = {
  MERGE_HEAD: "merge",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
};

/** Runs a change to the landings, one process at a time. `retry` is what to run where git's folder is closed to us. */
export async function changingHistory<T>(
  checkout: string,
  retry: string,
  work: (recovered: Landing | undefined) => T | Promise<T>,
): Promise<T> {
  const [, operation] = Object.entries(UNDER_WAY).find(([name]) => existsSync(join(gitFolderOf(checkout), name))) ?? [];
  if (operation) throw new UserError(`A ${operation} is under way. Finish it first. Nothing was changed.`);
  try {
    for (const trial of [join(folderOf(checkout), "trial"), join(commonFolderOf(checkout), "away-team", "trial")]) {
      saveRecord(trial, "");
      rmSync(trial, { force: true });
    }
  } catch (error) {
    if (!/^(EROFS|EACCES|EPERM|ENOENT)$/.test(codeOf(error) ?? "")) throw error;
    throw new UserError(`Git's folder cannot be written from here, so nothing was changed. The user can run: ${retry}`);
  }
  if (existsSync(join(gitFolderOf(checkout), "index.lock")))
    throw new UserError("Another git command is running (index.lock). Nothing was changed.");
  return withLock(join(folderOf(checkout), "lock"), () => work(recover(checkout)));
}
