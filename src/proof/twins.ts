import { diffArrays, diffLines } from "diff";
import { extensionOf, isHandWritten, isTest, kindOf } from "../core/files";
import { splitNul, tryGit } from "../core/git";
import { escapeRegExp } from "../core/quote";
import { redact } from "../core/redact";
import { clip, unique } from "../core/values";
import { contentText } from "../patch/content";
import type { Withheld } from "./split";

// Whether the mistake that a fix mends is made elsewhere too.

const TOKEN = /\w+|[^\w\s]/g;
const KEYWORD = /^(if|else|for|while|return|in|not|and|or|is|new|null|nil|None|undefined|true|false|True|False|\d+)$/;
/** How many tokens on each side of a change are part of its pattern. */
const CONTEXT_TOKENS = 4;
/** A pattern with more matches than this says nothing about one mistake. */
const MAX_MATCHES = 4;
const MAX_SHOWN = 4;
/** Applied migrations are history, and are never mended. */
const HISTORY = /(^|\/)(migrations?|migrate|alembic\/versions)\//i;
const COMMENT = /^\s*(\/\/|#|\/?\*)/;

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
  const names = pieces.filter((piece) => piece && /^[a-z_]/i.test(piece) && !KEYWORD.test(piece)).length;
  // A line that only gained something held no mistake that a search could know, unless it is very particular.
  const wasWrong = changes.some(({ removed }) => removed);
  const hasSubstance = wasWrong
    ? pieces.length >= 5 && (names >= 1 || pieces.length >= 9)
    : pieces.length >= 7 && names >= 2;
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
        const isLive = isHandWritten(path) && !isTest(path) && !HISTORY.test(path) && !COMMENT.test(text);
        const isOther = line && isLive && !written.has(text.trim());
        return isOther ? `${path}:${line}: ${clip(redact(text.trim(), true), 120)}` : [];
      });
      return hits.length <= MAX_MATCHES ? hits : [];
    });
  });
  return unique(places).slice(0, MAX_SHOWN);
}
