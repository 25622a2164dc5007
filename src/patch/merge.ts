import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../core/errors";
import { type GitResult, runGit } from "../core/git";
import { firstFew } from "../core/values";
import { bytesOf, type Content, type ContentReader, contentText, isSame, type Patch } from "./content";

// One change is carried to places that may each hold something else: a commit, the index and the working files.

export interface Merged {
  /** Where they overlap, `ours` is kept. */
  content: Content | null;
  /** The first line of the overlap, or 0 if it is the whole file. */
  overlap?: number;
}

const MARKER_SIZE = 21;

function mergeLines(base: Content, ours: Content, theirs: Content): Merged {
  const folder = mkdtempSync(join(tmpdir(), "away-team-merge-"));
  try {
    const sides = { ours, base, theirs };
    for (const [name, content] of Object.entries(sides)) writeFileSync(join(folder, name), bytesOf(content));
    const mergeFile = (flag: string): GitResult => runGit(folder, ["merge-file", "-p", flag, ...Object.keys(sides)]);
    const { status, stdout } = mergeFile(`--marker-size=${MARKER_SIZE}`);
    const isBinary = status === null || status > 127;
    if (isBinary) return { content: ours, overlap: 0 };
    const mode = ours.mode === base.mode ? theirs.mode : ours.mode;
    if (status === 0) return { content: { mode, data: stdout.toString("base64") } };
    const lines = stdout.toString().split("\n");
    return {
      content: { mode, data: mergeFile("--ours").stdout.toString("base64") },
      overlap: lines.findIndex((line) => line.startsWith("<".repeat(MARKER_SIZE))) + 1,
    };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

const hasCrLf = (content: Content): boolean => bytesOf(content).includes("\r\n");

function withEndingsOf(model: Content, content: Content): Content {
  const bytes = bytesOf(content);
  if (bytes.includes(0)) return content;
  const text = bytes.toString("latin1").replace(/\r?\n/g, hasCrLf(model) ? "\r\n" : "\n");
  return { ...content, data: Buffer.from(text, "latin1").toString("base64") };
}

/** Makes the change from `base` to `theirs` in `ours`, which keeps its own line endings. */
export function merge(base: Content | null, ours: Content | null, theirs: Content | null): Merged {
  if (isSame(ours, base) || isSame(ours, theirs)) return { content: theirs };
  if (isSame(base, theirs)) return { content: ours };
  if (!base || !ours || !theirs) return { content: ours, overlap: 0 };
  if ([base, ours, theirs].some(({ mode }) => mode === "120000")) return { content: ours, overlap: 0 };
  if (hasCrLf(ours) === hasCrLf(base)) return mergeLines(base, ours, theirs);
  return mergeLines(withEndingsOf(ours, base), ours, withEndingsOf(ours, theirs));
}

export interface Rebased {
  patch: Patch;
  /** As `PATH:LINE`, or `PATH` for a whole file. */
  overlaps: string[];
  overlappingFiles: string[];
}

/** The same change, made to the files that `read` gives. */
export function rebasePatch(patch: Patch, read: ContentReader): Rebased {
  const rebased: Rebased = { patch: [], overlaps: [], overlappingFiles: [] };
  for (const { path, before, after } of patch) {
    const present = read(path);
    const { content, overlap } = merge(before, present, after);
    rebased.patch.push({ path, before: present, after: content });
    if (overlap === undefined) continue;
    rebased.overlaps.push(overlap ? `${path}:${overlap}` : path);
    rebased.overlappingFiles.push(path);
  }
  return rebased;
}

export function refuseOverlaps(overlaps: string[]): void {
  if (overlaps.length === 0) return;
  throw new UserError(
    `The patch overlaps other work at ${firstFew(overlaps, 8)}. Nothing was changed. Commit or move that work, or prove the fix again on top of it.`,
  );
}

/** Whether a file has the marks that git leaves when it merges two commits by their ids. */
export const hasConflictMarks = (content: Content | null): boolean =>
  /^(<{7}|>{7}) [\da-f]{40}/m.test(contentText(content));
