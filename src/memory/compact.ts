import { lstatSync } from "node:fs";
import { join } from "node:path";
import { writeInside } from "../core/inside";
import { readExactly } from "../core/read";
import { highestFirst, unique, words } from "../core/values";
import { blocksOf } from "./blocks";
import { appendNotes, archiveFolder } from "./notebook";
import { memoryFolder, type Note, noteIn, noteLine, ownersIn, TEAM } from "./notes";

/** How many of an owner's newest notes stay. The team's decisions stay whatever their age. */
export const KEPT_NOTES = { plain: 200, deep: 50 };

const FILLERS = new Set(words("a an the is are was were be been of that this it its please always just we"));

export interface Compaction {
  owner: string;
  before: number;
  merged: number;
  /** Notes that were moved for their age. */
  aged: number;
  after: number;
  /** What goes to the archive: the aged notes, and the wordings that a merge gave up. */
  archived: Note[];
  text: string;
}

/** What two notes share when they say the same. Signs stay, since `a < b` is not `a > b`. */
function keyOf({ kind, text }: Note, isDeep: boolean): string {
  const parts = text
    .toLowerCase()
    .replace(/[.!\s]+$/, "")
    .split(/[\s,;`"]+/)
    .filter(Boolean);
  const stance = isDeep && kind !== "ruled-out" ? "so" : kind;
  return `${stance} ${parts.filter((part) => !isDeep || !FILLERS.has(part)).join(" ")} `;
}

function compactOwner(text: string, owner: string, isDeep: boolean, known: Set<string>): Compaction {
  // Only list items move. Whatever else someone wrote stays as it is.
  const blocks = blocksOf(text).map((block) => {
    const note = block.kind === "item" ? noteIn(block, owner) : undefined;
    return { block: block.source, note, key: note ? keyOf(note, isDeep) : "", stays: true };
  });
  const notes = blocks.filter(({ note }) => note).reverse();
  const sorted = isDeep ? unique(notes.map(({ key }) => key)).sort() : [];
  const outgrown = new Set(sorted.filter((key, at) => words(key).length > 4 && sorted[at + 1]?.startsWith(key)));
  const seen = new Set<string>();
  let merged = 0;
  let aged = 0;
  let after = 0;
  for (const entry of notes) {
    const isTwin = seen.has(entry.key) || outgrown.has(entry.key) || (isDeep && known.has(entry.key));
    const isOld = after >= KEPT_NOTES[isDeep ? "deep" : "plain"] && entry.note?.kind !== "decision";
    seen.add(entry.key);
    entry.stays = !isTwin && !isOld;
    if (isTwin) merged++;
    else if (isOld) aged++;
    else after++;
  }
  const kept = blocks.filter(({ stays }) => stays);
  if (owner === TEAM) for (const { key } of kept) known.add(key);
  const lines = new Set(kept.flatMap(({ note }) => (note ? noteLine(note) : [])));
  const archived = blocks.flatMap(({ note }) => (note && !lines.has(noteLine(note)) ? note : []));
  return { owner, before: notes.length, merged, aged, after, archived, text: kept.map(({ block }) => block).join("") };
}

export function planCompaction(root: string, isDeep: boolean): Compaction[] {
  const folder = memoryFolder(root);
  const known = new Set<string>();
  const owners = highestFirst(ownersIn(folder), (owner) => owner === TEAM);
  return owners
    .filter((owner) => lstatSync(join(folder, `${owner}.md`)).isFile())
    .map((owner) => compactOwner(readExactly(join(folder, `${owner}.md`)) ?? "", owner, isDeep, known));
}

/** The archive is written first, so a run that is killed loses nothing. */
export function applyCompaction(root: string, plan: Compaction[]): void {
  for (const { owner, archived, text, before, after } of plan) {
    appendNotes(root, archiveFolder(root), archived);
    if (after < before) writeInside(root, join(memoryFolder(root), `${owner}.md`), text);
  }
}
