import { isAside, isHandWritten, isTest, kindOf, readSource, stemOf, subjectOf } from "../files";
import { valuerOf } from "./excerpts";
import type { Frame, PathMap } from "./frames";
import { type PastCommit, tracesOf } from "./history";
import type { Query, Term } from "./query";
import { TITLE_WEIGHT } from "./query";
import { type Counts, countTerms, definedIn, hashOf } from "./scan";

export interface Ranked {
  path: string;
  score: number;
  reasons: string[];
}

export interface Ranking {
  files: Ranked[];
  /** What a match of each term is worth, by its id. */
  worth: number[];
  searched: number;
}

/** How much each kind of evidence counts. Each is scaled so that the file with the most of it has 1. */
const WEIGHTS = {
  words: 1,
  /** The words of the report's first line, once more. */
  title: 0.4,
  pairs: 0.1,
  defines: 0.35,
  path: 0.4,
  /** The report has the file's whole name as one word. */
  stem: 0.1,
  named: 0.45,
  frames: 0.45,
  size: 0.3,
  churn: 0.15,
  /** Earlier commits to the file sound like the report. */
  alike: 0.65,
  tested: 0.1,
  passage: 0.7,
  used: 0.15,
};
type Signal = keyof typeof WEIGHTS;
const SIGNAL_OF: Record<Term["kind"], Signal> = { word: "words", name: "words", pair: "pairs", defined: "defines" };

/** BM25's saturation, and its length normalisation. That is mild, because long files do hold more bugs. */
const K1 = 1.5;
const B = 0.5;
/** How many of the best files get a second, closer look, and how many have their references followed. */
const CLOSE = { files: 30, followed: 5, passageBytes: 1200 };

interface Document extends Counts {
  path: string;
  prior: number;
  inPath: Counts["terms"];
  inName: Counts["terms"];
  signals: Record<Signal, number>;
  score: number;
}

/** How likely a fix is to land in such a file at all. */
function priorOf(path: string): number {
  if (/(^|\/)(licen[cs]e|options|notice|authors)(\.(md|txt))?$|issue_template|pull_request_template/i.test(path))
    return 0;
  const kind = /\.(d\.ts|pyi)$/.test(path) ? 0.6 : { code: 1, other: 0.5, prose: 0.3, data: 0 }[kindOf(path)];
  return kind * (isTest(path) ? 0.35 : isAside(path) ? 0.45 : 1);
}

