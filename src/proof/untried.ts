import type { Machine } from "../core/machine";
import type { Scratch } from "../scratch/records";
import { markEmpty } from "../scratch/records";
import { baselineOf, isDisposable, workIn } from "../scratch/work";
import type { Proof } from "../store/proof";
import { isProven, scratchWorkOf, seal } from "../store/proof";
import { saveProof } from "../store/proofs";
import { latestProofIn } from "../waiting";
import { restoreSwept, stillHolds } from "../waiting/freshness";
import { NO_COMMAND, subjectInScratch } from "./subject";

// Work in a scratch that no proof has seen as it is now.

/** The verdict on a scratch's work as it is now. Work that has none is given one of Unproven, which is not saved yet. */
export function verdictOnWork(scratch: Scratch, machine: Machine): Proof | undefined {
  const latest = latestProofIn(scratch, machine);
  if (latest && scratchWorkOf(latest)?.id === scratch.id && stillHolds(machine, latest)) return latest;
  restoreSwept(scratch, latest);
  const baseline = baselineOf(scratch);
  if (!baseline || workIn(scratch, baseline).length === 0) return undefined;
  const facts = { ...subjectInScratch(scratch, latest?.naming ?? NO_COMMAND), suite: latest?.suite };
  const reason = latest && isProven(latest) ? "it was edited after its proof" : "no test of it has passed";
  return facts.patch.length > 0 ? seal(facts, "Unproven", reason) : undefined;
}

/** Saves an agent's work as a waiting patch, so that its scratch is free for the next. One with a branch or a stash stays. */
export function vacateScratch(scratch: Scratch, machine: Machine): Proof | undefined {
  const verdict = verdictOnWork(scratch, machine);
  const proof = verdict?.patch.length ? verdict : undefined;
  if (proof) saveProof(machine, proof);
  if (isDisposable(scratch)) markEmpty(scratch);
  return proof;
}
