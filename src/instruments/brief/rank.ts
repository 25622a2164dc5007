import { isHandWritten, isTest, kindOf, readSource, stemOf } from "../files";
import type { Frame, PathMap } from "./frames";
import type { Query, Term } from "./query";
import { type Counts, countTerms } from "./scan";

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
const WEIGHTS = { words: 1, pairs: 0.3, defines: 0.3, path: 0.3, named: 0.3, frames: 0.4 };
type Signal = keyof typeof WEIGHTS;
const SIGNAL_OF: Record<Term["kind"], Signal> = { word: "words", name: "words", pair: "pairs", defined: "defines" };

/** BM25's saturation, and its length normalisation. That is mild, because long files do hold more bugs. */
const K1 = 1.5;
const B = 0.5;

/** How likely a fix is to land in such a file at all. */
function priorOf(path: string): number {
  if (/(^|\/)(licen[cs]e|copying|notice|authors)(\.(md|txt))?$/i.test(path)) return 0;
  const kind = { code: 1, other: 0.6, prose: 0.4, data: 0 }[kindOf(path)];
  return kind * (isTest(path) ? 0.4 : /(^|\/)(examples?|samples?|docs?|benchmarks?|fixtures)\//i.test(path) ? 0.6 : 1);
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

export function rankFiles(
  root: string,
  files: string[],
  report: string,
  { terms, table }: Query,
  frames: Frame[],
  paths: PathMap,
): Ranking {
  const documents = files.filter(isHandWritten).flatMap((path) => {
    const bytes = readSource(root, path);
    const inPath = (text: string): Counts["terms"] => countTerms(Buffer.from(text), table).terms;
    return bytes
      ? { path, ...countTerms(bytes, table), inPath: inPath(path.replace(/\.\w+$/, "")), inName: inPath(stemOf(path)) }
      : [];
  });
  const rarities = (pick: (document: (typeof documents)[number]) => Counts["terms"]): number[] => {
    const holders = terms.map(() => 0);
    for (const document of documents) for (const id of pick(document).keys()) holders[id] = (holders[id] ?? 0) + 1;
    return terms.map(({ weight, kind }, id) => {
      const count = holders[id] ?? 0;
      // A name that one file defines points at that file. One that twenty define points nowhere.
      return (
        weight *
        (kind === "defined" ? 1 / Math.max(1, count) : Math.log(1 + (documents.length - count + 0.5) / (count + 0.5)))
      );
    });
  };
  const worth = rarities((document) => document.terms);
  const pathWorth = rarities((document) => document.inPath);
  const code = documents.filter(({ path }) => kindOf(path) === "code");
  const average = code.reduce((sum, { length }) => sum + length, 1) / Math.max(1, code.length);
  const named = namedIn(report, paths, [...new Set(code.map(({ path }) => path.slice(path.lastIndexOf(".") + 1)))]);
  const framed = [...new Set(frames.map((frame) => frame.path))].sort((a, b) => Number(isTest(a)) - Number(isTest(b)));

  const scored = documents.map((document) => {
    const { path, length, inPath, inName } = document;
    const signals: Record<Signal, number> = {
      words: 0,
      pairs: 0,
      defines: 0,
      path: 0,
      named: Number(named.has(path)),
      frames: framed.includes(path) ? 1 / Math.sqrt(1 + framed.indexOf(path)) : 0,
    };
    const damping = K1 * (1 - B + (B * length) / average);
    for (const [id, count] of document.terms) {
      const signal = SIGNAL_OF[terms[id]?.kind ?? "word"];
      signals[signal] += (worth[id] ?? 0) * (signal === "defines" ? 1 : count / (count + damping));
    }
    for (const id of inPath.keys()) signals.path += (pathWorth[id] ?? 0) * (inName.has(id) ? 1 : 0.5);
    return { document, signals, prior: priorOf(path) };
  });
  const scales = (Object.keys(WEIGHTS) as Signal[]).map(
    (signal) =>
      [
        signal,
        WEIGHTS[signal] /
          scored.reduce(
            (most, { signals, prior }) =>
              Math.max(most, signals[signal] * (signal === "frames" || signal === "named" ? 1 : prior)),
            1e-9,
          ),
      ] as const,
  );

  const reasonsFor = ({ path, terms: counts }: (typeof documents)[number]): string[] => {
    const best = (...kinds: Term["kind"][]): string =>
      [...counts.keys()]
        .filter((id) => kinds.includes(terms[id]?.kind ?? "word"))
        .sort((a, b) => (worth[b] ?? 0) - (worth[a] ?? 0))
        .slice(0, 3)
        .map((id) => terms[id]?.text)
        .join(", ");
    const defined = best("defined");
    const matched = best("word", "name");
    const reasons = [
      framed.includes(path) && "in the trace",
      named.has(path) && !framed.includes(path) && "named in the report",
      defined && `defines ${defined}`,
      matched && `has ${matched}`,
    ];
    return reasons.filter((reason) => typeof reason === "string" && reason !== "") as string[];
  };
  const ranked = scored
    .map(({ document, signals, prior }) => ({
      document,
      score: prior * scales.reduce((sum, [signal, scale]) => sum + signals[signal] * scale, 0),
    }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  return {
    files: ranked.map(({ document, score }, at) => ({
      path: document.path,
      score,
      reasons: at < 20 ? reasonsFor(document) : [],
    })),
    worth,
    searched: documents.length,
  };
}
