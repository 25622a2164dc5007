import { existsSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { findRepository, realPath, slashed } from "../core/read";
import { ownScratch } from "../scratch";
import { type CopyOptions, fill } from "../scratch/fill";
import { CannotCopy } from "../scratch/mirror";
import {
  lease,
  leaseOf,
  markEmpty,
  type Purpose,
  purposeOf,
  type Scratch,
  scratchAround,
  setPurpose,
} from "../scratch/records";
import { baselineOf, isDisposable, reserveScratch, takeScratch, workScratches } from "../scratch/work";
import { keepProof, proofWithId } from "../store/proofs";
import { readStory } from "../store/stories";
import { stillHolds } from "./freshness";
import { latestProofIn, restoreWork } from "./index";
import { discardScratch } from "./scratches";

// Which scratch an agent gets.

/** A patch that has been reported on waits without its scratch, which can then serve the next. */
function reclaim(scratch: Scratch, machine: Machine): void {
  if (leaseOf(scratch) || !baselineOf(scratch) || !isDisposable(scratch)) return;
  const proof = latestProofIn(scratch, machine);
  if (!proof || !readStory(machine, proof) || !stillHolds(machine, proof)) return;
  keepProof(machine, proof);
  markEmpty(scratch);
}

/**
 * Leases a scratch to `purpose.holder`: the one that holds their work, or else the one that they `had`, or any that is free.
 * It copies nothing, so a hook may call it.
 */
export function assignScratch(
  machine: Machine,
  checkout: string,
  purpose: Purpose & { holder: string },
  had?: string,
): Scratch {
  const { holder } = purpose;
  const all = workScratches(machine, checkout);
  const holderOf = (scratch: Scratch): string | undefined =>
    purposeOf(scratch).holder ?? (scratch.id === had ? holder : undefined);
  const own = all.find((each) => holderOf(each) === holder && (leaseOf(each) ?? holder) === holder);
  if (own && baselineOf(own)) {
    lease(own, holder);
    setPurpose(own, { ...purpose, restores: undefined });
    return own;
  }
  for (const each of all) reclaim(each, machine);
  const earlier = all.find((each) => each.id === had);
  const scratch = earlier && takeScratch(earlier, holder) ? earlier : reserveScratch(machine, checkout, holder);
  setPurpose(scratch, purpose);
  return scratch;
}

/** Fills a scratch that has been assigned, and puts back the patch that its holder had left. Returns notes for the user. */
export async function fillAssigned(scratch: Scratch, options: CopyOptions): Promise<string[]> {
  if (baselineOf(scratch)) return [];
  const { machine } = options;
  const notes = await fill(scratch, options, false).catch((error) => {
    // With no scratch, an agent that may edit works in the checkout.
    if (error instanceof CannotCopy) discardScratch(scratch, machine);
    throw error;
  });
  const { restores, ...purpose } = purposeOf(scratch);
  const proof = proofWithId(machine, scratch.checkout, restores);
  if (!proof) return notes;
  const overlaps = restoreWork(scratch, proof);
  setPurpose(scratch, purpose);
  return overlaps.length > 0
    ? [...notes, `The checkout has changed under the patch, which is left out at ${overlaps.join(", ")}.`]
    : notes;
}

/** For `--in ID`: the same machine, standing in that scratch where it stood in the checkout. */
export async function enterScratch(id: string, options: CopyOptions): Promise<{ machine: Machine; notes: string[] }> {
  const { machine } = options;
  const scratch = ownScratch(machine, id);
  if (!scratch || scratch.proves)
    throw new UserError(`There is no scratch ${id}. \`away-team scratch --list\` shows them.`);
  const notes = await fillAssigned(scratch, options);
  const top = scratchAround(machine, machine.cwd)?.path ?? findRepository(machine.cwd);
  const folder = join(scratch.path, top ? slashed(top, realPath(machine.cwd)) : "");
  return { machine: { ...machine, cwd: existsSync(folder) ? folder : scratch.path }, notes };
}
