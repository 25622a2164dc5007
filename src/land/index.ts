import type { Landed, Verdict } from "../api/events";
import { UserError } from "../core/errors";
import { isAncestor } from "../core/git";
import type { Machine } from "../core/machine";
import { firstFew } from "../core/values";
import { cleanerFor } from "../forge/public-text";
import type { Patch } from "../patch/content";
import { pathsIn } from "../patch/content";
import { refuseOverlaps } from "../patch/merge";
import type { Confirmed } from "../proof/confirm";
import { Refuted } from "../proof/confirm";
import type { ProvingCopy } from "../proof/copy";
import { setUpFor } from "../proof/copy";
import { baselineOf, startWork } from "../scratch/work";
import { commitMessage, commitSubjectOf } from "../store/commit-message";
import type { Landing } from "../store/landings";
import { landingsIn } from "../store/landings";
import type { Proof } from "../store/proof";
import { isBugFix, isProven, leansOnUncommitted } from "../store/proof";
import type { WaitingPatch } from "../store/stories";
import { scratchOf, stillHolds } from "../waiting/freshness";
import { commitInCopy } from "./commit";
import { carryOut } from "./move";
import { planFiles, requireOutsideSubmodules } from "./obstacles";
import { stagedOverlaps } from "./staging";
import { inStyleOf } from "./subject";
import type { LandingTarget } from "./target";
import { localPlacing, targetOf } from "./target";

/** One try at a landing. */
export interface LandingAttempt {
  checkout: string;
  /** The patch as the user knows it. Its id and its story go into the commit. */
  waiting: WaitingPatch;
  target: LandingTarget;
  copy: ProvingCopy;
  by: Landing["by"];
  /** The user's own subject. */
  subject: string | undefined;
  runsHooks: boolean;
  signsOff: boolean;
  /** For what a commit hook has made of the patch. */
  confirmAgain(rewritten: Proof): Promise<Confirmed>;
  notes: string[];
}

type Change = Pick<Landing, "place" | "commit" | "files">;

function intoWorkingFiles(proof: Confirmed, { checkout, notes }: LandingAttempt): Change {
  const work = proof.uncommitted.length > 0 ? ` (${firstFew(proof.uncommitted, 5)})` : "";
  notes.push(`It rests on your uncommitted work${work}, so nothing was committed.`);
  return { place: "working files", commit: undefined, files: planFiles(checkout, proof.patch) };
}

async function intoCommit(proof: Confirmed, attempt: LandingAttempt): Promise<Change> {
  const { checkout, waiting, target, copy, notes, runsHooks } = attempt;
  const { parent, isApart } = target;
  const filesOf = (patch: Patch): Patch => (isApart ? patch : planFiles(checkout, patch));
  filesOf(proof.patch);
  copy.standOn({ commit: parent });
  if (runsHooks) setUpFor(copy, proof.patch);
  const told = { proof: { ...proof, id: waiting.proof.id }, story: waiting.story };
  const clean = cleanerFor(checkout, copy.machine);
  const ownSubject = inStyleOf(checkout, parent, clean(commitSubjectOf(told)), isBugFix(proof));
  const { commit, patch, rewritten } = await commitInCopy(copy, {
    patch: proof.patch,
    target,
    message: commitMessage(told, attempt.subject ?? ownSubject, clean),
    runsHooks,
    signsOff: attempt.signsOff,
    retry: `away-team land ${waiting.proof.id}${isProven(proof) ? "" : " --unproven"}`,
  });
  if (rewritten.length > 0) {
    const rewrote = `A commit hook rewrote ${firstFew(rewritten, 5)}`;
    const canBeProven = isProven(proof) && proof.method === "copy";
    if (canBeProven)
      await attempt.confirmAgain({ ...proof, patch }).catch((error) => {
        throw error instanceof Refuted ? new UserError(`${rewrote}. ${error.message}`) : error;
      });
    notes.push(canBeProven ? `${rewrote}, and that was proven again.` : `${rewrote}.`);
  }
  if (!isApart) refuseOverlaps(stagedOverlaps(checkout, parent, commit));
  return { place: isApart ? "branch" : "checkout", commit, files: filesOf(patch) };
}

/** What is done in the scratch from now on is a patch of its own, on top of this one. */
function startFollowUp(machine: Machine, proof: Proof, commit: string | undefined): void {
  const scratch = scratchOf(machine, proof);
  const earlier = scratch && baselineOf(scratch);
  if (scratch && earlier && stillHolds(machine, proof))
    startWork(scratch, { follows: { proof: proof.id, commit, earlier } });
}

export function landedOf({ proof, commit, branch, place, files }: Landing, verdict: Verdict, notes: string[]): Landed {
  const inWorkingFiles = place === "working files";
  return { proof, verdict, commit: commit ?? null, branch, inWorkingFiles, files: pathsIn(files), notes };
}

/** Commits a patch, and nothing else. Undefined if the user committed or switched branches meanwhile. */
export async function land(proof: Confirmed, attempt: LandingAttempt): Promise<Landed | undefined> {
  const { checkout, waiting, target, by, notes } = attempt;
  const isLeaning = proof.ranOn === "working files";
  const change = isLeaning ? intoWorkingFiles(proof, attempt) : await intoCommit(proof, attempt);
  const { parent, from } = target;
  const branch = isLeaning ? (from ?? "HEAD") : target.branch;
  const { conversation } = waiting.story;
  const facts = { proof: waiting.proof.id, by, conversation, time: new Date().toISOString(), parent, from, branch };
  const landing: Landing = { version: 2, state: "landing", ...facts, ...change };
  const { hasMoved, kept } = carryOut(checkout, landing, landingsIn(checkout).length);
  if (!hasMoved) return undefined;
  startFollowUp(attempt.copy.machine, waiting.proof, change.commit);
  if (kept.length > 0)
    notes.push(`You changed the same lines of ${firstFew(kept, 5)} meanwhile, and your version stays there.`);
  return landedOf(landing, proof.verdict, notes);
}

/** What `land` would do. */
export function previewLanding(checkout: string, waiting: WaitingPatch, subject?: string): Landed {
  const { id, verdict, patch, base } = waiting.proof;
  requireOutsideSubmodules(checkout, patch);
  const { branch, parent, isApart } = targetOf(checkout, localPlacing(checkout, waiting, subject));
  if (!isApart) planFiles(checkout, patch);
  const inWorkingFiles = leansOnUncommitted(waiting.proof);
  const notes = base === parent ? [] : ["HEAD has moved since the proof, so it would be proven again."];
  return { proof: id, verdict, commit: null, branch, inWorkingFiles, files: pathsIn(patch), notes };
}

/** This patch's landing, if what that made is still where a new one would put it. */
export function standingLanding(checkout: string, proof: string, onto: string | undefined): Landing | undefined {
  const landing = landingsIn(checkout).findLast((each) => each.proof === proof && each.state === "landed");
  if (!landing?.commit) return landing;
  if (onto && onto !== landing.parent) return undefined;
  const holder = landing.place === "branch" ? `refs/heads/${landing.branch}` : "HEAD";
  return isAncestor(checkout, landing.commit, holder) ? landing : undefined;
}
