import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { UserError } from "../../core/errors";
import { tryLock } from "../../core/lock";
import { type Machine, ownTempFolder } from "../../core/machine";
import { findRepository, realPath, slashed, statOf, writtenAt } from "../../core/read";
import { repositoryOf, requireCheckout } from "../../core/repository";
import { removeTree } from "../../core/write";
import { isProven } from "../proof/record";
import { latestProofIn } from "../waiting";
import { stillHolds } from "../waiting/freshness";
import { keepProof } from "../waiting/store";
import { fillAssigned } from "./assign";
import type { CopyOptions } from "./fill";
import {
  allScratches,
  createScratch,
  giveToUser,
  isBusy,
  lease,
  leaseOf,
  newId,
  planScratch,
  privateFolder,
  recordOf,
  removeScratch,
  type Scratch,
  scratchAround,
  scratchNamed,
} from "./store";
import { hasOwnRefs, holdsWork, isFree, workScratches } from "./work";

const EXPIRY_MS = 7 * 24 * 3600_000;

export type ScratchState = "busy" | "holds work" | "proven" | "leased" | "for verify" | "free";

/** The checkout that a command is about, also when it is typed in a scratch. */
export const checkoutAt = (machine: Machine): string =>
  scratchAround(machine, machine.cwd)?.checkout ?? requireCheckout(machine.cwd);

export function stateOf(scratch: Scratch, machine: Machine): ScratchState {
  if (isBusy(scratch)) return "busy";
  if (scratch.proves) return "for verify";
  if (!holdsWork(scratch)) return leaseOf(scratch) ? "leased" : "free";
  const proof = hasOwnRefs(scratch) ? undefined : latestProofIn(scratch, machine);
  return proof && isProven(proof) && stillHolds(machine, proof) ? "proven" : "holds work";
}

export const scratchesOf = (machine: Machine, checkout: string): Scratch[] =>
  allScratches(machine).filter(({ repository }) => repository === repositoryOf(checkout));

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

/** The scratch with this id, or at this path. */
export function ownScratch(machine: Machine, id: string): Scratch | undefined {
  const scratch = isAbsolute(id) ? scratchAround(machine, id) : scratchNamed(machine, id);
  const here = scratchAround(machine, machine.cwd)?.checkout ?? findRepository(machine.cwd);
  if (scratch && here && scratch.repository !== repositoryOf(here))
    throw new UserError(`Scratch ${id} is a copy of ${scratch.checkout}, and not of this repository.`);
  return scratch;
}

/** The scratch that `scratch [ID]` means, made unless this is a dry run. One that is asked for by a new name is leased. */
export function chooseScratch(machine: Machine, id: string | undefined, isDryRun: boolean): Scratch {
  const checkout = checkoutAt(machine);
  const known = id
    ? ownScratch(machine, id)
    : workScratches(machine, checkout).find((each) => !isBusy(each) && isFree(each));
  if (known?.proves) throw new UserError(`Scratch ${id} belongs to verify.`);
  if (isDryRun || (known && id)) return known ?? planScratch(machine, checkout, id ?? newId());
  const scratch = known ?? createScratch(machine, checkout, id);
  giveToUser(scratch);
  if (id) lease(scratch, id);
  return scratch;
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
