import type { Definition } from "../syntax/definitions";
import { linesOf, numbered } from "../window";
import type { Query } from "./query";
import { countTerms } from "./scan";

export interface Excerpt {
  path: string;
  /** The definition that it is from. */
  name: string;
  start: number;
  end: number;
  code: string[];
}

/** What a piece of text shares with the report. */
export type Valuer = (text: string) => number;

export const valuerOf =
  ({ table }: Query, worth: number[]): Valuer =>
  (text) =>
    [...countTerms(Buffer.from(text), table).terms.keys()].reduce((sum, id) => sum + (worth[id] ?? 0), 0);

/** The definitions whose name and body share the most with the report. */
export function likeliest(definitions: Definition[], text: string, valueIn: Valuer): Definition[] {
  const lines = text.split("\n");
  return definitions
    .filter(({ depth }, at) => (definitions[at + 1]?.depth ?? 0) <= depth || depth > 0)
    .map((definition) => {
      const { start, end, path } = definition;
      return {
        definition,
        score: valueIn(path) + valueIn(lines.slice(start - 1, end).join("\n")) / Math.log(10 + end - start),
      };
    })
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ definition }) => definition);
}

/** A definition's code: all of it, or the stretch of it that shares the most with the report. */
export function excerptOf(
  path: string,
  text: string,
  { path: name, ...span }: Pick<Definition, "path" | "start" | "end">,
  most: number,
  valueIn: Valuer,
): Excerpt {
  const lines = linesOf(text, path);
  let start = span.start;
  let best = -1;
  for (let from = span.start; from + most - 1 <= span.end; from += 5) {
    const value = valueIn(lines.slice(from - 1, from + most - 1).join("\n"));
    if (value > best) start = from;
    best = Math.max(best, value);
  }
  const end = Math.min(span.end, start + most - 1);
  return { path, name, start, end, code: numbered(lines, start, end) };
}
