import { sourceText } from "../../core/files";
import { highestFirst } from "../../core/values";
import { cachedDefinitions } from "../syntax/cache";
import type { Definition } from "../syntax/definitions";
import { linesOf, numbered } from "../window";
import type { Matcher } from "./match";

// Where in a file the report's words come together.

/** A file with no definitions is read in windows of this many lines. */
const WINDOW_LINES = 40;
const AVERAGE_LINES = 30;
/** A function that is longer than this, and holds others, is a module in all but name. */
const MAX_FUNCTION_LINES = 150;

export interface Passage extends Pick<Definition, "path" | "start" | "end" | "isType"> {
  /** What its text, and its name with its owners' names, share with the report. */
  inBody: number;
  inName: number;
}

export interface Excerpt {
  path: string;
  /** The definition that it is from. */
  name: string;
  start: number;
  end: number;
  code: string[];
}

function windowsOf(lines: string[]): Omit<Passage, "inBody" | "inName">[] {
  return Array.from({ length: Math.ceil(lines.length / WINDOW_LINES) }, (_, at) => ({
    path: "",
    start: at * WINDOW_LINES + 1,
    end: Math.min(lines.length, (at + 1) * WINDOW_LINES),
    isType: false,
  }));
}

/** A class is judged by what comes before its first member, since each member is judged by itself. */
function withoutMembers(definition: Definition, at: number, all: Definition[]): Definition {
  const next = all[at + 1];
  const isContainer = definition.isType || definition.end - definition.start >= MAX_FUNCTION_LINES;
  if (!isContainer || !next || next.depth <= definition.depth) return definition;
  return { ...definition, end: Math.max(definition.start, next.start - 1) };
}

export async function passagesOf(root: string, file: string, matcher: Matcher, cache: string): Promise<Passage[]> {
  const text = sourceText(root, file);
  const lines = text.split("\n");
  const definitions = await cachedDefinitions(file, text, cache);
  const spans = definitions.length > 0 ? definitions.map(withoutMembers) : windowsOf(lines);
  return spans.map(({ path, start, end, isType }) => ({
    path,
    start,
    end,
    isType,
    inBody: matcher.relevanceOf(lines.slice(start - 1, end).join("\n"), (end - start + 1) / AVERAGE_LINES),
    inName: matcher.sharedWith(path),
  }));
}

/** The passages that a fix is likeliest to change, the best first. A bug seldom lies in a declaration, or in one line. */
export function likeliest(passages: Passage[]): Passage[] {
  const most = (key: "inBody" | "inName"): number => passages.reduce((best, each) => Math.max(best, each[key]), 1e-9);
  const [mostInBody, mostInName] = [most("inBody"), most("inName")];
  const scoreOf = ({ inBody, inName, start, end, isType }: Passage): number => {
    const size = Math.log(1 + Math.min(end - start + 1, 80)) / Math.log(81);
    return inBody / mostInBody + (0.8 * inName) / mostInName + size - (isType ? 0.4 : 0);
  };
  return highestFirst(passages, scoreOf).filter(({ inBody }) => inBody > 0);
}

/** A passage's code: all of it, or the stretch of `most` lines that shares the most with the report. */
export function excerptOf(
  path: string,
  text: string,
  passage: Pick<Passage, "path" | "start" | "end">,
  most: number,
  matcher: Matcher,
): Excerpt {
  const lines = linesOf(text, path);
  let start = passage.start;
  let best = -1;
  for (let from = passage.start; from + most - 1 <= passage.end; from += 5) {
    const value = matcher.sharedWith(lines.slice(from - 1, from + most - 1).join("\n"));
    if (value > best) start = from;
    best = Math.max(best, value);
  }
  const end = Math.min(passage.end, start + most - 1);
  return { path, name: passage.path, start, end, code: numbered(lines, start, end) };
}
