import { chmodSync, lstatSync, mkdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as v from "valibot";
import { UsageError, UserError } from "../core/errors";
import { tryGit } from "../core/git";
import { isLocked } from "../core/lock";
import { type Machine, ownFolder, ownTempFolder, scratchFolder } from "../core/machine";
import { isInside, listFolder, realPath, slashed, statOf, writtenAt } from "../core/read";
import type { Parsed } from "../core/record";
import { optionalFlag, optionalText, readRecord } from "../core/record";
import { repositoryOf } from "../core/repository";
import { removeTree, saveRecord } from "../core/write";

/** A run whose end was never seen gives up its scratch after this long. */
const LEASE_MS = 12 * 3600_000;

const scratchSchema = v.object({
  id: v.string(),
  /** The copy. */
  path: v.string(),
  /** The folder beside it that holds what we know of it. */
  records: v.string(),
  checkout: v.string(),
  repository: v.string(),
  /** Set on a proving copy, in which only the executable works: the checkout that it copies. */
  proves: optionalText,
  /** The user asked for it, so no agent is given it. */
  isUsers: optionalFlag,
});

/** What the work in a scratch is for. It lasts until the scratch is given to someone else. */
const purposeSchema = v.object({
  /** The run or the conversation whose work it is. */
  holder: optionalText,
  /** The waiting patch to put back once the scratch is filled. */
  restores: optionalText,
  /** A feature or a described change, which need not show a bug. */
  isChange: optionalFlag,
  /** The commit to work on, with none of the user's uncommitted work. */
  commit: optionalText,
});

export type Scratch = Parsed<typeof scratchSchema>;
export type Purpose = Parsed<typeof purposeSchema>;

type RecordName = "scratch" | "mark" | "baseline" | "lease" | "purpose" | "dropped" | "lock" | "agent";

export const recordOf = ({ records }: Pick<Scratch, "records">, name: RecordName): string => join(records, name);

/** This user's temp folder, made if need be. Others may write to the folder above it, so it must be proven ours. */
export function privateFolder(machine: Machine): string {
  const folder = ownTempFolder(machine);
  mkdirSync(dirname(folder), { recursive: true });
  if (!statOf(folder)) mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stat = lstatSync(folder);
  const uid = process.getuid?.();
  const refusal = (problem: string): UserError =>
    new UserError(`${folder} ${problem}, so it is not used. Remove it, or set TMPDIR to another folder.`);
  if (!stat.isDirectory()) throw refusal("is a link or a file");
  if (uid !== undefined && stat.uid !== uid) throw refusal("belongs to another user");
  if (uid !== undefined && stat.mode & 0o022) throw refusal("can be written by other users");
  if (uid !== undefined && stat.mode & 0o077) chmodSync(folder, 0o700);
  return realPath(folder);
}

const recordsFolder = (machine: Machine): string => join(privateFolder(machine), "records");

const SCRATCH_ID = /^\w[\w-]{0,63}$/;

function requireId(id: string): string {
  if (!SCRATCH_ID.test(id))
    throw new UsageError(`${id} is not the id of a scratch. \`away-team scratch --list\` shows them.`);
  return id;
}

export const scratchNamed = (machine: Machine, id: string): Scratch | undefined =>
  readRecord(recordOf({ records: join(recordsFolder(machine), requireId(id)) }, "scratch"), scratchSchema);

export function allScratches(machine: Machine): Scratch[] {
  if (!statOf(ownTempFolder(machine))) return [];
  const ids = listFolder(recordsFolder(machine)).filter((name) => SCRATCH_ID.test(name));
  return ids.flatMap((id) => scratchNamed(machine, id) ?? []);
}

/** The scratch that a folder lies in, if it lies in one. */
export function scratchAround(machine: Machine, folder: string): Scratch | undefined {
  const copies = realPath(scratchFolder(machine));
  const [id] = isInside(copies, realPath(folder)) ? slashed(copies, realPath(folder)).split("/") : [];
  return id ? scratchNamed(machine, id) : undefined;
}

export const newId = (): string =>
  Math.floor(Math.random() * 16 ** 6)
    .toString(16)
    .padStart(6, "0");

/** Jest and its kin match a pattern such as `/tmp/` against whole paths, and so would find no test in the temp folder. */
const ignoresTemp = (checkout: string): boolean =>
  tryGit(
    checkout,
    "grep",
    "-qE",
    `["'/]te?mp/?["']`,
    "--",
    "*jest*.config.*",
    "*vitest*.config.*",
    "*playwright*.config.*",
    "package.json",
  ) !== undefined;

/** What a new scratch would be. */
export function planScratch(machine: Machine, checkout: string, id: string, proves?: string): Scratch {
  const records = join(realPath(ownTempFolder(machine)), "records", requireId(id));
  // The copy keeps the checkout's name, which some builds take for the project's.
  const forProofs =
    proves && ignoresTemp(checkout) ? join(realPath(ownFolder(machine, "data")), "copies", id) : join(records, "copy");
  const parent = proves ? forProofs : join(realPath(scratchFolder(machine)), id);
  const path = join(parent, basename(checkout));
  return { id, path, records, checkout, repository: repositoryOf(checkout), proves };
}

/** Reserves a name. Nothing is copied. */
export function createScratch(machine: Machine, checkout: string, id = newId(), proves?: string): Scratch {
  privateFolder(machine);
  const scratch = planScratch(machine, checkout, id, proves);
  saveRecord(recordOf(scratch, "scratch"), scratch);
  return scratch;
}

export const purposeOf = (scratch: Scratch): Purpose => readRecord(recordOf(scratch, "purpose"), purposeSchema) ?? {};

export const setPurpose = (scratch: Scratch, purpose: Purpose): void =>
  saveRecord(recordOf(scratch, "purpose"), purpose);

export function giveToUser(scratch: Scratch): void {
  saveRecord(recordOf(scratch, "scratch"), { ...scratch, isUsers: true });
  setPurpose(scratch, {});
}

/** The run that has this scratch to itself. */
export function leaseOf(scratch: Pick<Scratch, "records">): string | undefined {
  const run = readRecord(recordOf(scratch, "lease"), v.object({ run: v.string() }))?.run;
  return Date.now() - writtenAt(scratch.records) < LEASE_MS ? run : undefined;
}

export const lease = (scratch: Scratch, run: string): void => saveRecord(recordOf(scratch, "lease"), { run });

export function endLease(scratch: Scratch, run: string): void {
  if (leaseOf(scratch) === run) rmSync(recordOf(scratch, "lease"), { force: true });
}

export const isBusy = (scratch: Scratch): boolean => isLocked(recordOf(scratch, "lock"));

/** Until it is filled again, nobody may take it for a copy of the checkout. */
export function markEmpty(scratch: Scratch): void {
  for (const name of ["baseline", "dropped"] as const) rmSync(recordOf(scratch, name), { force: true });
}

/** The record goes last, so that what a kill leaves can still be found and removed. */
export function removeScratch(scratch: Scratch): void {
  markEmpty(scratch);
  removeTree(dirname(scratch.path));
  removeTree(scratch.records);
}
