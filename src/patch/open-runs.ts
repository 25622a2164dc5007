import { rmSync } from "node:fs";
import { join } from "node:path";
import { type Machine, repositoryFolder } from "../core/machine";
import { listFolder, readRecord, writtenAt } from "../core/read";
import { shortHash } from "../core/values";
import { saveRecord } from "../core/write";
import type { Baseline } from "./baseline";

// While an agent edits a checkout, what was uncommitted at its start is the user's. The hook notes that here, and
// `verify`, which is not told who calls it, reads it.

/** A run that has made no call for this long has ended unseen. */
const IDLE_MS = 30 * 60_000;

interface OpenRun {
  checkout: string;
  baseline: Baseline;
  /** A file that each of the run's calls writes to. */
  pulse: string;
}

const folderOf = (machine: Machine, checkout: string): string =>
  join(repositoryFolder(machine, "state", checkout), "open");
const fileOf = (machine: Machine, checkout: string, run: string): string =>
  join(folderOf(machine, checkout), `${shortHash(checkout)}-${shortHash(run)}`);
export const noteOpenRun = (machine: Machine, run: string, open: OpenRun): void =>
  saveRecord(fileOf(machine, open.checkout, run), open);

export const forgetOpenRun = (machine: Machine, checkout: string, run: string): void =>
  rmSync(fileOf(machine, checkout, run), { force: true });

/** The checkout as it was when its most recently active run began. */
export function openBaseline(machine: Machine, checkout: string): Baseline | undefined {
  const folder = folderOf(machine, checkout);
  const runs = listFolder(folder).flatMap((name) => {
    const run = readRecord<OpenRun>(join(folder, name));
    return run?.checkout === checkout
      ? { ...run, active: Math.max(writtenAt(join(folder, name)), writtenAt(run.pulse)) }
      : [];
  });
  return runs.filter(({ active }) => Date.now() - active < IDLE_MS).sort((a, b) => b.active - a.active)[0]?.baseline;
}
