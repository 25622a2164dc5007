import { UserError } from "../../core/errors";
import { commitOf, git, shortCommit } from "../../core/git";
import { firstFew, unique } from "../../core/values";
import { pathsIn } from "../content";
import {
  branchOf,
  carryToIndex,
  changingHistory,
  type Landing,
  landingsIn,
  restoreBranch,
  restoreFiles,
  saveLandings,
} from "./landing";

export interface Undone {
  proof: string;
  commit: string;
  /** The branch that is checked out afterwards. */
  branch: string | null;
  files: string[];
  /** Files in which a later edit was kept in place of what was there before. */
  kept: string[];
}

/** False when the commit and its branch are gone already, so that the files are no longer ours to change. */
function isStillThere(checkout: string, { branch, parent }: Landing, commit: string): boolean {
  const short = shortCommit(commit);
  const holders = git(
    checkout,
    "for-each-ref",
    "--format=%(refname)",
    "--contains",
    commit,
    "refs/heads",
    "refs/remotes",
    "refs/tags",
  )
    .split("\n")
    .filter(Boolean);
  const pushed = holders.filter((ref) => ref.startsWith("refs/remotes/"));
  const revert = `Run \`git revert ${short}\` instead.`;
  if (pushed.length > 0)
    throw new UserError(
      `${short} has been pushed (${firstFew(
        pushed.map((ref) => ref.replace("refs/remotes/", "")),
        3,
      )}). ${revert}`,
    );
  const tip = commitOf(checkout, `refs/heads/${branch}`);
  if (holders.length === 0 && commitOf(checkout, "HEAD") === parent && (tip ?? parent) === parent) return false;
  if (holders.length === 0)
    throw new UserError(
      `${short} is on no branch any more, as after an amend or a rebase. Use \`git revert\` on what took its place.`,
    );
  if (tip !== commit || holders.length > 1) throw new UserError(`${short} has been built on. ${revert}`);
  if (branchOf(checkout) !== branch)
    throw new UserError(`${short} is on ${branch}. Run \`git switch ${branch}\` first.`);
  return true;
}

/** Takes the last landing back. Each step can be repeated, so a second run finishes what a kill cut short. */
export function undoLanding(checkout: string, isDryRun: boolean): Promise<Undone> | Undone {
  const work = (): Undone => {
    const landings = landingsIn(checkout);
    const last = landings.findLast(({ isUndone }) => !isUndone);
    if (!last?.commit || last.files.length === 0)
      throw new UserError("There is no landing to take back in this checkout.");
    const { proof, commit, parent, from } = last;
    const isThere = isStillThere(checkout, last, commit);
    const result = { proof, commit, branch: from ?? null, files: isThere ? pathsIn(last.files) : [], kept: [] };
    if (isDryRun) return result;
    const kept = isThere ? unique([...restoreFiles(checkout, last), ...carryToIndex(checkout, commit, parent)]) : [];
    if (isThere) restoreBranch(checkout, last);
    saveLandings(
      checkout,
      landings.map((each) => (each === last ? { ...each, isUndone: true } : each)),
    );
    return { ...result, kept, branch: branchOf(checkout) ?? null };
  };
  return isDryRun ? work() : changingHistory(checkout, "away-team undo", work);
}
