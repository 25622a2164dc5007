import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { kindOf, sourceText } from "../../core/files";
import { splitNul, tryGit } from "../../core/git";
import { unlessMissing } from "../../core/read";
import type { Report } from "../report";

const MAX_CITED_FILE = 50_000_000;
const MAX_PATH = 300;
const CITATION =
  /(?<![^\s,;])([^\s,;]*?(?:\.[a-z]\w{0,9}|\/\p{L}[\p{L}\d_-]*|[A-Z][a-z]+file))[`*]*:L?(\d+)(?![\w.]\d|\w)/giu;
const SYMBOL_CITATION = /([\w./-]+\.[a-z]\w{0,9}):(?:[\w$]+\.)*([a-z_$][\w$]*)/gi;
const HOST = /^(localhost|[\w.-]+\.(com|org|net|io|dev|app|local|internal|example|test|invalid|lan|svc|cloud))$/i;

export interface CitedSources {
  /** Where a cited path may start from, the top of the checkout first. */
  folders: string[];
  /** Commits in which a file that the work has deleted may still be found. */
  commits: string[];
}

const linesIn = (text: string): number => text.replace(/\n$/, "").split("\n").length;

function lengthOf(path: string): number | undefined {
  const stat = unlessMissing(() => statSync(path, { throwIfNoEntry: false }));
  if (!stat?.isFile()) return undefined;
  return stat.size > MAX_CITED_FILE ? Infinity : linesIn(readFileSync(path, "latin1"));
}

/** A path may hold spaces and brackets, so it may begin at any word before its end. The longest reading comes first. */
function readingsOf(before: string, word: string): string[] {
  const text = before.slice(-MAX_PATH).replace(/^[\s\S]*\n/, "") + word;
  const starts = [...text.matchAll(/(?<![^\s`*"'([<:])\S/g)].map(({ index }) => index);
  // Within the last word, a bracket after a folder is part of the path.
  return starts.filter((at) => !text.slice(text.length - word.length, at).includes("/")).map((at) => text.slice(at));
}

function lengthsOf(readings: string[], { folders, commits }: CitedSources): number[] {
  const present = readings.flatMap((path) => folders.flatMap((folder) => lengthOf(resolve(folder, path)) ?? []));
  if (present.length > 0) return present;
  const [root = "."] = folders;
  // A path that is only cut short at the front is forgiven.
  const named = (file: string): boolean =>
    readings.some((path) => `/${file}`.endsWith(`/${path.replaceAll("\\", "/")}`));
  const shortened = splitNul(tryGit(root, "ls-files", "-z"))
    .filter(named)
    .flatMap((file) => lengthOf(resolve(root, file)) ?? []);
  if (shortened.length > 0) return shortened;
  return commits.flatMap((commit) =>
    splitNul(tryGit(root, "diff", "--name-only", "--no-renames", "--diff-filter=D", "-z", commit))
      .filter(named)
      .map((file) => linesIn(tryGit(root, "show", `${commit}:${file}`) ?? "")),
  );
}

/** `show` takes `path:Symbol`, so an agent that has read by symbol cites in that way. */
const citesSymbol = (text: string, { folders }: CitedSources): boolean =>
  [...text.matchAll(SYMBOL_CITATION)].some(([, path = "", name = ""]) =>
    folders.some((folder) => sourceText(folder, path).includes(name)),
  );

/** Each `path:line` of a report that is not there. */
export function citationProblems({ format, fields }: Report, sources: CitedSources): string[] {
  const text = format.cites
    .map((name) => fields[name] ?? "")
    .join("\n")
    .replace(/\w+:\/\/\S+/g, "");
  let cited = 0;
  const problems = [...text.matchAll(CITATION)].flatMap(({ 1: word = "", 2: line, index }) => {
    const readings = readingsOf(text.slice(0, index), word);
    const path = readings.find((each) => each.length <= word.length && /^[\p{L}\d._/]/u.test(each)) ?? word;
    const lengths = lengthsOf(readings, sources);
    const isAddress = HOST.test(path) || (!path.includes("/") && kindOf(path) === "other" && Number(line) > 1023);
    if (lengths.length === 0 && isAddress) return [];
    cited++;
    if (lengths.length === 0) return `${path} does not exist`;
    return lengths.some((length) => Number(line) >= 1 && Number(line) <= length)
      ? []
      : `${path} has ${lengths[0]} lines, so no line ${line}`;
  });
  const citesNothing = cited === 0 && text.trim() !== "" && !citesSymbol(text, sources);
  return citesNothing && format.mustCite ? [`${format.cites[0]} cites no path:line`] : problems;
}
