import type { Landed } from "../../api/events";
import { UserError } from "../../core/errors";
import { branchOf, commitOf, isAncestor, shortCommit } from "../../core/git";
import { firstFew } from "../../core/values";
import { changesOnly, type Patch, pathsIn } from "../content";
import { rebasePatch } from "../merge";
import { needsProvingAgain, proveAgain, runTestAgain } from "../proof/again";
import { ProvingCopy } from "../proof/copy";
import { gateOf } from "../proof/gates";
import type { ProveOptions } from "../proof/prove";
import { isProven, type Proof, type Verdict } from "../proof/record";
import { leansOnUncommitted } from "../proof/text";
import { baselineOf, startWork } from "../scratch/work";
import type { WaitingPatch } from "../waiting";
import { scratchOf, stillHolds } from "../waiting/freshness";
import { addToStory, saveProof } from "../waiting/store";
import { commitInCopy } from "./commit";
import { chooseDestination, type Destination, freeBranch, slugOf } from "./destination";
import { type Landing, landingsIn } from "./landings";
import { commitMessage, subjectOfPatch } from "./message";
import { carryOut, changingHistory } from "./move";
import { missingIdentity, obstacleToLanding, planFiles, refuseOverlaps, requireOutsideSubmodules } from "./obstacles";
import { stagedOverlaps } from "./staging";

/** How often a landing starts over because the user committed first. */
const ATTEMPTS = 3;

export interface LandOptions extends ProveOptions {
  /** The user's own subject. */
  message?: string | undefined;
  isDryRun?: boolean;
  /** Lands on a new branch of this name, at the proof's own commit, and leaves the checkout alone. */
  apart?: string | undefined;
  /** With `apart`: the commit to land on in place of the proof's own. */
  onto?: string | undefined;
  /**
   * `none` is for a patch from elsewhere, which is proven again. `confirmed` is for one whose test this process has just run.
   * `run no code` starts no test and no hook.
   */
  trust?: "none" | "confirmed" | "run no code" | undefined;
}

export type { Landed };

/** One try at a landing. */
interface Attempt {
  checkout: string;
  waiting: WaitingPatch;
  destination: Destination;
  options: LandOptions;
  copy: ProvingCopy;
  notes: string[];
}

function destinationOf(checkout: string, waiting: WaitingPatch, { apart, onto, message }: LandOptions): Destination {
  const { proof, story } = waiting;
  const from = branchOf(checkout);
  if (apart) return { parent: onto ?? proof.base, from, branch: freeBranch(checkout, apart), isApart: true };
  const subject = message?.split("\n")[0] ?? subjectOfPatch(waiting);
  if (story.isPinned && !isAncestor(checkout, proof.base, "HEAD"))
    return { parent: proof.base, from, branch: freeBranch(checkout, slugOf(subject)), isApart: true };
  const continues = leansOnUncommitted(proof) || proof.code !== undefined || proof.scratch?.follows !== undefined;
  return chooseDestination(checkout, subject, { conversation: story.conversation, continues });
}

/** Proves all again. It is an error if that fails, or if it raises a gate which the user has not seen. */
async function provenAgain(
  { copy, waiting, destination, options }: Attempt,
  earlier: Proof,
  why: string,
  mayLean: boolean,
): Promise<Proof> {
  const { proof, objection, ...runs } = await proveAgain(copy, earlier, destination.parent, { ...options, mayLean });
  if (objection) {
    const advice =
      destination.isApart && !options.apart
        ? " If it builds on this branch's fix, run `git switch -c NAME` and land it there."
        : "";
    const said = [...(runs.with?.assertion ?? []), `Nothing was changed.${advice}`].join("\n");
    throw new UserError(`${why}, and the patch does not hold: ${objection.reason}.\n${said}`);
  }
  const isUnseen = proof.changedTests.some((name) => !earlier.changedTests.includes(name)) || !gateOf(earlier);
  if (!gateOf(proof) || !isUnseen) return proof;
  saveProof(options.machine, proof);
  addToStory(options.machine, proof, waiting.story);
  throw new UserError(
    `${why}, and now ${gateOf(proof)}. Nothing was changed. If the user agrees to that: away-team land ${proof.id}`,
  );
}

