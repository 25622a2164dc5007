import { existsSync, readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { UserError } from "../core/errors";
import { escapeRegExp } from "../core/quote";
import { redact } from "../core/redact";
import { decodeText } from "../core/text";
import { plural } from "../core/values";
import { type Definition, definitionsOf, enclosing } from "./syntax/definitions";
import { linesOf, numbered } from "./window";

const MAX_FILE_BYTES = 10_000_000;
const MAX_LINES = 150;
/** Whoever names both ends of a range would only ask again for the rest. */
const MAX_LINES_OF_RANGE = 400;
/** How much is shown around a line, of a definition that is too long to show whole. */
const LINES_OF_LONG = 60;
const MAX_MATCHES = 4;
const AROUND = 15;

export interface Shown {
  target: string;
  title: string;
  lines: string[];
  /** What was left out, and how to see it. */
  omitted?: string | undefined;
}

interface Source {
  path: string;
  lines: string[];
  definitions: Definition[] | undefined;
}

type Part = Omit<Shown, "target">;

function range(
  { path, lines }: Source,
  start: number,
  end: number,
  name = "",
  marked?: number,
  most = MAX_LINES,
): Part {
  const first = Math.max(1, start);
  const last = Math.min(end, lines.length);
  const from = Math.max(first, Math.min((marked ?? 0) - most / 2, last - most + 1));
  const to = Math.min(last, from + most - 1);
  const gaps = [from > first && `${path}:${first}-${from - 1}`, to < last && `${path}:${to + 1}-${last}`].filter(
    Boolean,
  );
  return {
    title: `${path}:${from}-${to} ${name}`.trim(),
    lines: numbered(lines, from, to, marked),
    omitted: gaps.join(" and ") || undefined,
  };
}

function outline(title: string, definitions: Definition[]): Part {
  const top = definitions[0]?.depth ?? 0;
  const upTo = (depth: number): Definition[] => definitions.filter((each) => each.depth <= top + depth);
  const shown = ([2, 1].map(upTo).find((kept) => kept.length <= MAX_LINES) ?? upTo(0)).slice(0, MAX_LINES);
  const lines = shown.map(({ start, end, depth, signature }) =>
    redact(`${start}-${end} ${"  ".repeat(depth - top)}${signature}`, true),
  );
  return {
    title,
    lines,
    omitted:
      shown.length < definitions.length
        ? `${plural(definitions.length - shown.length, "definition")}; ask for one by name`
        : undefined,
  };
}

function bySymbol(source: Source, symbol: string): Part[] {
  const { path, lines, definitions = [] } = source;
  const wanted = symbol.replace(/::|#|->/g, ".").replace(/\(\)$/, "");
  const matching = (fold: (text: string) => string): Definition[] =>
    definitions.filter((each) => `.${fold(each.path)}`.endsWith(`.${fold(wanted)}`));
  const found =
    [matching((text) => text), matching((text) => text.toLowerCase())].find((matches) => matches.length > 0) ?? [];
  const parts = found.slice(0, MAX_MATCHES).map((definition, at) => {
    const { start, end } = definition;
    const members = definitions.filter(
      (each) => each.start >= start && each.end <= end && each.depth >= definition.depth,
    );
    const part =
      end - start >= MAX_LINES && members.length > 3
        ? outline(`${path}:${start}-${end} ${definition.path}, in outline`, members)
        : range(source, start, end, definition.path);
    const others = at === MAX_MATCHES - 1 ? found.slice(MAX_MATCHES, 40).map((each) => each.path) : [];
    return { ...part, omitted: [part.omitted, ...others].filter(Boolean).join(", ") || undefined };
  });
  if (parts.length > 0) return parts;
  const pattern = new RegExp(`(?<!\\w)${escapeRegExp(symbol)}(?!\\w)`);
  const line = lines.findIndex((text) => pattern.test(text)) + 1;
  if (line === 0) throw new UserError(`${path} does not mention ${symbol}.`);
  return [range(source, line - 3, line + AROUND * 2, `(the first mention of ${symbol})`, line)];
}

function partsOf(source: Source, place: string | undefined): Part[] {
  const { path, lines, definitions } = source;
  if (!place)
    return [
      definitions?.length
        ? outline(`${path}, ${plural(lines.length, "line")}`, definitions)
        : range(source, 1, lines.length),
    ];
  const [, from, to] = /^L?(\d+)(?:-L?(\d+)|:\d+)?:?$/.exec(place) ?? [];
  if (!from) return bySymbol(source, place);
  const line = Number(from);
  if (line < 1 || line > lines.length)
    throw new UserError(`${path} has ${plural(lines.length, "line")}, so no line ${line}.`);
  if (to && Number(to) < line) throw new UserError(`${path}:${place} ends before it starts.`);
  if (to) return [range(source, line, Number(to), "", undefined, MAX_LINES_OF_RANGE)];
  const holder = enclosing(definitions ?? [], line);
  if (!holder || holder.start === holder.end) return [range(source, line - AROUND, line + AROUND, "", line)];
  const isLong = holder.end - holder.start >= MAX_LINES;
  return [range(source, holder.start, holder.end, holder.path, line, isLong ? LINES_OF_LONG : MAX_LINES)];
}

/** `FILE`, `FILE:LINE`, `FILE:FROM-TO` or `FILE:SYMBOL`, looked for in each of `folders`. */
export async function showTarget(target: string, folders: string[]): Promise<Shown[]> {
  const locate = (path: string): string | undefined => folders.map((folder) => resolve(folder, path)).find(existsSync);
  const [, path = target, place] = locate(target) ? [] : (/^((?:[a-z]:[\\/])?[^:]+):+(.*)$/i.exec(target) ?? []);
  const file = locate(path);
  if (!file || !statSync(file).isFile()) throw new UserError(`${path} is not a file.`);
  if (statSync(file).size > MAX_FILE_BYTES)
    throw new UserError(`${path} is over the limit of ${MAX_FILE_BYTES / 1e6} MB. Search it instead.`);
  const text = decodeText(readFileSync(file));
  if (text.includes("\0")) throw new UserError(`${path} is not text.`);
  const source = { path, lines: linesOf(text, path), definitions: await definitionsOf(path, text) };
  return partsOf(source, place).map((part) => ({ target, ...part }));
}
