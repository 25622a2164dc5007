import { existsSync } from "node:fs";
import type { Machine } from "../core/machine";
import { readContent, sideOf, writeContents } from "../patch/content";
import { rebasePatch } from "../patch/merge";
import { markEmpty, type Scratch } from "../scratch/records";
import { baselineOf, isDisposable, startWork } from "../scratch/work";
import { landingsByProof } from "../store/landings";
import { isProven, type Proof, scratchWorkOf, workKeyOf } from "../store/proof";
import { forgetWork, proofsOf, pruneProofs, saveProof } from "../store/proofs";
import type { WaitingPatch } from "../store/stories";
import { readStory } from "../store/stories";
import { scratchOf, stillHolds } from "./freshness";

/** The newest verdict on each piece of work that has not landed, the newest first. One that was undone waits again. */
export function waitingProofs(machine: Machine, checkout: string, onDamage?: (file: string) => void): Proof[] {
  const landings = landingsByProof(checkout);
  const newest = new Map<string, Proof>();
  for (const proof of proofsOf(machine, checkout, onDamage))
    if (scratchWorkOf(proof) || readStory(machine, proof)) newest.getOrInsert(workKeyOf(proof), proof);
  return [...newest.values()].filter(({ id, patch }) => patch.length > 0 && landings.get(id)?.state !== "landed");
}

/** The newest verdict on the work that is in a scratch now. */
export function latestProofIn(scratch: Scratch, machine: Machine): Proof | undefined {
  const filled = existsSync(scratch.checkout) ? baselineOf(scratch)?.filled : undefined;
  return filled
    ? proofsOf(machine, scratch.checkout).find((proof) => scratchWorkOf(proof)?.filled === filled)
    : undefined;
}

/** Saves what `verify` found. A refusal in a checkout leaves nothing to keep. */
export function recordVerdict(machine: Machine, proof: Proof): void {
  if (!scratchWorkOf(proof) && !isProven(proof)) return;
  saveProof(machine, proof);
  pruneProofs(machine, proof.checkout, () => waitingProofs(machine, proof.checkout));
}

/** Puts a waiting patch into a scratch that has just been filled. Returns where it overlaps what is there now. */
export function restoreWork(scratch: Scratch, proof: Proof): string[] {
  if (proof.origin.kind === "scratch") startWork(scratch, { filled: proof.origin.filled });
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

/** The patch that a conversation has left waiting. */
export function patchOfConversation(
  machine: Machine,
  checkout: string,
  id: string | undefined,
): WaitingPatch | undefined {
  const patches = id
    ? waitingProofs(machine, checkout).map((proof) => ({ proof, story: readStory(machine, proof) ?? {} }))
    : [];
  return patches.find(({ story }) => story.conversation === id);
}
