import { UserError } from "../core/errors";
import { writeInside } from "../core/inside";
import { jsonText } from "../core/json-file";
import type { Machine } from "../core/machine";
import { writeAtomic } from "../core/write";
import { appendNotes, archiveFolder, changingNotes } from "../memory/notebook";
import { memoryFolder } from "../memory/notes";
import { archiveFiles } from "./archive";
import { MAX_SNAPSHOT_BYTES, type planImport, type Snapshot, takeSnapshot } from "./snapshot";

export function exportTo(file: string, root: string): ReturnType<typeof takeSnapshot> {
  const { snapshot, secrets } = takeSnapshot(root);
  const text = jsonText(snapshot);
  if (Buffer.byteLength(text) > MAX_SNAPSHOT_BYTES)
    throw new UserError(`The snapshot would be over the limit of ${MAX_SNAPSHOT_BYTES / 1e6} MB.`);
  writeAtomic(file, text);
  return { snapshot, secrets };
}

/** Writes a snapshot's notes and files. Returns the archive of those that it replaced. */
export async function importInto(
  root: string,
  snapshot: Snapshot,
  files: ReturnType<typeof planImport>["agents"],
  machine: Machine,
): Promise<string | undefined> {
  if (snapshot.notes.length + snapshot.archivedNotes.length > 0)
    await changingNotes(root, () => {
      appendNotes(root, archiveFolder(root), snapshot.archivedNotes);
      appendNotes(root, memoryFolder(root), snapshot.notes);
    });
  const replaced = files.filter(({ action }) => action === "replace").map(({ file }) => file);
  const archive = replaced.length > 0 ? archiveFiles(machine, root, "import", replaced) : undefined;
  for (const { file, text, action } of files) if (action !== "keep") writeInside(root, file, text);
  return archive;
}
