import { rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { type Machine, repositoryFolder } from "../core/machine";
import { listFolder, writtenAt } from "../core/read";
import type { Parsed } from "../core/record";
import { readRecord } from "../core/record";
import { shortHash } from "../core/values";
import { saveRecord } from "../core/write";
import type { Baseline } from "../patch/baseline";
import { baselineSchema } from "../patch/baseline";

// While an agent edits a checkout, what was uncommitted at its start is the user's. The hook notes that here, and
// `verify`, which is not told who calls it, reads it.

/** A run that has made no call for this long has ended unseen. */
const IDLE_MS = 30 * 60_000;

/** `pulse` is a file that each of the run's calls writes to. */
const openRunSchema = v.object({ checkout: v.string(), baseline: baselineSchema, pulse: v.string() });

const folderOf = (machine: Machine, checkout: string): string =>
  join(repositoryFolder(machine, "state", checkout), "open");
const fileOf = (machine: Machine, checkout: string, run: string): string =>
  join(folderOf(machine, checkout), `${shortHash(checkout)}-${shortHash(run)}`);
export const noteOpenRun = (machine: Machine, run: string, open: Parsed<typeof openRunSchema>): void =>
  saveRecord(fileOf(machine, open.checkout, run), open);

export const forgetOpenRun = (machine: Machine, checkout: string, run: string): void =>
  rmSync(fileOf(machine, checkout, run), { force: true });

/** The checkout as it was when its most recently active run began. */
export function openBaseline(machine: Machine, checkout: string): Baseline | undefined {
  const folder = folderOf(machine, checkout);
  const runs = listFolder(folder).flatMap((name) => {
    const run = readRecord(join(folder, name), openRunSchema);
    return run?.checkout === checkout
      ? { ...run, active: Math.max(writtenAt(join(folder, name)), writtenAt(run.pulse)) }
      : [];
  });
  return runs.filter(({ active }) => Date.now() - active < IDLE_MS).sort((a, b) => b.active - a.active)[0]?.baseline;
}
