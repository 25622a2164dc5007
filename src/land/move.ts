import { devNull } from "node:os";
import { join } from "node:path";
import { UserError } from "../core/errors";
import { branchOf, commitOf, isAncestor, runGit } from "../core/git";
import { withLock } from "../core/lock";
import { unique } from "../core/values";
import { changesOnly, isSame, type Patch, readContent, reversed, sideOf, writeContents } from "../patch/content";
import { rebasePatch } from "../patch/merge";
import { type Landing, landingsFolder, landingsIn, saveLandings } from "../store/landings";
import { requireWritableHistory } from "./obstacles";
import { carryToIndex, gitWithIndex, heldByHead } from "./staging";

// Landing and undoing are one move, in opposite directions: the files, then the index, then the branch by compare-and-swap.
// Only that last step decides. If the user has committed meanwhile, or we were killed before it, the rest is taken back.

const NO_HOOKS = ["-c", `core.hooksPath=${devNull}`];

interface Move {
  files: Patch;
  /** Both are unset where there is no commit. */
  from: string | undefined;
  to: string | undefined;
}

function moveOf({ state, files, parent, commit }: Landing): Move {
  const start = commit && parent;
  return state === "undoing" ? { files: reversed(files), from: commit, to: start } : { files, from: start, to: commit };
}

/** Merges a change into the working files. Returns those in which the user's edits were kept in its place. */
function carryToFiles(checkout: string, change: Patch): string[] {
  for (;;) {
    const { patch, overlappingFiles } = rebasePatch(change, (path) => readContent(checkout, path));
    // Merging takes a moment, in which the user may have saved a file.
    if (!patch.every(({ path, before }) => isSame(readContent(checkout, path), before))) continue;
    writeContents(checkout, sideOf(changesOnly(patch), "after"));
    return overlappingFiles;
  }
}

/** Takes a move out of the files and the index, except where a commit of the user's has taken it in. */
function takeBack(checkout: string, { files, from, to }: Move): void {
  const committed = from && to ? heldByHead(checkout, from, to) : [];
  carryToFiles(checkout, reversed(files.filter(({ path }) => !committed.includes(path))));
  if (from && to) carryToIndex(checkout, to, from, committed);
}

const refOf = ({ branch }: Landing): string => `refs/heads/${branch}`;

/** Leaves and removes the branch that was made for a landing, if nothing is on it. No file changes. */
function dropEmptyBranch(checkout: string, landing: Landing): void {
  const { from, branch, parent } = landing;
  const tip = commitOf(checkout, refOf(landing));
  if (from === branch || !tip) return;
  if (branchOf(checkout) === branch) {
    const isLevel = tip === (from ? commitOf(checkout, `refs/heads/${from}`) : parent);
    // Git refuses if another worktree has that branch.
    if (isLevel) runGit(checkout, [...NO_HOOKS, "checkout", "--quiet", ...(from ? [from, "--"] : ["--detach"])]);
  }
  if (branchOf(checkout) !== branch) runGit(checkout, ["update-ref", "-d", refOf(landing), parent]);
}

function hasBranchMoved(checkout: string, landing: Landing): boolean {
  const { commit, state } = landing;
  const isOnBranch = commit !== undefined && isAncestor(checkout, commit, refOf(landing));
  return commit !== undefined && isOnBranch === (state === "landing");
}

/** Brings a move that has begun to an end, by what its branch says. Returns the landing as it is then, unless it is no more. */
function settle(checkout: string, landing: Landing, hasMoved: boolean): Landing | undefined {
  const { state, place, branch, commit, parent } = landing;
  const isCheckedOut = place === "working files" || branchOf(checkout) === branch;
  // A first release's unfinished landing does not name its commit, so it is left alone once HEAD has moved.
  const isKnown = commit !== undefined || place === "working files" || commitOf(checkout, "HEAD") === parent;
  if (place !== "branch" && isKnown && !(hasMoved && isCheckedOut)) takeBack(checkout, moveOf(landing));
  const isLanded = hasMoved === (state === "landing");
  if (!isLanded && place !== "working files") dropEmptyBranch(checkout, landing);
  if (isLanded) return { ...landing, state: "landed" };
  return state === "undoing" ? { ...landing, state: "undone" } : undefined;
}

function replaceLanding(checkout: string, at: number, landing: Landing | undefined): void {
  saveLandings(checkout, landingsIn(checkout).toSpliced(at, 1, ...(landing ? [landing] : [])));
}

const isUnderWay = ({ state }: Landing): boolean => state === "landing" || state === "undoing";

function swapBranch(checkout: string, landing: Landing, { from, to }: Move): boolean {
  if (!from || !to) return true;
  const isNew = landing.place === "branch" && landing.state === "landing";
  const reason = `away-team: ${landing.state === "landing" ? "land" : "undo"}`;
  const { status, stderr } = runGit(checkout, ["update-ref", "-m", reason, refOf(landing), to, isNew ? "" : from]);
  const isOvertaken = commitOf(checkout, refOf(landing)) !== (isNew ? undefined : from);
  if (status !== 0 && !isOvertaken) throw new UserError(`git update-ref: ${stderr}`);
  return status === 0;
}

export interface Moved {
  /** False if the user committed or switched branches first. All is then as it was. */
  hasMoved: boolean;
  /** Files in which an edit of the user's was kept in place of the change. */
  kept: string[];
}

/** Carries out a landing whose state is `landing` or `undoing`. `at` is its place among the records. */
export function carryOut(checkout: string, landing: Landing, at: number): Moved {
  const { place, state, from, branch, parent } = landing;
  const move = moveOf(landing);
  const isInPlace = (): boolean => branchOf(checkout) === from && commitOf(checkout, "HEAD") === parent;
  if (place === "checkout" && state === "landing" && !isInPlace()) return { hasMoved: false, kept: [] };
  replaceLanding(checkout, at, landing);
  let hasMoved = false;
  try {
    if (place === "checkout" && state === "landing" && branch !== from)
      gitWithIndex(checkout, [...NO_HOOKS, "checkout", "--quiet", "--no-track", "-b", branch]);
    const inFiles = place === "branch" ? [] : carryToFiles(checkout, move.files);
    const inIndex = place === "checkout" && move.from && move.to ? carryToIndex(checkout, move.from, move.to) : [];
    hasMoved = swapBranch(checkout, landing, move);
    return { hasMoved, kept: unique([...inFiles, ...inIndex]) };
  } finally {
    replaceLanding(checkout, landingsIn(checkout).findIndex(isUnderWay), settle(checkout, landing, hasMoved));
  }
}

/** What a killed command had begun, and whether its branch had moved. */
export interface Recovered {
  landing: Landing;
  hasMoved: boolean;
}

function recover(checkout: string): Recovered | undefined {
  const landings = landingsIn(checkout);
  const at = landings.findIndex(isUnderWay);
  const landing = landings[at];
  if (!landing) return undefined;
  const hasMoved = hasBranchMoved(checkout, landing);
  replaceLanding(checkout, at, settle(checkout, landing, hasMoved));
  return { landing, hasMoved };
}

const LOCK_WAIT_MS = 30 * 60_000;

/** Runs a change to the landings, one process at a time, once what a killed one left is put right. */
export function changingHistory<T>(
  checkout: string,
  retry: string,
  work: (recovered: Recovered | undefined) => T | Promise<T>,
): Promise<T> {
  requireWritableHistory(checkout, retry);
  return withLock(join(landingsFolder(checkout), "lock"), () => work(recover(checkout)), LOCK_WAIT_MS);
}
