import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../core/errors";
import { runGit, splitNul } from "../../core/git";
import { tryLock } from "../../core/lock";
import type { Machine } from "../../core/machine";
import { readRecord } from "../../core/read";
import { saveRecord } from "../../core/write";
import { type Baseline, changedSince, takeBaseline } from "../baseline";
import { type Content, digestOf, readContent, statIn } from "../content";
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

/** From now on, only what changes in a scratch is work. */
export function startAfresh(scratch: Scratch): void {
  const baseline = takeBaseline(scratch.path);
  markEmpty(scratch);
  saveRecord(recordOf(scratch, "baseline"), baseline);
}

const droppedIn = (scratch: Scratch): Record<string, string> => readRecord(recordOf(scratch, "dropped")) ?? {};

/** Notes that a test run wrote these files. Each stays out of the patch until someone changes it again. */
export function noteDropped(scratch: Scratch, paths: string[]): void {
  const added = paths.map((path) => [path, fingerprintOf(readContent(scratch.path, path))]);
  if (added.length > 0)
    saveRecord(recordOf(scratch, "dropped"), { ...droppedIn(scratch), ...Object.fromEntries(added) });
}

/** A change to .gitignore brings the user's ignored files into view, secrets among them. They are no part of it. */
function withoutUnignored(changed: string[], { checkout }: Scratch): string[] {
  if (!changed.some((path) => path.endsWith(".gitignore"))) return changed;
  const input = changed.filter((path) => statIn(checkout, path)).join("\0");
  const ignored = new Set(splitNul(runGit(checkout, ["check-ignore", "-z", "--stdin"], { input }).stdout.toString()));
  return changed.filter((path) => !ignored.has(path));
}

/** The files that have changed in a scratch, apart from those that test runs dropped there. */
export function changesIn(scratch: Scratch, baseline: Baseline): { work: string[]; dropped: string[] } {
  const known = droppedIn(scratch);
  const isDropped = (path: string): boolean =>
    isLitter(path) || (path in known && known[path] === fingerprintOf(readContent(scratch.path, path)));
  const changed = withoutUnignored(changedSince(scratch.path, baseline), scratch);
  return { work: changed.filter((path) => !isDropped(path)), dropped: changed.filter(isDropped) };
}

/** A copy starts with all its refs packed, so a loose one is a branch or a stash that was made there. */
function hasOwnRefs({ path }: Scratch, { time = 0 }: Baseline): boolean {
  const refs = join(path, ".git", "refs");
  return (existsSync(refs) ? readdirSync(refs, { recursive: true, withFileTypes: true }) : []).some(
    (entry) => entry.isFile() && statSync(join(entry.parentPath, entry.name)).mtimeMs > time,
  );
}

export function holdsWork(scratch: Scratch): boolean {
  const baseline = baselineOf(scratch);
  try {
    return baseline !== undefined && (hasOwnRefs(scratch, baseline) || changesIn(scratch, baseline).work.length > 0);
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
