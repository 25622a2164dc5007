import { createTwoFilesPatch } from "diff";
import { colors } from "./terminal";

type Side = [title: string, text: string];

/** A unified diff, indented and coloured. */
export function diffText([oldTitle, before]: Side, [newTitle, after]: Side): string {
  const lines = createTwoFilesPatch(oldTitle, newTitle, before, after, "", "", { context: 2 })
    .trimEnd()
    .split("\n")
    .slice(1);
  return lines
    .map((line) => `    ${line.startsWith("+") ? colors.green(line) : line.startsWith("-") ? colors.red(line) : line}`)
    .join("\n");
}
