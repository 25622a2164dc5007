import { copyFileSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { folderNameOf, type Machine, ownTempFolder, repositoryFolder } from "../core/machine";
import { listFolder, readText, statOf } from "../core/read";
import { repositoryOf } from "../core/repository";
import { parseLine } from "../core/values";
import { saveRecord, unlessClosed } from "../core/write";
import { privateFolder } from "../scratch/records";
import { openProof, type Proof, scratchWorkOf, workKeyOf } from "./proof";
import { storyFile } from "./stories";

// Proofs are kept in the state folder, each with its whole patch. A host's sandbox closes that folder, so `verify` writes
// to the temp folder too, and the hook moves the proof over when the agent stops.

/** How many proofs are kept that do not wait. */
const KEPT = 100;

const lastingProofs = (machine: Machine, checkout: string): string =>
  join(repositoryFolder(machine, "state", checkout), "proofs");

const tempProofs = (machine: Machine, checkout: string): string =>
  join(privateFolder(machine), "proofs", folderNameOf(repositoryOf(checkout)));

const foldersOf = (machine: Machine, checkout: string): string[] => [
  ...(statOf(ownTempFolder(machine)) ? [tempProofs(machine, checkout)] : []),
  lastingProofs(machine, checkout),
];

const fileNameOf = ({ time, id }: Proof): string => `${time.replace(/\D/g, "")}-${id}.json`;

/** A repository's proofs, the newest first. Each is read only when it is reached. */
export function* proofsOf(machine: Machine, checkout: string, onDamage?: (file: string) => void): Generator<Proof> {
  const named = foldersOf(machine, checkout).flatMap((folder) =>
    listFolder(folder).map((name) => [name, join(folder, name)] as const),
  );
  for (const [name, file] of [...new Map(named)].sort(([a], [b]) => (a < b ? 1 : -1))) {
    if (!name.endsWith(".json")) continue;
    const proof = openProof(parseLine(readText(file) ?? "") ?? {});
    // A patch outlives the worktree that it was made for, as triage's do.
    if (proof) yield scratchWorkOf(proof) && !existsSync(proof.checkout) ? { ...proof, checkout } : proof;
    else if (existsSync(file)) onDamage?.(file);
  }
}

export const proofWithId = (machine: Machine, checkout: string, id: string | undefined): Proof | undefined =>
  id ? proofsOf(machine, checkout).find((proof) => proof.id === id) : undefined;

function removeProof(machine: Machine, proof: Proof): void {
  for (const folder of foldersOf(machine, proof.checkout))
    unlessClosed(() => rmSync(join(folder, fileNameOf(proof)), { force: true }));
}

/** Records a verdict. It takes the place of the earlier ones on the same work. */
export function saveProof(machine: Machine, proof: Proof): void {
  const earlier = [...proofsOf(machine, proof.checkout)];
  // One that was read from the store is saved already, and would lose its seal if it were of an earlier version.
  if (!earlier.some(({ id }) => id === proof.id))
    saveRecord(join(tempProofs(machine, proof.checkout), fileNameOf(proof)), proof);
  unlessClosed(() => keepProof(machine, proof));
  for (const other of earlier)
    if (other.id !== proof.id && workKeyOf(other) === workKeyOf(proof)) removeProof(machine, other);
}

/** Moves a proof to where it outlasts the temp folder. */
export function keepProof(machine: Machine, proof: Proof): void {
  const temporary = join(tempProofs(machine, proof.checkout), fileNameOf(proof));
  const lasting = join(lastingProofs(machine, proof.checkout), fileNameOf(proof));
  if (!existsSync(temporary)) return;
  mkdirSync(dirname(lasting), { recursive: true, mode: 0o700 });
  copyFileSync(temporary, `${lasting}.partial`);
  renameSync(`${lasting}.partial`, lasting);
  rmSync(temporary, { force: true });
}

/** Forgets every proof of this work, and its story. */
export function forgetWork(machine: Machine, proof: Proof): void {
  for (const other of [...proofsOf(machine, proof.checkout)])
    if (workKeyOf(other) === workKeyOf(proof)) removeProof(machine, other);
  unlessClosed(() => rmSync(storyFile(machine, proof), { force: true }));
}

/** Removes old proofs, apart from those that wait. */
export function pruneProofs(machine: Machine, checkout: string, waiting: () => Proof[]): void {
  const count = foldersOf(machine, checkout).flatMap(listFolder).length;
  if (count <= KEPT) return;
  const kept = new Set(waiting().map(workKeyOf));
  const done = [...proofsOf(machine, checkout)].filter((proof) => !kept.has(workKeyOf(proof)));
  for (const proof of done.slice(KEPT)) forgetWork(machine, proof);
}
