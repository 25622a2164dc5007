import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { UserError } from "../core/errors";
import { ignoredAmong } from "../core/git";
import { tryLock } from "../core/lock";
import type { Machine } from "../core/machine";
import { readText } from "../core/read";
import { byPath, optionalText, readRecord } from "../core/record";
import { saveRecord } from "../core/write";
import { type Baseline, baselineSchema, changedSince, takeBaseline } from "../patch/baseline";
import { type Content, digestOf, readContent, statIn } from "../patch/content";
import { BORROWED_REFS } from "./history";
import { allScratches, createScratch, lease, leaseOf, markEmpty, recordOf, type Scratch } from "./records";

// What has been done in a scratch since it was filled, and so whether it is free.

/** What tools leave behind, in a project that does not ignore it. */
const LITTER = [
  /(^|\/)(__pycache__|\.(pytest|mypy|ruff)_cache|\.nyc_output|\.hypothesis|[^/]+\.egg-info)\//,
  /(^|\/)(\.coverage|\.DS_Store|\.phpunit\.result\.cache|nohup\.out)$/,
  /\.(pyc|orig|rej|bak|swp|tsbuildinfo)$/,
];

export const editsSince = (tree: string, baseline: Baseline): string[] =>
  changedSince(tree, baseline).filter((path) => !LITTER.some((pattern) => pattern.test(path)));

/** Empty for no file. The mode is left out, as some file systems make it up. */
export const fingerprintOf = (content: Content | null): string => (content ? digestOf(content.data).slice(0, 16) : "");

/** A scratch at the start of one piece of work. */
export interface WorkStart extends Baseline {
  /** Tells this piece of work from the next in the same scratch. */
  filled: number;
  /** Set when the work follows a patch that has landed from here. */
  follows?: { proof: string; commit?: string | undefined; earlier: WorkStart } | undefined;
}

const startSchema: v.GenericSchema<unknown, WorkStart> = v.object({
  ...baselineSchema.entries,
  filled: v.optional(v.number(), 0),
  follows: v.optional(v.object({ proof: v.string(), commit: optionalText, earlier: v.lazy(() => startSchema) })),
});

/** Undefined until a copy is whole. */
export function baselineOf(scratch: Scratch): WorkStart | undefined {
  const file = recordOf(scratch, "baseline");
  const start = existsSync(scratch.path) ? readRecord(file, startSchema) : undefined;
  return start && { ...start, filled: start.filled || statSync(file).mtimeMs };
}

/** From now on, only what changes in a scratch is work. */
export function startWork(scratch: Scratch, more: Partial<WorkStart> = {}): void {
  const start: WorkStart = { ...takeBaseline(scratch.path), filled: Date.now(), ...more };
  markEmpty(scratch);
  saveRecord(recordOf(scratch, "baseline"), start);
}

/** Once a landing is taken back, its patch is work again, with whatever was done since. */
export function reopenWork(scratch: Scratch, proof: string): void {
  const follows = baselineOf(scratch)?.follows;
  if (follows?.proof === proof) saveRecord(recordOf(scratch, "baseline"), follows.earlier);
}

const droppedIn = (scratch: Scratch): Record<string, string> =>
  readRecord(recordOf(scratch, "dropped"), byPath(v.string())) ?? {};

/** Notes that a test run wrote these files. Each stays out of the patch until someone changes it again. */
export function noteDropped(scratch: Scratch, paths: string[]): void {
  const added = paths.map((path) => [path, fingerprintOf(readContent(scratch.path, path))]);
  if (added.length > 0)
    saveRecord(recordOf(scratch, "dropped"), { ...droppedIn(scratch), ...Object.fromEntries(added) });
}

/** `git add -f`, or a change to .gitignore, brings the user's ignored files into view, secrets among them. */
function withoutUsersIgnored(changed: string[], { checkout }: Scratch): string[] {
  const usersToo = changed.filter((path) => statIn(checkout, path));
  const ignored = ignoredAmong(checkout, usersToo);
  return changed.filter((path) => !ignored.has(path));
}

/** The files that have changed in a scratch, apart from those that test runs dropped there. */
export function workIn(scratch: Scratch, baseline: Baseline): string[] {
  const dropped = droppedIn(scratch);
  const isDropped = (path: string): boolean =>
    path in dropped && dropped[path] === fingerprintOf(readContent(scratch.path, path));
  return withoutUsersIgnored(editsSince(scratch.path, baseline), scratch).filter((path) => !isDropped(path));
}

/** Whether a branch, a tag or a stash was made in a copy. It starts with all its refs packed, and `git gc` packs the new ones too. */
export function hasOwnRefs({ path }: Scratch): boolean {
  const folder = join(path, ".git");
  const refs = join(folder, "refs");
  const entries = existsSync(refs) ? readdirSync(refs, { recursive: true, withFileTypes: true }) : [];
  if (entries.some((entry) => entry.isFile())) return true;
  const packed = readText(join(folder, "packed-refs")) ?? "";
  // Only git writes that heading.
  if (!packed.startsWith("#")) return false;
  const borrowed = new Set(readText(join(folder, BORROWED_REFS))?.split("\n"));
  return packed.split("\n").some((line) => /^\w/.test(line) && !borrowed.has(line));
}

/** Whether a scratch may be emptied once its patch is kept elsewhere. */
export const isDisposable = (scratch: Scratch): boolean => !scratch.isUsers && !hasOwnRefs(scratch);

export function holdsWork(scratch: Scratch): boolean {
  const baseline = baselineOf(scratch);
  try {
    return baseline !== undefined && (hasOwnRefs(scratch) || workIn(scratch, baseline).length > 0);
  } catch (error) {
    // Git cannot say what differs, as when the checkout has moved. What may be work is kept.
    if (error instanceof UserError) return true;
    throw error;
  }
}

export const isFree = (scratch: Scratch): boolean => !leaseOf(scratch) && !holdsWork(scratch);

export const workScratches = (machine: Machine, checkout: string): Scratch[] =>
  allScratches(machine).filter((scratch) => scratch.checkout === checkout && !scratch.proves);

/** Empties and leases a scratch, unless someone else has it or it holds work. */
export function takeScratch(scratch: Scratch, holder: string): boolean {
  const lock = leaseOf(scratch) || scratch.isUsers ? undefined : tryLock(recordOf(scratch, "lock"));
  try {
    if (!lock || !isFree(scratch)) return false;
    markEmpty(scratch);
    lease(scratch, holder);
    return true;
  } finally {
    lock?.release();
  }
}

/** Gives a run a scratch of its own, an idle one if there is one. It copies nothing, so a hook may call it. */
export function reserveScratch(machine: Machine, checkout: string, holder: string): Scratch {
  const scratches = workScratches(machine, checkout);
  const known =
    scratches.find((each) => leaseOf(each) === holder) ?? scratches.find((each) => takeScratch(each, holder));
  if (known) return known;
  for (;;) {
    const scratch = createScratch(machine, checkout);
    if (takeScratch(scratch, holder)) return scratch;
  }
}
