import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { shortCommit } from "../../core/git";
import { folderNameOf, type Machine, ownTempFolder, repositoryFolder } from "../../core/machine";
import { quoteShell } from "../../core/quote";
import { listFolder, readRecord, statOf } from "../../core/read";
import { redact } from "../../core/redact";
import { repositoryOf } from "../../core/repository";
import { firstFew, oneLine } from "../../core/values";
import { saveRecord, unlessClosed } from "../../core/write";
import type { Tally } from "../../instruments/check/runners";
import { counted } from "../../instruments/check/verdict";
import { kindOf } from "../../instruments/files";
import { differencesFrom, patchOf } from "../baseline";
import { digestOf, isSame, type Patch, pathsIn, readContent } from "../content";
import { privateFolder, recordOf, type Scratch, scratchNamed } from "../scratch/store";
import { baselineOf, changesIn } from "../scratch/work";
import type { Naming } from "./split";

const KEPT = 100;

interface Side {
  runs: number;
  failures: number;
  exitCode: number;
  tests: Tally | null;
}

/** The record that one command failed without a patch's fix and passed with it. */
export interface Proof {
  version: 1;
  /** The start of a hash of all the rest. */
  id: string;
  time: string;
  checkout: string;
  /** Where the patch was made, unless in the checkout. `filled` tells one use of a scratch from the next. */
  scratch?: { id: string; filled: number } | undefined;
  method: "copy" | "in-place";
  base: string;
  /** The user's uncommitted files, which were there on both sides. */
  uncommitted: string[];
  naming: Naming;
  patch: Patch;
  fixFiles: string[];
  testFiles: string[];
  assertion: string[];
  without: Side;
  with: Side;
  /** The wider tests, and how they went. */
  suite?: { command: string; outcome: string } | undefined;
  /** A hash of the checkout's changed code, for a patch that was made there. */
  code?: string | undefined;
}

const idOf = (proof: Omit<Proof, "id">): string => digestOf(JSON.stringify({ ...proof, id: undefined })).slice(0, 8);

export const isSealed = (proof: Proof): boolean => proof.version === 1 && proof.id === idOf(proof);

const savedFolder = (machine: Machine, checkout: string): string =>
  join(repositoryFolder(machine, "state", checkout), "proofs");
const tempFolderOf = (machine: Machine, checkout: string): string =>
  join(privateFolder(machine), "proofs", folderNameOf(repositoryOf(checkout)));

const foldersOf = (machine: Machine, checkout: string): string[] => [
  savedFolder(machine, checkout),
  ...(statOf(ownTempFolder(machine)) ? [tempFolderOf(machine, checkout)] : []),
];

const fileNameOf = ({ time, id }: Proof): string => `${time.replace(/\D/g, "")}-${id}.json`;

function saveIn(folder: string, proof: Proof): void {
  saveRecord(join(folder, fileNameOf(proof)), proof);
  for (const name of listFolder(folder).slice(0, -KEPT)) rmSync(join(folder, name), { force: true });
}

/** Saves a proof where it outlasts the temp folder. */
export const keepProof = (machine: Machine, proof: Proof): void => saveIn(savedFolder(machine, proof.checkout), proof);

export function recordProof(machine: Machine, facts: Omit<Proof, "version" | "id" | "time">): Proof {
  const unsealed = { version: 1, time: new Date().toISOString(), ...facts } as const;
  const proof = { ...unsealed, id: idOf(unsealed) };
  saveIn(tempFolderOf(machine, proof.checkout), proof);
  // The hook runs outside any sandbox, and keeps the proof when the agent stops.
  unlessClosed(() => keepProof(machine, proof));
  return proof;
}

/** Forgets a proof that was made in a scratch, and the earlier ones of the same work. */
export function discardProof(machine: Machine, proof: Proof): void {
  for (const other of proofsOf(machine, proof.checkout))
    if (JSON.stringify(other.scratch) === JSON.stringify(proof.scratch))
      for (const folder of foldersOf(machine, proof.checkout)) rmSync(join(folder, fileNameOf(other)), { force: true });
}

/** A repository's proofs, the newest first. Each is read only when it is reached. */
export function* proofsOf(machine: Machine, checkout: string): Generator<Proof> {
  const files = new Map(
    foldersOf(machine, checkout).flatMap((folder) =>
      listFolder(folder).map((name) => [name, join(folder, name)] as const),
    ),
  );
  for (const name of [...files.keys()].sort().reverse()) {
    const proof = name.endsWith(".json") ? readRecord<Proof>(files.get(name) ?? "") : undefined;
    if (proof && isSealed(proof)) yield proof;
  }
}

export const filledAt = (scratch: Scratch): number =>
  statSync(recordOf(scratch, "baseline"), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** The scratch in which a proof's patch was made, while that is still in the same use. */
export function scratchOf(machine: Machine, { scratch: made }: Proof): Scratch | undefined {
  const scratch = made && statOf(ownTempFolder(machine)) && scratchNamed(machine, made.id);
  return scratch && filledAt(scratch) === made?.filled ? scratch : undefined;
}

export function codeDigest(checkout: string, base: string): string {
  const paths = differencesFrom(checkout, base)
    .map(({ path }) => path)
    .filter((path) => kindOf(path) === "code");
  return digestOf(JSON.stringify(paths.sort().map((path) => [path, readContent(checkout, path)?.data])));
}

/** False once the patch differs from the one that the proof saw. */
export function stillHolds(machine: Machine, proof: Proof): boolean {
  const matches = (tree: string): boolean =>
    proof.patch.every(({ path, after }) => isSame(readContent(tree, path), after));
  if (!proof.scratch) return matches(proof.checkout) && proof.code === codeDigest(proof.checkout, proof.base);
  const scratch = scratchOf(machine, proof);
  const baseline = scratch && baselineOf(scratch);
  if (!scratch || !baseline) return true;
  const others = changesIn(scratch, baseline).work.filter((path) => !pathsIn(proof.patch).includes(path));
  return matches(scratch.path) && patchOf(others, scratch.path, baseline, proof.checkout).length === 0;
}

export const commandText = (command: string[]): string => command.map(quoteShell).join(" ");

export function proofLine({ naming: { command }, base, method, without, with: fixed }: Proof): string {
  const rate = without.failures < without.runs ? ` in ${without.failures} of ${without.runs} runs` : "";
  const before = without.tests?.failed ? counted(without.tests, "failed") : `exit ${without.exitCode}`;
  const after = fixed.tests ? counted(fixed.tests, "passed") : "exit 0";
  const how =
    method === "in-place" ? " Both ran in place." : fixed.runs > 1 ? ` Each side ran ${fixed.runs} times.` : "";
  return oneLine(
    redact(
      `Verified: \`${commandText(command)}\` fails without the fix (${before}${rate}, on ${shortCommit(base) || "no commit"}), and passes with it (${after}).${how}`,
    ),
  );
}

export const partsLines = ({ fixFiles, testFiles }: Pick<Proof, "fixFiles" | "testFiles">): string[] => [
  ...(fixFiles.length > 0 ? [`Taken for the fix: ${firstFew(fixFiles, 12)}`] : []),
  ...(testFiles.length > 0 ? [`Kept as tests: ${firstFew(testFiles, 12)}`] : []),
];

/** A proof as people and agents read it. */
export const proofLines = (proof: Proof): string[] => [
  ...partsLines(proof),
  "Without the fix:",
  ...proof.assertion.map((line) => `  ${line}`),
  ...(proof.suite ? [`Suite: \`${redact(proof.suite.command)}\` ${proof.suite.outcome}.`] : []),
  proofLine(proof),
];
