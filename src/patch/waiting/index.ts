import { existsSync } from "node:fs";
import type { Machine } from "../../core/machine";
import { checkoutsOf } from "../../core/repository";
import { readContent, sideOf, writeContents } from "../content";
import { type Landing, landingsIn } from "../land/landings";
import { rebasePatch } from "../merge";
import { factsOf } from "../proof/prove";
import { isProven, type Proof, seal, workKeyOf } from "../proof/record";
import { NO_COMMAND, subjectInScratch } from "../proof/subject";
import { markEmpty, type Scratch } from "../scratch/store";
import { baselineOf, isDisposable, startWork, workIn } from "../scratch/work";
import { restoreSwept, scratchOf, stillHolds } from "./freshness";
import { forgetWork, type OnDamage, proofsOf, pruneProofs, readStory, type Story, saveProof } from "./store";

/** A patch with its proof, and what is known of its report. It needs no scratch. */
export interface WaitingPatch {
  proof: Proof;
  story: Story;
}

/** The latest landing of each patch, in any of the repository's checkouts. */
export const landingsByProof = (checkout: string): Map<string, Landing> =>
  new Map(
    checkoutsOf(checkout)
      .filter(existsSync)
      .flatMap(landingsIn)
      .map((landing) => [landing.proof, landing]),
  );

/** The newest verdict on each piece of work that has not landed, the newest first. One that was undone waits again. */
export function waitingProofs(machine: Machine, checkout: string, onDamage?: OnDamage): Proof[] {
  const landings = landingsByProof(checkout);
  const newest = new Map<string, Proof>();
  for (const proof of proofsOf(machine, checkout, onDamage))
    if (proof.scratch || readStory(machine, proof)) newest.getOrInsert(workKeyOf(proof), proof);
  return [...newest.values()].filter(({ id, patch }) => patch.length > 0 && landings.get(id)?.state !== "landed");
}

/** The newest verdict on the work that is in a scratch now. */
export function latestProofIn(scratch: Scratch, machine: Machine): Proof | undefined {
  const filled = existsSync(scratch.checkout) ? baselineOf(scratch)?.filled : undefined;
  return filled ? proofsOf(machine, scratch.checkout).find((proof) => proof.scratch?.filled === filled) : undefined;
}

/** Saves what `verify` found. A refusal in a checkout leaves nothing to keep. */
export function recordVerdict(machine: Machine, proof: Proof): void {
  if (!proof.scratch && !isProven(proof)) return;
  saveProof(machine, proof);
  pruneProofs(machine, proof.checkout, () => waitingProofs(machine, proof.checkout));
}

/** The verdict on a scratch's work as it is now. Work that has none is given one of Unproven, which is not saved yet. */
export function verdictOnWork(scratch: Scratch, machine: Machine): Proof | undefined {
  const latest = latestProofIn(scratch, machine);
  if (latest?.scratch?.id === scratch.id && stillHolds(machine, latest)) return latest;
  restoreSwept(scratch, latest);
  const baseline = baselineOf(scratch);
  if (!baseline || workIn(scratch, baseline).length === 0) return undefined;
  const facts = factsOf(subjectInScratch(scratch, latest?.naming ?? NO_COMMAND));
  const reason = latest && isProven(latest) ? "it was edited after its proof" : "no test of it has passed";
  return facts.patch.length > 0 ? seal({ ...facts, verdict: "Unproven", reason }) : undefined;
}

/** Saves an agent's work as a waiting patch, so that its scratch is free for the next. One with a branch or a stash stays. */
export function vacateScratch(scratch: Scratch, machine: Machine): Proof | undefined {
  const verdict = verdictOnWork(scratch, machine);
  const proof = verdict?.patch.length ? verdict : undefined;
  if (proof) saveProof(machine, proof);
  if (isDisposable(scratch)) markEmpty(scratch);
  return proof;
}

/** Puts a waiting patch into a scratch that has just been filled. Returns where it overlaps what is there now. */
export function restoreWork(scratch: Scratch, proof: Proof): string[] {
  if (proof.scratch) startWork(scratch, { filled: proof.scratch.filled });
  const { patch, overlaps } = rebasePatch(proof.patch, (path) => readContent(scratch.path, path));
  writeContents(scratch.path, sideOf(patch, "after"));
  return overlaps;
}

/** Throws a waiting patch away. A scratch that the user made keeps its files. */
export function dropPatch(machine: Machine, proof: Proof): void {
  const scratch = scratchOf(machine, proof);
  if (scratch && isDisposable(scratch) && stillHolds(machine, proof)) markEmpty(scratch);
  forgetWork(machine, proof);
}
