import MarkdownIt from "markdown-it";
import { oneLine } from "../core/values";

/** A piece of a file of notes. The pieces' sources, joined, are the file. */
export interface Block {
  source: string;
  /** `text` is a paragraph, a quotation or code. `other` says nothing: a heading, a comment, blank lines. */
  kind: "item" | "text" | "other";
  /** The headings that it stands under, and the line that introduces its list. */
  headings: string[];
}

const parser = new MarkdownIt("commonmark").disable("inline");

/** A title that only says whose notes these are. */
const PLAIN_TITLE = /^(notes of \S+|(team |project |crew )?(notes|memory)|team|decisions)$/i;
const CONFLICT_MARK = /^(<{7} |={7}\s*$|>{7} )/;
const FENCE = /^\s*(```|~~~)/;

/** The lines as the parser may see them: with no mark of a merge conflict, and no opener that would swallow all below it. */
function parseable(lines: string[]): string[] {
  const hasConflict = lines.some((line) => line.startsWith("<<<<<<< "));
  const fences = lines.flatMap((line, at) => (FENCE.test(line) ? at : []));
  const openFence = fences.length % 2 === 1 ? fences.at(-1) : undefined;
  const lastCommentEnd = lines.findLastIndex((line) => line.includes("-->"));
  const isLeftOut = (line: string, at: number): boolean =>
    at === openFence || (hasConflict && CONFLICT_MARK.test(line)) || (at > lastCommentEnd && /^\s*<!--/.test(line));
  // With one kind of line ending, an emptied line cannot run into a CR above it.
  const plain = lines.map((line) => line.replace(/^\uFEFF/, "").replace(/\r\n?$/, "\n"));
  return plain.map((line, at) => (isLeftOut(line, at) ? "\n" : line));
}

export function blocksOf(text: string): Block[] {
  const lines = text.split(/(?<=\n|\r(?!\n))/);
  const seen = parseable(lines);
  const tokens = parser.parse(seen.join(""), {});
  const blocks: Block[] = [];
  const titles: string[] = [];
  let leadIn: string[] = [];
  let taken = 0;
  const takeUpTo = (end: number, kind: Block["kind"]): void => {
    const headings = [...titles.filter(Boolean), ...leadIn];
    const above = blocks.at(-1);
    // Code that follows a note with no blank line is part of it.
    if (kind === "text" && above && above.kind !== "other") above.source += lines.slice(taken, end).join("");
    else if (end > taken) blocks.push({ source: lines.slice(taken, end).join(""), kind, headings });
    taken = Math.max(taken, end);
  };
  for (const [at, { type, tag, level, map }] of tokens.entries()) {
    const isItem = type === "list_item_open" && level === 1;
    if (level === 0 && type.endsWith("list_close")) leadIn = [];
    if (!map || (level > 0 && !isItem) || type.endsWith("list_open")) continue;
    const [start, end] = map;
    const words = oneLine(tokens[at + 1]?.content ?? "");
    const introduces = type === "paragraph_open" && /:\W*$/.test(words) && tokens[at + 3]?.type.endsWith("list_open");
    const label = words.replace(/:(\W*)$/, "$1");
    if (type === "heading_open") {
      titles.length = Number(tag.slice(1));
      titles[titles.length - 1] = PLAIN_TITLE.test(label) ? "" : label;
    }
    if (introduces) leadIn = [label];
    takeUpTo(start, "other");
    const lastFilled = seen.slice(start, end).findLastIndex((line) => line.trim() !== "");
    const isNote = !introduces && type !== "heading_open" && type !== "hr";
    const kind = isNote ? "text" : "other";
    takeUpTo(start + lastFilled + 1, isItem ? "item" : kind);
  }
  takeUpTo(lines.length, "other");
  return blocks;
}
