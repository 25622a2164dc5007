import { UsageError, UserError } from "../core/errors";

export interface Edit {
  path: string;
  /** Empty to add to the end of the file. */
  old: string[];
  fresh: string[];
}

const HEADER = /^@@@ +(\S.*?) *$/;
const SEPARATOR = "@@@";
const FORMAT = "Each edit is a line `@@@ PATH`, the old lines, a line `@@@`, and the new lines.";

export function editsIn(given: string): Edit[] {
  const lines = given
    .trimStart()
    .replace(/\r?\n$/, "")
    .split(/\r?\n/);
  const edits: Edit[] = [];
  let side: "old" | "fresh" | undefined;
  for (const [at, line] of lines.entries()) {
    const path = HEADER.exec(line)?.[1];
    const edit = edits.at(-1);
    const closesEdit = line === SEPARATOR && side === "fresh" && HEADER.test(lines[at + 1] ?? "@@@ end");
    if (path !== undefined && side !== "old") {
      edits.push({ path, old: [], fresh: [] });
      side = "old";
    } else if (path !== undefined || !edit || !side) throw new UsageError(FORMAT);
    else if (line === SEPARATOR && side === "old") side = "fresh";
    else if (!closesEdit) edit[side].push(line);
  }
  if (side !== "fresh") throw new UsageError(FORMAT);
  return edits;
}

const refusal = (path: string, problem: string): UserError => new UserError(`${path} ${problem}. Nothing was changed.`);
const withoutEnding = (line: string): string => line.replace(/\r?\n$/, "");
const endingOf = (line = ""): string => /\r?\n$/.exec(line)?.[0] ?? "";

function onlyOne<T>(matches: T[], { path, old }: Edit): T | undefined {
  if (matches.length > 1)
    throw refusal(path, `has those lines ${matches.length} times: ${old[0]?.trim()}. Give more of them`);
  return matches[0];
}

/** Where the old lines stand as whole lines, and the indent that all of them have there beyond what was given. */
function placesOf(lines: string[], old: string[]): { at: number; indent: string }[] {
  const first = Math.max(0, old.findIndex(Boolean));
  return lines.flatMap((_line, at) => {
    const anchor = lines[at + first] ?? "";
    const indent = anchor.slice(0, Math.max(0, anchor.length - (old[first]?.length ?? 0)));
    const fits = (line: string, offset: number): boolean => lines[at + offset] === (line && indent + line);
    return /^[ \t]*$/.test(indent) && old.every(fits) ? { at, indent } : [];
  });
}

function replaceLines(lines: string[], edit: Edit, eol: string): string | undefined {
  const { path, old, fresh } = edit;
  const places = placesOf(lines.map(withoutEnding), old);
  const exact = places.filter(({ indent }) => indent === "");
  const place = onlyOne(exact.length > 0 ? exact : places, edit);
  if (!place) return undefined;
  const { at, indent } = place;
  // One line shows nothing of how the others' indents are meant.
  if (indent && old.length === 1 && fresh.some((line) => /^[ \t]/.test(line)))
    throw refusal(path, `has this line with more indent: ${old[0]?.trim()}. Give old and new with their whole indent`);
  const ending = endingOf(lines[at]) || eol;
  const lastEnding = endingOf(lines[at + old.length - 1]);
  const written = fresh.map(
    (line, index) => (line && indent + line) + (index < fresh.length - 1 ? ending : lastEnding),
  );
  return lines.toSpliced(at, old.length, ...written).join("");
}

/** Whether cutting a text here would split a word or a number. */
function splitsWord(text: string, at: number): boolean {
  const around = `${text.slice(Math.max(0, at - 2), at)}\0${text.slice(at, at + 2)}`;
  return /[\p{L}\d_$]\0[\p{L}\d_$]|\d\0\.\d|\d\.\0\d/u.test(around);
}

/** For old text that starts or ends inside a line. */
function replacePart(text: string, edit: Edit, eol: string): string | undefined {
  const sought = edit.old.join(eol);
  const starts: number[] = [];
  for (let at = sought ? text.indexOf(sought) : -1; at >= 0; at = text.indexOf(sought, at + 1))
    if (!splitsWord(text, at) && !splitsWord(text, at + sought.length)) starts.push(at);
  const start = onlyOne(starts, edit);
  if (start === undefined) return undefined;
  const isAfterIndent = /^[ \t]+$/.test(text.slice(text.lastIndexOf("\n", start) + 1, start));
  if (isAfterIndent && edit.old.length === 1 && edit.fresh.length > 1)
    throw refusal(edit.path, `has more on this line: ${sought}. To make several lines of it, give the whole line`);
  return text.slice(0, start) + edit.fresh.join(eol) + text.slice(start + sought.length);
}

/** Whole lines are matched if they can be, and otherwise whole words. Each line keeps its ending. */
export function applyEdit(whole: string, edit: Edit): string {
  const mark = whole.startsWith("\uFEFF") ? "\uFEFF" : "";
  const text = whole.slice(mark.length);
  const lines = text.split(/(?<=\n)/);
  const eol = endingOf(lines[0]) || "\n";
  if (edit.old.length === 0) {
    const gap = text === "" || text.endsWith("\n") ? "" : eol;
    return whole + gap + edit.fresh.map((line) => line + eol).join("");
  }
  const edited = replaceLines(lines, edit, eol) ?? replacePart(text, edit, eol);
  if (edited !== undefined) return mark + edited;
  const at = text.indexOf(edit.old.join(eol));
  if (at >= 0) {
    const cutLine = edit.old.at(splitsWord(text, at) ? 0 : -1);
    throw refusal(edit.path, `has that text only as part of a longer word or number: ${cutLine?.trim()}`);
  }
  const missing = edit.old.find((line) => !text.includes(line)) ?? edit.old[0];
  throw refusal(edit.path, `does not have those lines: ${missing?.trim()}`);
}
