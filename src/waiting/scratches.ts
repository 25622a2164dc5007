import { tryLock } from "../core/lock";
import type { Machine } from "../core/machine";
import { ownTempFolder } from "../core/machine";
import { statOf, writtenAt } from "../core/read";
import { removeTree } from "../core/write";
import { scratchesOf } from "../scratch";
import type { Scratch } from "../scratch/records";
import { allScratches, isBusy, leaseOf, privateFolder, recordOf, removeScratch } from "../scratch/records";
import { hasOwnRefs, holdsWork, isFree } from "../scratch/work";
import { isProven } from "../store/proof";
import { keepProof } from "../store/proofs";
import { stillHolds } from "./freshness";
import { latestProofIn } from "./index";

// A scratch may hold a proven patch, so what becomes of it depends on the store.

const EXPIRY_MS = 7 * 24 * 3600_000;

export type ScratchState = "busy" | "holds work" | "proven" | "leased" | "for verify" | "free";

export function stateOf(scratch: Scratch, machine: Machine): ScratchState {
  if (isBusy(scratch)) return "busy";
  if (scratch.proves) return "for verify";
  if (!holdsWork(scratch)) return leaseOf(scratch) ? "leased" : "free";
  const proof = hasOwnRefs(scratch) ? undefined : latestProofIn(scratch, machine);
  return proof && isProven(proof) && stillHolds(machine, proof) ? "proven" : "holds work";
}

/** Removes a scratch. Its proven patch still waits. False if a command is using it. */
export function discardScratch(scratch: Scratch, machine: Machine): boolean {
  const lock = tryLock(recordOf(scratch, "lock"));
  if (!lock) return false;
  try {
    const proof = scratch.proves ? undefined : latestProofIn(scratch, machine);
    if (proof) keepProof(machine, proof);
    removeScratch(scratch);
    return true;
  } finally {
    lock.release();
  }
}

export function expireScratches(machine: Machine): void {
  for (const scratch of allScratches(machine))
    if (Date.now() - writtenAt(scratch.records) > EXPIRY_MS && (scratch.proves || isFree(scratch)))
      discardScratch(scratch, machine);
}

/** Copies hold secrets, so they go with the install: all of this user's, or one repository's. Returns those with work that was in no proof. */
export function removeScratches(machine: Machine, checkout: string | undefined, takesWork: boolean): Scratch[] {
  const all = checkout ? scratchesOf(machine, checkout) : allScratches(machine);
  const kept = all.filter(
    (each) => (!takesWork && stateOf(each, machine) === "holds work") || !discardScratch(each, machine),
  );
  if (!checkout && kept.length === 0 && statOf(ownTempFolder(machine))) removeTree(privateFolder(machine));
  return kept;
}
