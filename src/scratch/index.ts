import { isAbsolute } from "node:path";
import { UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { findRepository } from "../core/read";
import { repositoryOf, requireCheckout } from "../core/repository";
import {
  allScratches,
  createScratch,
  giveToUser,
  isBusy,
  lease,
  newId,
  planScratch,
  type Scratch,
  scratchAround,
  scratchNamed,
} from "./records";
import { isFree, workScratches } from "./work";

/** The checkout that a command is about, also when it is typed in a scratch. */
export const checkoutAt = (machine: Machine): string =>
  scratchAround(machine, machine.cwd)?.checkout ?? requireCheckout(machine.cwd);

export const scratchesOf = (machine: Machine, checkout: string): Scratch[] =>
  allScratches(machine).filter(({ repository }) => repository === repositoryOf(checkout));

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
