import { applyPatch, diffArrays, reversePatch, structuredPatch } from "diff";
import { kindOf } from "../core/files";
import { redact } from "../core/redact";
import { clip } from "../core/values";
import { type Content, contentText, withText } from "../patch/content";
import type { Withheld } from "./split";
import type { TrialPlan } from "./trial";

// The mechanical part of being thorough: is all of the fix needed, and what else changed?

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
