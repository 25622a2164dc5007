import { createTwoFilesPatch, diffLines } from "diff";
import { plural, sumOf } from "../core/values";
import { contentText, type FileChange, type Patch } from "./content";

const MAX_TEXT = 4_000_000;
const MAX_FILES = 30;

/** Both sides as text, unless the file is binary or too long to compare. */
export function textsOf({ before, after }: FileChange): [string, string] | undefined {
  const [old = "", fresh = ""] = [before, after].map((content) => contentText(content).replaceAll("\r\n", "\n"));
  return old.includes("\0") || fresh.includes("\0") || old.length + fresh.length > MAX_TEXT ? undefined : [old, fresh];
}

function countsOf(change: FileChange): string {
  const texts = textsOf(change);
  const parts = texts && diffLines(...texts, { timeout: 2000 });
  if (!parts) return "changed";
  const total = (side: "added" | "removed"): number => sumOf(parts, (part) => (part[side] ? part.count : 0));
  return `+${total("added")} -${total("removed")}`;
}

/** Each file, with the lines that it gains and loses. */
export function diffstatLines(patch: Patch): string[] {
  const shown = patch.slice(0, MAX_FILES);
  const width = Math.max(0, ...shown.map(({ path }) => path.length));
  const rest = patch.length - shown.length;
  const lines = shown.map((change) => `  ${change.path.padEnd(width)}  ${countsOf(change)}`);
  return rest > 0 ? [...lines, `  and ${plural(rest, "more file")}`] : lines;
}

/** A patch as a unified diff. */
export const unifiedDiff = (patch: Patch): string =>
  patch
    .map((change) => {
      const { path, before, after } = change;
      const texts = textsOf(change);
      const titles = [before ? `a/${path}` : "/dev/null", after ? `b/${path}` : "/dev/null"] as const;
      const diff = texts && createTwoFilesPatch(...titles, ...texts, undefined, undefined, { timeout: 2000 });
      return diff ? diff.replace(/^=+\n/, "") : `${path} changes, and is binary or too long to show\n`;
    })
    .join("");
