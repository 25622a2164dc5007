import { createTwoFilesPatch } from "diff";
import type { Patch } from "../patch/content";
import { textsOf } from "../patch/diffstat";
import { colors } from "./terminal";

const COLOURS: Record<string, (text: string) => string> = { "+": colors.green, "-": colors.red };

type Side = [title: string, text: string];

/** A unified diff, indented and coloured. */
export function diffText([oldTitle, before]: Side, [newTitle, after]: Side): string {
  const lines = createTwoFilesPatch(oldTitle, newTitle, before, after, "", "", { context: 2 })
    .trimEnd()
    .split("\n")
    .slice(oldTitle === newTitle ? 2 : 1);
  return lines.map((line) => `    ${COLOURS[line.charAt(0)]?.(line) ?? line}`).join("\n");
}

const MAX_PATCH_LINES = 400;

export function patchText(patch: Patch): string {
  const lines = patch.flatMap((change) => {
    const { path, before, after } = change;
    const texts = textsOf(change);
    if (!texts) return `    ${path} changes, and is binary or too long to show`;
    const [old, fresh] = texts;
    const safe = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, "?");
    return diffText([before ? path : "/dev/null", safe(old)], [after ? path : "/dev/null", safe(fresh)]).split("\n");
  });
  const rest = lines.length > MAX_PATCH_LINES ? [`    … ${lines.length - MAX_PATCH_LINES} more lines`] : [];
  return [...lines.slice(0, MAX_PATCH_LINES), ...rest].join("\n");
}
