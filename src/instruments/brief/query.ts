import { words } from "../../core/values";
import { definedHash, hashOf, pairHash, Terms } from "./scan";

export interface Term {
  text: string;
  /** A `name` is a whole identifier, and `defined` is one at its definition. */
  kind: "word" | "name" | "pair" | "defined";
  weight: number;
  isInTitle: boolean;
}

export interface Query {
  terms: Term[];
  table: Terms;
}

/** The start of a long log says what ran, and its end what failed. */
const HEAD = 12_000;
const TAIL = 8000;
/** A report's first line is its title, or its error. */
const TITLE_WEIGHT = 2;

const STOP_WORDS = new Set(
  words(`a an the and or but if then else when while of to in on at by for with from into as is are was were be been being it its this that these
  those i we you he she they my our your me do does did not no can could should would will may might must have has had so such there here which
  what who how why also just only very more some any than too about after before because however using use used like get got see seems think
  description bug issue problem expected actual following example works work self def import return none true false line file http https com`),
);

const IDENTIFIER = /[\w\u0080-\uffff]+/g;
const PARTS = /[A-Z]+(?![a-z\d])|[A-Z]?[a-z\d\u0080-\uffff]+/g;

const ENDINGS = ["", ...words("s e es ed er ers ing ion ions y ies")];

/** A word's other forms. Only the report is stemmed, which keeps that work out of the scan. */
function formsOf(word: string): string[] {
  const stem =
    word.length > 4
      ? word.replace(/(?<=...)(ing|ions?|ed|ies|es|(?<!s)s|e|y)$/, "")
      : word.replace(/(?<=..[^s])s$/, "");
  return stem.length < 3 ? [word] : [word, ...ENDINGS.map((ending) => stem + ending)];
}

export function queryOf(report: string): Query {
  const text = (report.length > HEAD + TAIL ? `${report.slice(0, HEAD)}\n${report.slice(-TAIL)}` : report).trimStart();
  const titleEnd = Math.min(200, `${text}\n`.indexOf("\n"));
  const query: Query = { terms: [], table: new Terms() };
  const mentionsInBody: number[] = [];
  const note = (term: Pick<Term, "text" | "kind">, hashes: number[], at: number): void => {
    const known = query.table.get(hashes[0] ?? 0);
    const id = known >= 0 ? known : query.terms.push({ ...term, weight: 0, isInTitle: at < titleEnd }) - 1;
    if (known < 0) for (const hash of hashes) query.table.add(hash, id);
    if (at >= titleEnd) mentionsInBody[id] = (mentionsInBody[id] ?? 0) + 1;
  };

  let previous = "";
  for (const { 0: word, index } of [...text.matchAll(IDENTIFIER)].slice(0, 3000)) {
    const parts = (word.match(PARTS) ?? []).slice(0, 6).map((part) => part.toLowerCase());
    const isPlain = (part: string): boolean => part.length < 2 || STOP_WORDS.has(part) || /^\d+$/.test(part);
    for (const part of parts) if (!isPlain(part)) note({ text: part, kind: "word" }, formsOf(part).map(hashOf), index);
    if (parts.length > 1) note({ text: word, kind: "name" }, [hashOf(word)], index);
    const before = text[index - 1] ?? "\n";
    const after = text.slice(index + word.length, index + word.length + 2);
    const looksLikeCode =
      parts.length > 1 ||
      /[.`]/.test(before) ||
      /^(\(|`|\.\w|::)/.test(after) ||
      (/^[A-Z]/.test(word) && before === " ");
    if (looksLikeCode && !isPlain(word.toLowerCase()))
      note({ text: word, kind: "defined" }, [definedHash(hashOf(word))], index);
    if (previous && ![previous, word].every((each) => isPlain(each.toLowerCase())))
      note({ text: `${previous} ${word}`, kind: "pair" }, [pairHash(hashOf(previous), hashOf(word))], index);
    previous = word;
  }
  for (const [id, term] of query.terms.entries())
    term.weight = Math.log2(1 + (mentionsInBody[id] ?? 0)) ** 0.75 + (term.isInTitle ? TITLE_WEIGHT : 0);
  return query;
}
