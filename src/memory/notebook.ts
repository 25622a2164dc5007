import { appendFileSync, existsSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { requireInside, writeInside } from "../core/inside";
import { withLock } from "../core/lock";
import { readExactly } from "../core/read";
import { unique } from "../core/values";
import { memoryFolder, type Note, noteLine, readNotes } from "./notes";

export const MAX_NOTE_LENGTH = 1000;

export const archiveFolder = (root: string): string => join(memoryFolder(root), "archive");

const heading = (owner: string): string =>
  `# Notes of ${owner}\n\n<!-- away-team memory, format 1: one note to a list item -->\n\n`;

/** Runs a change to the notes, one process at a time. The lock lies beside them, since a sandbox may allow no other folder. */
export async function changingNotes<T>(root: string, change: () => T): Promise<T> {
  const attributes = requireInside(root, join(memoryFolder(root), ".gitattributes"));
  return withLock(join(memoryFolder(root), ".lock"), () => {
    // Git then keeps the lines of both branches, and reports no conflict.
    if (!existsSync(attributes)) writeInside(root, attributes, "*.md merge=union\n");
    return change();
  });
}

/** Appends lines to an owner's file in `folder`, in that file's own line endings. */
function appendLines(root: string, folder: string, owner: string, lines: string): void {
  const file = requireInside(root, join(folder, `${owner}.md`));
  const old = readExactly(file) ?? "";
  const lineBreak = old.endsWith("\n") ? "" : "\n";
  const text = (old === "" ? heading(owner) : lineBreak) + lines;
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, old.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
}

/** Adds those notes that `folder` does not hold yet, and counts them. */
export function appendNotes(root: string, folder: string, notes: Note[]): number {
  let added = 0;
  for (const [owner, own] of Map.groupBy(notes, (note) => note.owner)) {
    const known = new Set(readNotes(folder, owner).map(noteLine));
    const fresh = unique(own.map(noteLine)).filter((line) => !known.has(line));
    if (fresh.length > 0) appendLines(root, folder, owner, fresh.join(""));
    added += fresh.length;
  }
  return added;
}
