import { existsSync } from "node:fs";
import { UserError } from "../core/errors";
import { kindOf } from "../core/files";
import { splitNul, tryGit } from "../core/git";
import { type Machine, ownTempFolder } from "../core/machine";
import { statOf } from "../core/read";
import { unique } from "../core/values";
import { type Baseline, differencesFrom, patchOf } from "../patch/baseline";
import { digestOf, readContent, writeContents } from "../patch/content";
import { type Scratch, scratchNamed } from "../scratch/records";
import { baselineOf, fingerprintOf, workIn } from "../scratch/work";
import type { Proof } from "../store/proof";
import { scratchWorkOf } from "../store/proof";

// Whether a patch is still the one that its proof saw.

/** macOS removes files from the temp folder, one by one, after three days without use. */
const SWEEP_MS = 3 * 24 * 3600_000;

type Fingerprints = Record<string, string>;

export const currentWork = (scratch: Scratch, baseline: Baseline): Fingerprints =>
  Object.fromEntries(workIn(scratch, baseline).map((path) => [path, fingerprintOf(readContent(scratch.path, path))]));

const provenWork = (proof: Proof): Fingerprints =>
  scratchWorkOf(proof)?.files ?? Object.fromEntries(proof.patch.map(({ path, after }) => [path, fingerprintOf(after)]));

/** The scratch in which a proof's patch was made, while that piece of work is still in it. */
export function scratchOf(machine: Machine, proof: Proof): Scratch | undefined {
  const work = scratchWorkOf(proof);
  const scratch = work && statOf(ownTempFolder(machine)) ? scratchNamed(machine, work.id) : undefined;
  return scratch && baselineOf(scratch)?.filled === work?.filled ? scratch : undefined;
}

/** The files that differ between a scratch and its proof, in two kinds: those that a sweep may have taken, and the rest. */
function changesSince(
  scratch: Scratch,
  baseline: Baseline,
  proven: Fingerprints | undefined,
): { swept: string[]; edited: string[] } {
  const now = currentWork(scratch, baseline);
  const seen = proven ?? {};
  const changed = unique([...Object.keys(now), ...Object.keys(seen)]).filter((path) => now[path] !== seen[path]);
  const isOld = Date.now() - (baseline.time ?? 0) > SWEEP_MS;
  const removedWithGit = new Set(
    splitNul(tryGit(scratch.path, "diff", "--cached", "--name-only", "-z", baseline.commit)),
  );
  const isMissing = (path: string): boolean => !readContent(scratch.path, path) && !removedWithGit.has(path);
  const missing = changed.filter((path) => isMissing(path) && (isOld || !(path in seen)));
  const edited = changed.filter((path) => !missing.includes(path));
  // Among other edits to a young scratch, a deletion is one more edit.
  const isSweep = isOld || (proven !== undefined && edited.length === 0);
  return isSweep ? { swept: missing, edited } : { swept: [], edited: changed };
}

/** Puts back the files that have vanished from a scratch with nobody's doing, and returns their paths. */
export function restoreSwept(scratch: Scratch, latest: Proof | undefined): string[] {
  const baseline = baselineOf(scratch);
  if (!baseline) return [];
  const { swept } = changesSince(scratch, baseline, latest && provenWork(latest));
  const untouched = patchOf(swept, scratch.path, baseline, scratch.checkout).map(
    ({ path, before }) => [path, before] as const,
  );
  const patched = (latest?.patch ?? [])
    .filter(({ path }) => swept.includes(path))
    .map(({ path, after }) => [path, after] as const);
  writeContents(scratch.path, new Map([...untouched, ...patched]));
  return swept;
}

export function codeDigest(checkout: string, base: string): string {
  const paths = differencesFrom(checkout, base)
    .map(({ path }) => path)
    .filter((path) => kindOf(path) === "code");
  return digestOf(JSON.stringify(paths.sort().map((path) => [path, readContent(checkout, path)?.data])));
}

/** False once the patch has been edited where it was made. */
export function stillHolds(machine: Machine, proof: Proof): boolean {
  const { checkout, patch, origin, base } = proof;
  if (origin.kind === "checkout") {
    if (!existsSync(checkout)) return false;
    const isThere = patch.every(({ path, after }) => readContent(checkout, path)?.data === after?.data);
    return isThere && origin.code === codeDigest(checkout, base);
  }
  const scratch = scratchOf(machine, proof);
  const baseline = scratch && baselineOf(scratch);
  try {
    return !scratch || !baseline || changesSince(scratch, baseline, provenWork(proof)).edited.length === 0;
  } catch (error) {
    // The scratch's git folder has been swept, and the patch needs none.
    if (error instanceof UserError) return true;
    throw error;
  }
}
