import { UserError } from "../core/errors";
import { branchOf, commitOf, git, PUBLIC_REFS, shortCommit } from "../core/git";
import type { Machine } from "../core/machine";
import { firstFew, words } from "../core/values";
import { pathsIn, reversed } from "../patch/content";
import { reopenWork, workScratches } from "../scratch/work";
import { type Landing, landingsIn, saveLandings } from "../store/landings";
import { carryOut, changingHistory, type Recovered } from "./move";
import { blockedPaths, operationUnderWay } from "./obstacles";

export interface Undone {
  proof: string;
  /** Null for a patch that was only put in the working files. */
  commit: string | null;
  /** The branch that is checked out afterwards. */
  branch: string | null;
  files: string[];
  /** Files in which a later edit was kept in place of what was there before. */
  kept: string[];
}

/** False when the commit and its branch are gone already, so that the files are no longer ours to change. */
function isStillThere(checkout: string, { branch, parent }: Landing, commit: string): boolean {
  const short = shortCommit(commit);
  const holders = words(git(checkout, "for-each-ref", "--format=%(refname)", "--contains", commit, ...PUBLIC_REFS));
  const pushed = holders.flatMap((ref) => /^refs\/remotes\/(.*)/.exec(ref)?.[1] ?? []);
  const revert = `Run \`git revert ${short}\` instead.`;
  if (pushed.length > 0) throw new UserError(`${short} has been pushed (${firstFew(pushed, 3)}). ${revert}`);
  const tip = commitOf(checkout, `refs/heads/${branch}`);
  if (holders.length === 0 && (tip ?? parent) === parent) return false;
  if (holders.length === 0)
    throw new UserError(
      `${short} is on no branch any more, as after an amend or a rebase. Use \`git revert\` on what took its place.`,
    );
  if (tip !== commit || holders.length > 1) throw new UserError(`${short} has been built on. ${revert}`);
  return true;
}

/** What there is to change now. The user may have left the branch since, or checked it out. */
function placeNow(checkout: string, { place, branch }: Landing): Landing["place"] {
  if (place === "working files") return place;
  if (branchOf(checkout) === branch) return "checkout";
  const worktree = git(checkout, "for-each-ref", "--format=%(worktreepath)", `refs/heads/${branch}`).trim();
  if (worktree) throw new UserError(`${branch} is checked out in ${worktree}. Switch to another branch there first.`);
  return "branch";
}

const resultOf = (checkout: string, { proof, commit, files }: Landing, kept: string[] = []): Undone => ({
  proof,
  commit: commit ?? null,
  branch: branchOf(checkout) ?? null,
  files: pathsIn(files),
  kept,
});

function undoLast(checkout: string, isDryRun: boolean): Undone {
  const landings = landingsIn(checkout);
  const at = landings.findLastIndex(({ state, by }) => state === "landed" && by === "user");
  const last = landings[at];
  if (!last || last.isOld) throw new UserError("There is no landing to take back in this checkout.");
  if (last.commit && !isStillThere(checkout, last, last.commit)) {
    if (!isDryRun) saveLandings(checkout, landings.with(at, { ...last, state: "undone" }));
    return resultOf(checkout, { ...last, files: [] });
  }
  const place = placeNow(checkout, last);
  const obstacle = place === "checkout" && operationUnderWay(checkout);
  if (obstacle) throw new UserError(`${obstacle} Nothing was changed.`);
  const [blocked] = place === "branch" ? [] : blockedPaths(checkout, reversed(last.files));
  if (blocked) throw new UserError(`Files of yours stand where ${blocked} was. Move them first. Nothing was changed.`);
  if (isDryRun) return { ...resultOf(checkout, last), branch: last.from ?? null };
  const { hasMoved, kept } = carryOut(checkout, { ...last, place, state: "undoing" }, at);
  if (!hasMoved)
    throw new UserError(`${last.branch} got a new commit meanwhile, so nothing was taken back. Use \`git revert\`.`);
  return resultOf(checkout, last, kept);
}

/** Takes the last landing back. */
export async function undoLanding(checkout: string, machine: Machine, isDryRun: boolean): Promise<Undone> {
  if (isDryRun) return undoLast(checkout, true);
  const undone = await changingHistory(checkout, "away-team undo", (recovered?: Recovered) => {
    // A killed landing that has just been taken back, or a killed undo that has just been finished, was the last one.
    const isDone = recovered?.landing.by === "user" && recovered.hasMoved === (recovered.landing.state === "undoing");
    return isDone ? resultOf(checkout, recovered.landing) : undoLast(checkout, false);
  });
  for (const scratch of workScratches(machine, checkout)) reopenWork(scratch, undone.proof);
  return undone;
}
