import { applyPatch, diffArrays, diffLines, reversePatch, structuredPatch } from "diff";
import { extensionOf, isHandWritten, isTest, kindOf } from "../core/files";
import { splitNul, tryGit } from "../core/git";
import { escapeRegExp } from "../core/quote";
import { redact } from "../core/redact";
import { clip, unique } from "../core/values";
import { type Content, contentText, withText } from "../patch/content";
import type { Withheld } from "./split";
import type { TrialPlan } from "./trial";

// The mechanical part of being thorough: is all of the fix needed, is the same mistake elsewhere, and what else changed?

const MAX_PARTS = 10;

interface Part {
  label: string;
  path: string;
  /** The file without this part of the fix. */
  lacking: Content | null;
}

const isComment = (line: string): boolean => /^[-+]\s*(\/\/|#|\/?\*|$)/.test(line);

/** Each stretch of changed code in a fix. */
function partsOfFix(fix: Withheld[]): Part[] {
  return fix
    .filter(({ path }) => kindOf(path) === "code")
    .flatMap(({ path, without, after }): Part[] => {
      if (!without || !after) return [{ label: path, path, lacking: without }];
      const whole = structuredPatch(path, path, contentText(without), contentText(after), "", "", { context: 1 });
      return whole.hunks.flatMap((hunk) => {
        const first = hunk.lines.findIndex((line) => /^[-+]/.test(line) && !isComment(line));
        const text = applyPatch(contentText(after), reversePatch({ ...whole, hunks: [hunk] }));
        if (first < 0 || text === false) return [];
        const line = hunk.newStart + Number(hunk.lines[0]?.startsWith(" "));
        return { label: `${path}:${line}`, path, lacking: withText(after, text) };
      });
    });
}

/** The parts of a fix without which its test still passes. They are tried as long as `mayRun` allows. */
export async function untestedParts(
  { fix, whole, run }: Pick<TrialPlan, "fix" | "whole" | "run">,
  secondsEach: number,
  mayRun: () => boolean,
): Promise<string[]> {
  const parts = partsOfFix(fix).slice(0, MAX_PARTS);
  if (parts.length < 2) return [];
  const untested: string[] = [];
  for (const { label, path, lacking } of parts) {
    if (!mayRun()) break;
    const { result } = await run(new Map([...whole, [path, lacking]]), secondsEach * 3 + 3);
    if (result === "passed") untested.push(label);
  }
  return untested;
}

const TOKEN = /\w+|[^\w\s]/g;
const KEYWORD = /^(if|else|for|while|return|in|not|and|or|is|new|null|nil|None|undefined|true|false|True|False|\d+)$/;
/** How many tokens on each side of a change are part of its pattern. */
const CONTEXT_TOKENS = 4;
/** A pattern with more matches than this says nothing about one mistake. */
const MAX_MATCHES = 12;

/** What a mended line looked like around its change, as a pattern in which any variable may stand for its own. */
function patternOfMistake(oldLine: string, newLine: string): string | undefined {
  const tokens = oldLine.match(TOKEN) ?? [];
  const changes = diffArrays([...tokens], [...(newLine.match(TOKEN) ?? [])]);
  const isKept = (change: (typeof changes)[number] | undefined): number =>
    change && !change.added && !change.removed ? change.value.length : 0;
  const from = Math.max(0, isKept(changes[0]) - CONTEXT_TOKENS);
  const to = Math.min(tokens.length, tokens.length - isKept(changes.at(-1)) + CONTEXT_TOKENS);
  const isVariable = (token: string, at: number): boolean =>
    /^\w/.test(token) && !KEYWORD.test(token) && tokens[at - 1] !== "." && tokens[at + 1] !== "(";
  const pieces = tokens.map((token, at) => (isVariable(token, at) ? undefined : token)).slice(from, to);
  const hasSubstance = pieces.length >= 5 && pieces.some((piece) => piece && /^\w/.test(piece));
  return hasSubstance ? pieces.map((piece) => (piece ? escapeRegExp(piece) : "[[:alnum:]_]+")).join(" *") : undefined;
}

function mendedLines({ without, after }: Withheld): { oldLine: string; newLine: string }[] {
  const changes = diffLines(contentText(without), contentText(after));
  return changes.flatMap((change, at) => {
    const added = changes[at + 1]?.added ? (changes[at + 1]?.value.split("\n") ?? []) : [];
    const removed = change.removed ? change.value.trimEnd().split("\n") : [];
    return removed.map((oldLine, row) => ({ oldLine, newLine: added[row] ?? "" }));
  });
}

function addedLines({ without, after }: Withheld): string[] {
  const added = diffLines(contentText(without), contentText(after)).filter((part) => part.added);
  return added.flatMap(({ value }) => value.split("\n").map((line) => line.trim()));
}

/** Other places in a patched tree that look as the mended lines did, as `PATH:LINE: TEXT`. */
export function similarPlaces(fix: Withheld[], tree: string): string[] {
  const code = fix.filter(({ path, after }) => kindOf(path) === "code" && after);
  const written = new Set(code.flatMap(addedLines));
  const places = code.flatMap((change) => {
    const mended = mendedLines(change)
      .filter(({ oldLine }) => oldLine.length < 400)
      .slice(0, 6);
    return mended.flatMap(({ oldLine, newLine }) => {
      const pattern = patternOfMistake(oldLine, newLine);
      const found = pattern && tryGit(tree, "grep", "-nzIE", "-e", pattern, "--", `*.${extensionOf(change.path)}`);
      const hits = (found || "").split("\n").flatMap((row) => {
        const [path = "", line, text = ""] = splitNul(row);
        const isOther = line && isHandWritten(path) && !isTest(path) && !written.has(text.trim());
        return isOther ? `${path}:${line}: ${clip(redact(text.trim(), true), 120)}` : [];
      });
      return hits.length <= MAX_MATCHES ? hits : [];
    });
  });
  return unique(places).slice(0, 8);
}

const MAX_DIFFERING_LINES = 30;
const LINE_WIDTH = 200;

/** What one command printed on the two sides of a fix. */
export interface Comparison {
  differences: string[];
  /** With the fix. */
  exitCode: number;
}

/** A long line from shortly before the column at which it parts from its counterpart. */
function fromDifference(line: string, counterpart: string): string {
  let column = 0;
  while (column < line.length && line[column] === counterpart[column]) column++;
  return column < LINE_WIDTH - 40 ? line : `…${line.slice(column - 40)}`;
}

/** The lines in which two outputs differ: `-` is without the fix, and `+` with it. */
export function differingLines(without: string, fixed: string): string[] {
  const changes = diffArrays(without.split("\n"), fixed.split("\n"), { timeout: 5000 });
  if (!changes) return ["The outputs differ too much to compare."];
  const lines = changes.flatMap(({ added, removed, value }, at) => {
    if (!added && !removed) return [];
    const counterparts = changes[added ? at - 1 : at + 1]?.value ?? [];
    return value.map((line, row) => ({ sign: added ? "+" : "-", line, counterpart: counterparts[row] ?? "" }));
  });
  const more = lines.length - MAX_DIFFERING_LINES;
  const shown = lines
    .slice(0, MAX_DIFFERING_LINES)
    .map(({ sign, line, counterpart }) =>
      clip(`${sign} ${fromDifference(redact(line), redact(counterpart))}`, LINE_WIDTH),
    );
  return more > 0 ? [...shown, `… ${more} more lines`] : shown;
}