/** The proof that holds for the destination, and whether its test must still run there. */
async function proofForDestination(attempt: Attempt): Promise<{ proof: Proof; needsTest: boolean }> {
  const { waiting, destination, options, copy, notes } = attempt;
  const { proof } = waiting;
  const { parent, isApart } = destination;
  if (!isProven(proof) || proof.method === "in-place" || options.trust === "run no code") {
    copy.standOn({ commit: parent });
    const { patch, overlaps } = rebasePatch(proof.patch, copy.reader());
    const leans = overlaps.length > 0 && !isProven(proof) && !isApart;
    if (!leans) refuseOverlaps(overlaps);
    const placed = leans
      ? { ranOn: "working files" as const }
      : { ranOn: "commit" as const, patch: changesOnly(patch) };
    return { proof: { ...proof, ...placed }, needsTest: false };
  }
  if (options.trust !== "none" && !needsProvingAgain(proof, parent))
    return { proof, needsTest: options.trust !== "confirmed" };
  const hasMoved = proof.base !== parent;
  const why = `It was proven again, on ${shortCommit(parent)}`;
  if (hasMoved) notes.push(`HEAD has moved since the proof, so it was proven again on ${shortCommit(parent)}.`);
  return { proof: await provenAgain(attempt, proof, why, !isApart), needsTest: false };
}

async function requireTestPasses({ copy, options }: Attempt, proof: Proof): Promise<void> {
  const objection = await runTestAgain(copy, proof, options);
  if (objection)
    throw new UserError(
      [`The patch does not hold: ${objection.reason}.`, ...objection.excerpt, "Nothing was changed."].join("\n"),
    );
}

type Change = Pick<Landing, "place" | "commit" | "files">;

async function intoWorkingFiles(attempt: Attempt, proof: Proof, needsTest: boolean): Promise<Change> {
  planFiles(attempt.checkout, proof.patch);
  if (needsTest) await requireTestPasses(attempt, proof);
  const work = proof.uncommitted.length > 0 ? ` (${firstFew(proof.uncommitted, 5)})` : "";
  attempt.notes.push(`It rests on your uncommitted work${work}, so nothing was committed.`);
  return { place: "working files", commit: undefined, files: planFiles(attempt.checkout, proof.patch) };
}

async function intoCommit(attempt: Attempt, proof: Proof, needsTest: boolean): Promise<Change> {
  const { checkout, waiting, destination, options, copy, notes } = attempt;
  const { parent, isApart } = destination;
  const filesOf = (patch: Patch): Patch => (isApart ? patch : planFiles(checkout, patch));
  filesOf(proof.patch);
  copy.standOn({ commit: parent });
  const { commit, patch, rewritten } = await commitInCopy(copy, {
    patch: proof.patch,
    destination,
    message: commitMessage({ proof: { ...proof, id: waiting.proof.id }, story: waiting.story }, options.message),
    runsHooks: options.trust !== "run no code",
    retry: `away-team land ${waiting.proof.id}${isProven(proof) ? "" : " --unproven"}`,
  });
  const rewrote = `A commit hook rewrote ${firstFew(rewritten, 5)}`;
  const canBeProven = isProven(proof) && proof.method === "copy";
  if (rewritten.length > 0 && canBeProven) await provenAgain(attempt, { ...proof, patch }, rewrote, false);
  else if (needsTest) await requireTestPasses(attempt, proof);
  if (rewritten.length > 0) notes.push(canBeProven ? `${rewrote}, and that was proven again.` : `${rewrote}.`);
  if (!isApart) refuseOverlaps(stagedOverlaps(checkout, parent, commit));
  return { place: isApart ? "branch" : "checkout", commit, files: filesOf(patch) };
}

/** What is done in the scratch from now on is a patch of its own, on top of this one. */
function startFollowUp({ waiting: { proof }, options: { machine } }: Attempt, commit: string | undefined): void {
  const scratch = scratchOf(machine, proof);
  const earlier = scratch && baselineOf(scratch);
  if (scratch && earlier && stillHolds(machine, proof))
    startWork(scratch, { follows: { proof: proof.id, commit, earlier } });
}

