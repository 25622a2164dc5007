import { sourceText } from "../../core/files";
import { clip, lowestFirst, uniqueBy } from "../../core/values";
import type { Passage } from "./passages";

// A report names the way in, and the cause often lies one call further. An outline lets the agent read both in one call.

const MAX_CALLED = 14;
/** A name that more definitions than this have says nothing of which is called. */
const MAX_NAMESAKES = 2;
const TELLING_LENGTH = 8;

/** A short method of some other object, such as `get` or `push`, is most often a library's. */
const CALL = /(?:(?<![\w.])\w+|(?<=\b(?:self|this|\w)\.)\w+|\w{8,})(?=\()/g;

export type Span = Pick<Passage, "path" | "start" | "end">;

export interface Outline {
  path: string;
  /** What the likeliest definitions call in this file. */
  symbols: Span[];
}

export interface ParsedFile {
  path: string;
  passages: Passage[];
  likeliest: Span[];
}

const lastName = ({ path }: Span): string => path.split(".").at(-1) ?? "";

/** The definitions, among these files, that their likeliest ones call. */
export function calledBy(root: string, files: ParsedFile[]): Outline[] {
  const all = files.flatMap(({ path: file, passages }) => passages.map((passage) => ({ file, passage })));
  const byName = Map.groupBy(all, ({ passage }) => lastName(passage));
  const isListed = ({ file, passage }: (typeof all)[number]): boolean =>
    files.some(({ path, likeliest }) => path === file && likeliest.some(({ start }) => start === passage.start));
  const called = files.flatMap(({ path, likeliest }) => {
    const lines = likeliest.length > 0 ? sourceText(root, path).split("\n") : [];
    const names = likeliest.flatMap(({ start, end }) => lines.slice(start, end).join("\n").match(CALL) ?? []);
    return names.flatMap((name) => {
      const namesakes = byName.get(name) ?? [];
      // A short method in another file is more likely to share its name with a built-in, such as `len`.
      const isLikely = ({ file, passage }: (typeof all)[number]): boolean =>
        file === path || passage.path === name || name.length >= TELLING_LENGTH;
      return namesakes.length <= MAX_NAMESAKES ? namesakes.filter(isLikely) : [];
    });
  });
  const kept = uniqueBy(called, ({ passage }) => passage)
    .filter((each) => !isListed(each))
    .slice(0, MAX_CALLED);
  return [...Map.groupBy(kept, ({ file }) => file)].map(([path, own]) => ({
    path,
    symbols: lowestFirst(own, ({ passage }) => passage.start).map(({ passage: { path: name, start, end } }) => ({
      path: clip(name, 80),
      start,
      end,
    })),
  }));
}
