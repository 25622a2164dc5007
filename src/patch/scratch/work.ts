import { existsSync } from "node:fs";
import { UserError } from "../../core/errors";
import { tryLock } from "../../core/lock";
import type { Machine } from "../../core/machine";
import { readRecord } from "../../core/read";
import { saveRecord } from "../../core/write";
import { type Baseline, changedSince } from "../baseline";
import { type Content, digestOf, readContent } from "../content";
import { allScratches, createScratch, lease, leaseOf, markEmpty, recordOf, type Scratch } from "./store";

// What has been done in a scratch since it was filled, and so whether it is free.

/** What tools leave behind, in a project that does not ignore it. */
const LITTER =
  /(^|\/)(__pycache__|\.(pytest|mypy|ruff)_cache|\.nyc_output|\.hypothesis|[^/]+\.egg-info)\/|(^|\/)(\.coverage|\.DS_Store|\.phpunit\.result\.cache|nohup\.out)$|\.(pyc|orig|rej|bak|swp|tsbuildinfo)$/;

export const isLitter = (path: string): boolean => LITTER.test(path);

const fingerprintOf = (content: Content | null): string => digestOf(`${content?.mode} ${content?.data}`);

/** Undefined until a copy is whole. */
export const baselineOf = (scratch: Scratch): Baseline | undefined =>
  existsSync(scratch.path) ? readRecord<Baseline>(recordOf(scratch, "baseline")) : undefined;

const droppedIn = (scratch: Scratch): Record<string, string> => readRecord(recordOf(scratch, "dropped")) ?? {};

/** Notes that a test run wrote these files. Each stays out of the patch until someone changes it again. */
export function noteDropped(scratch: Scratch, paths: string[]): void {
  const added = paths.map((path) => [path, fingerprintOf(readContent(scratch.path, path))]);
  if (added.length > 0)
    saveRecord(recordOf(scratch, "dropped"), { ...droppedIn(scratch), ...Object.fromEntries(added) });
}

/** The files that have changed in a scratch, apart from those that test runs dropped there. */
export function changesIn(scratch: Scratch, baseline: Baseline): { work: string[]; dropped: string[] } {
  const known = droppedIn(scratch);
  const isDropped = (path: string): boolean =>
    isLitter(path) || (path in known && known[path] === fingerprintOf(readContent(scratch.path, path)));
  const changed = changedSince(scratch.path, baseline);
  return { work: changed.filter((path) => !isDropped(path)), dropped: changed.filter(isDropped) };
}

export function holdsWork(scratch: Scratch): boolean {
  const baseline = baselineOf(scratch);
  try {
    return baseline !== undefined && changesIn(scratch, baseline).work.length > 0;
  } catch (error) {
    // Git cannot say what differs, as when the checkout has moved. What may be work is kept.
    if (error instanceof UserError) return true;
    throw error;
  }
}

export const isFree = (scratch: Scratch): boolean => !leaseOf(scratch) && !holdsWork(scratch);

export const workScratches = (machine: Machine, checkout: string): Scratch[] =>
  allScratches(machine).filter((scratch) => scratch.checkout === checkout && !scratch.proves);

/** Gives a run a scratch of its own, an idle one if there is one. It copies nothing, so a hook may call it. */
export function reserveScratch(machine: Machine, checkout: string, run: string): Scratch {
  const scratches = workScratches(machine, checkout);
  const own = scratches.find((scratch) => leaseOf(scratch) === run);
  if (own) return own;
  const take = (scratch: Scratch): boolean => {
    const lock = leaseOf(scratch) ? undefined : tryLock(recordOf(scratch, "lock"));
    try {
      if (!lock || !isFree(scratch)) return false;
      markEmpty(scratch);
      lease(scratch, run);
      return true;
    } finally {
      lock?.release();
    }
  };
  for (const scratch of scratches) if (take(scratch)) return scratch;
  for (;;) {
    const scratch = createScratch(machine, checkout);
    if (take(scratch)) return scratch;
  }
}