export function landedOf({ proof, commit, branch, place, files }: Landing, verdict: Verdict, notes: string[]): Landed {
  const inWorkingFiles = place === "working files";
  return { proof, verdict, commit: commit ?? null, branch, inWorkingFiles, files: pathsIn(files), notes };
}

/** Undefined if the user committed or switched branches meanwhile. */
async function tryLanding(attempt: Attempt): Promise<Landed | undefined> {
  const { checkout, waiting, destination, notes } = attempt;
  const { proof, needsTest } = await proofForDestination(attempt);
  const isLeaning = proof.ranOn === "working files";
  const change = await (isLeaning ? intoWorkingFiles : intoCommit)(attempt, proof, needsTest);
  const { parent, from } = destination;
  const branch = isLeaning ? (from ?? "HEAD") : destination.branch;
  const { conversation } = waiting.story;
  const facts = { proof: waiting.proof.id, conversation, time: new Date().toISOString(), parent, from, branch };
  const landing: Landing = { version: 2, state: "landing", ...facts, ...change };
  const { hasMoved, kept } = carryOut(checkout, landing, landingsIn(checkout).length);
  if (!hasMoved) return undefined;
  startFollowUp(attempt, change.commit);
  if (kept.length > 0)
    notes.push(`You changed the same lines of ${firstFew(kept, 5)} meanwhile, and your version stays there.`);
  if (change.place === "branch" && !attempt.options.apart)
    notes.push(
      `You are on ${from}, which holds other work, so this fix has a branch of its own. Your files are as they were.`,
    );
  return landedOf(landing, proof.verdict, notes);
}

function preview(checkout: string, { proof }: WaitingPatch, destination: Destination): Landed {
  if (!destination.isApart) planFiles(checkout, proof.patch);
  const inWorkingFiles = leansOnUncommitted(proof);
  const notes =
    proof.base === destination.parent ? [] : ["HEAD has moved since the proof, so it would be proven again."];
  const { id, verdict, patch } = proof;
  return { proof: id, verdict, commit: null, branch: destination.branch, inWorkingFiles, files: pathsIn(patch), notes };
}

/** This patch's landing, if what that made is still where a new one would put it. */
function standingLanding(checkout: string, proof: string, onto: string | undefined): Landing | undefined {
  const landing = landingsIn(checkout).findLast((each) => each.proof === proof && each.state === "landed");
  if (!landing?.commit) return landing;
  if (onto && onto !== landing.parent) return isAncestor(checkout, landing.commit, onto) ? landing : undefined;
  const holder = landing.place === "branch" ? `refs/heads/${landing.branch}` : "HEAD";
  return isAncestor(checkout, landing.commit, holder) ? landing : undefined;
}

/** Commits a patch, and nothing else. */
export async function landPatch(checkout: string, waiting: WaitingPatch, options: LandOptions): Promise<Landed> {
  const { proof } = waiting;
  requireOutsideSubmodules(checkout, proof.patch);
  if (options.isDryRun) return preview(checkout, waiting, destinationOf(checkout, waiting, options));
  if (options.apart && !commitOf(checkout, proof.base))
    throw new UserError(`The patch was proven on ${shortCommit(proof.base)}, which this repository lacks.`);
  return changingHistory(checkout, `away-team land ${proof.id}`, async () => {
    const earlier = standingLanding(checkout, proof.id, options.onto);
    if (earlier) return landedOf(earlier, proof.verdict, ["It had landed already."]);
    using copy = await ProvingCopy.open(checkout, options);
    for (let count = 0; count < ATTEMPTS; count++) {
      const obstacle = options.apart ? missingIdentity(checkout) : obstacleToLanding(checkout);
      if (obstacle) throw new UserError(`${obstacle} Nothing was changed.`);
      const destination = destinationOf(checkout, waiting, options);
      const landed = await tryLanding({ checkout, waiting, destination, options, copy, notes: [] });
      if (landed) return landed;
    }
    throw new UserError("HEAD kept moving, so nothing was changed. Run this again.");
  });
}
