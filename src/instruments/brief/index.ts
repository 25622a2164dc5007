import { splitNul, tryGit } from "../../core/git";
import { type Machine, repositoryFolder } from "../../core/machine";
import { redact } from "../../core/redact";
import { clip } from "../../core/values";
import { folderOf, isTest, kindOf, listFiles, sourceText, stemOf } from "../files";
import { codemapIn } from "../map/staleness";
import { type Definition, enclosing } from "../syntax/definitions";
import { testCommand } from "../test-command";
import { linesOf, numbered } from "../window";
import { type Frame, framesIn, PathMap, withoutLocations } from "./frames";
import { cachedDefinitions } from "./outlines";
import { type Query, queryOf } from "./query";
import { type Ranked, rankFiles } from "./rank";
import { countTerms } from "./scan";

export const MAX_REPORT_BYTES = 5_000_000;

const SHOWN = { files: 8, parsed: 3, symbols: 3, frames: 4, commits: 4, tests: 3 };
const AROUND_FRAME = 4;

export interface Brief {
  /** The best first. */
  files: (Ranked & { symbols: Pick<Definition, "path" | "start" | "end">[] })[];
  frames: (Frame & { code: string[] })[];
  commits: string[];
  tests: string[];
  testCommand: string | null;
  /** The code map, if the repository has one. */
  codemap: string | null;
  searched: number;
  omitted: { files: number; frames: number };
}

/** The definitions that a frame lies in, then those whose name and body share the most with the report. */
async function likelySymbols(
  { path, text, cache }: { path: string; text: string; cache: string },
  query: Query,
  worth: number[],
  frames: Frame[],
): Promise<Definition[]> {
  const definitions = await cachedDefinitions(path, text, cache);
  const lines = text.split("\n");
  const valueIn = (part: string): number =>
    [...countTerms(Buffer.from(part), query.table).terms.keys()].reduce((sum, id) => sum + (worth[id] ?? 0), 0);
  const leaves = definitions.filter(({ depth }, at) => (definitions[at + 1]?.depth ?? 0) <= depth || depth > 0);
  const scored = leaves.map((definition) => {
    const { start, end } = definition;
    return {
      definition,
      score: valueIn(definition.path) + valueIn(lines.slice(start - 1, end).join("\n")) / Math.log(10 + end - start),
    };
  });
  const framed = frames.flatMap((frame) => (frame.path === path && enclosing(definitions, frame.line)) || []);
  const matching = scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ definition }) => definition);
  return [...new Set([...framed, ...matching])].slice(0, SHOWN.symbols);
}

/** Tests that are named after the likeliest files, then those beside them, then those that match the report. */
function nearestTests(files: string[], ranked: Ranked[], sources: string[]): string[] {
  const scores = new Map(ranked.map(({ path, score }) => [path, score]));
  const subjectOf = (path: string): string =>
    stemOf(path)
      .replace(/^test[_-]?|[._-]?(test|spec)s?$/gi, "")
      .toLowerCase();
  const nearness = (test: string): number =>
    sources.reduce(
      (sum, source, at) =>
        sum +
        (Number(subjectOf(test) === subjectOf(source)) + Number(folderOf(test) === folderOf(source)) / 4) / (at + 1),
      scores.get(test) ?? 0,
    );
  const tests = files
    .filter((path) => isTest(path) && kindOf(path) === "code")
    .map((path) => ({ path, score: nearness(path) }));
  return tests
    .filter(({ score }) => score > 0 || tests.length <= SHOWN.tests)
    .sort((a, b) => b.score - a.score)
    .slice(0, SHOWN.tests)
    .map(({ path }) => path);
}

export async function briefOf(root: string, given: string, machine: Machine): Promise<Brief> {
  const cache = repositoryFolder(machine, "cache", root);
  const report = redact(Bun.stripANSI(given).replaceAll("\r\n", "\n"));
  const files = listFiles(root);
  const paths = new PathMap(files);
  const query = queryOf(withoutLocations(report, paths));
  const frames = framesIn(report, paths);
  const { files: ranked, worth, searched } = rankFiles(root, files, report, query, frames, paths);

  const shown: Brief["files"] = [];
  for (const [at, file] of ranked.slice(0, SHOWN.files).entries()) {
    const symbols =
      at < SHOWN.parsed
        ? await likelySymbols({ path: file.path, text: sourceText(root, file.path), cache }, query, worth, frames)
        : [];
    shown.push({
      ...file,
      score: Number(file.score.toFixed(3)),
      symbols: symbols.map(({ path, start, end }) => ({ path: clip(path, 80), start, end })),
    });
  }
  const sources = shown.slice(0, SHOWN.parsed).map(({ path }) => path);
  const tests = nearestTests(files, ranked, sources);
  const log =
    sources.length > 0
      ? tryGit(root, "--literal-pathspecs", "log", "-z", `-${SHOWN.commits}`, "--format=%h %as %s", "--", ...sources)
      : "";
  const codeAt = ({ path, line }: Frame): string[] =>
    numbered(linesOf(sourceText(root, path)), line - AROUND_FRAME, line + AROUND_FRAME, line).map((text) =>
      clip(text, 120),
    );
  return {
    files: shown,
    frames: frames.slice(0, SHOWN.frames).map((frame) => ({ ...frame, code: codeAt(frame) })),
    commits: splitNul(log).map((commit) => clip(redact(commit), 100)),
    tests,
    testCommand: testCommand(root, files, sources[0], tests[0]) ?? testCommand(root, files) ?? null,
    codemap: codemapIn(files) ?? null,
    searched,
    omitted: { files: ranked.length - shown.length, frames: Math.max(0, frames.length - SHOWN.frames) },
  };
}