/** The files that the report names, as a path or as a dotted module. */
function namedIn(report: string, paths: PathMap, extensions: string[]): Set<string> {
  const prose = report.slice(0, 50_000).replace(/^\s*(File "|at |from \S+ import |import ).*/gm, "");
  const mentions = new Set(prose.match(/[\w-]{1,80}(?:(?:[./\\]|::)[\w-]{1,80}){1,20}/g));
  const asModule = (parts: string[]): string | undefined =>
    parts.length < 2
      ? undefined
      : (extensions.map((extension) => paths.find(`${parts.join("/")}.${extension}`)).find(Boolean) ??
        asModule(parts.slice(0, -1)));
  return new Set([...mentions].flatMap((mention) => paths.find(mention) ?? asModule(mention.split(/[./\\]|::/)) ?? []));
}

function documentsOf(root: string, files: string[], { table }: Query): Document[] {
  const termsIn = (text: string): Counts["terms"] => countTerms(Buffer.from(text), table).terms;
  const none = Object.fromEntries(Object.keys(WEIGHTS).map((signal) => [signal, 0])) as Document["signals"];
  return files.filter(isHandWritten).flatMap((path) => {
    const bytes = readSource(root, path);
    if (!bytes) return [];
    const inPath = termsIn(path.replace(/\.\w+$/, ""));
    return {
      path,
      prior: priorOf(path),
      ...countTerms(bytes, table),
      inPath,
      inName: termsIn(stemOf(path)),
      signals: { ...none },
      score: 0,
    };
  });
}

function rarities(documents: Document[], { terms }: Query, key: "terms" | "inPath"): number[] {
  const holders = terms.map(() => 0);
  for (const document of documents) for (const id of document[key].keys()) holders[id] = (holders[id] ?? 0) + 1;
  return terms.map(({ weight, kind }, id) => {
    const count = holders[id] ?? 0;
    // A name that one file defines points at that file. One that twenty define points nowhere.
    return (
      weight *
      (kind === "defined" ? 1 / Math.max(1, count) : Math.log(1 + (documents.length - count + 0.5) / (count + 0.5)))
    );
  });
}

/** Scores the documents by the signals that they have so far, and puts the best first. */
function sortByScore(documents: Document[]): void {
  const scales = (Object.keys(WEIGHTS) as Signal[]).map((signal) => {
    const isAbsolute = signal === "frames" || signal === "named";
    const most = documents.reduce(
      (best, { signals, prior }) => Math.max(best, signals[signal] * (isAbsolute ? 1 : prior)),
      1e-9,
    );
    return { signal, scale: WEIGHTS[signal] / most };
  });
  for (const document of documents)
    document.score =
      document.prior * scales.reduce((sum, { signal, scale }) => sum + document.signals[signal] * scale, 0);
  documents.sort((a, b) => b.score - a.score);
}

/** A test or a page of the docs speaks the user's language better than the code does, and is named after that code. */
function followTests(documents: Document[]): void {
  const best = new Map<string, number>();
  for (const { path, signals } of documents)
    if (isTest(path) || kindOf(path) === "prose")
      best.set(subjectOf(path), Math.max(best.get(subjectOf(path)) ?? 0, signals.words + signals.pairs / 3));
  for (const { path, signals } of documents) if (!isTest(path)) signals.tested = (best.get(subjectOf(path)) ?? 0) ** 2;
}

/** Finds each good file's best passage. The bug often lies one call further, so what those passages use counts too. */
function lookClosely(root: string, documents: Document[], { table }: Query, worth: number[]): void {
  const close = documents
    .slice(0, CLOSE.files)
    .map((document) => ({ document, bytes: readSource(root, document.path) ?? Buffer.of() }));
  const used = new Map<number, { from: Document; value: number }>();
  for (const [rank, { document, bytes }] of close.entries()) {
    let passage = "";
    for (let at = 0; at < Math.min(bytes.length, 200_000); at += CLOSE.passageBytes / 2) {
      const part = bytes.subarray(at, at + CLOSE.passageBytes);
      const value = [...countTerms(part, table).terms.keys()].reduce((sum, id) => sum + (worth[id] ?? 0), 0);
      if (value > document.signals.passage) passage = part.toString();
      document.signals.passage = Math.max(document.signals.passage, value);
    }
    for (const name of rank < CLOSE.followed ? new Set(passage.match(/\w{5,}/g)) : [])
      used.getOrInsert(hashOf(name), { from: document, value: document.score });
  }
  const defined = close.map(({ document, bytes }) => ({
    document,
    names: [...new Set([...definedIn(bytes), hashOf(stemOf(document.path))])].filter((name) => used.has(name)),
  }));
  const definers = Map.groupBy(
    defined.flatMap(({ names }) => names),
    (name) => name,
  );
  for (const { document, names } of defined)
    document.signals.used = Math.sqrt(
      names.reduce(
        (sum, name) =>
          sum +
          (used.get(name)?.from === document
            ? 0
            : (used.get(name)?.value ?? 0) / (definers.get(name)?.length ?? 1) ** 2),
        0,
      ),
    );
}

function reasonsFor({ terms: counts, signals }: Document, { terms }: Query, worth: number[]): string[] {
  const best = (...kinds: Term["kind"][]): string =>
    [...counts.keys()]
      .filter((id) => kinds.includes(terms[id]?.kind ?? "word"))
      .sort((a, b) => (worth[b] ?? 0) - (worth[a] ?? 0))
      .slice(0, 3)
      .map((id) => terms[id]?.text)
      .join(", ");
  const defined = best("defined");
  const matched = best("word", "name");
  const place = signals.frames > 0 ? "in the trace" : signals.named > 0 ? "named in the report" : "";
  return [place, defined && `defines ${defined}`, matched && `has ${matched}`].filter(Boolean);
}

export interface Clues {
  report: string;
  query: Query;
  frames: Frame[];
  paths: PathMap;
  history: Promise<PastCommit[]>;
}

export async function rankFiles(
  root: string,
  files: string[],
  { report, query, frames, paths, history }: Clues,
): Promise<Ranking> {
  const all = documentsOf(root, files, query);
  const worth = rarities(all, query, "terms");
  const pathWorth = rarities(all, query, "inPath");
  const code = all.filter(({ path }) => kindOf(path) === "code");
  const average = code.reduce((sum, { length }) => sum + length, 1) / Math.max(1, code.length);
  const named = namedIn(report, paths, [...new Set(code.map(({ path }) => path.slice(path.lastIndexOf(".") + 1)))]);
  const framed = [...new Set(frames.map((frame) => frame.path))].sort((a, b) => Number(isTest(a)) - Number(isTest(b)));
  const traces = tracesOf(await history, valuerOf(query, worth));
  const documents = all.filter(
    ({ path, terms, inPath }) => terms.size + inPath.size > 0 || named.has(path) || framed.includes(path),
  );
  for (const { path, length, terms, inPath, inName, signals } of documents) {
    const damping = K1 * (1 - B + (B * length) / average);
    for (const [id, count] of terms) {
      const signal = SIGNAL_OF[query.terms[id]?.kind ?? "word"];
      const value = (worth[id] ?? 0) * (signal === "defines" ? 1 : count / (count + damping));
      signals[signal] += value;
      if (signal === "words" && (query.terms[id]?.weight ?? 0) >= TITLE_WEIGHT) signals.title += value;
    }
    for (const id of inPath.keys()) signals.path += (pathWorth[id] ?? 0) * (inName.has(id) ? 1 : 0.5);
    signals.stem = inName.size > 0 ? (pathWorth[query.table.get(hashOf(stemOf(path).replaceAll("-", "")))] ?? 0) : 0;
    signals.named = Number(named.has(path));
    signals.frames = framed.includes(path) ? 1 / Math.sqrt(1 + framed.indexOf(path)) : 0;
    signals.size = Math.min(length, average * 8) ** 0.5;
    signals.churn = Math.log1p(traces.get(path)?.churn ?? 0);
    signals.alike = Math.sqrt(traces.get(path)?.alike ?? 0);
  }
  followTests(documents);
  sortByScore(documents);
  lookClosely(root, documents, query, worth);
  sortByScore(documents);
  return {
    files: documents
      .filter(({ score }) => score > 0)
      .map((document, at) => ({
        path: document.path,
        score: document.score,
        reasons: at < 20 ? reasonsFor(document, query, worth) : [],
      })),
    worth,
    searched: all.length,
  };
}
