import { KEY_END, KEY_START, REDACTED, redact } from "../core/redact";
import { clip } from "../core/values";

const MAX_LINE = 240;
const KEY = new RegExp(`${KEY_START.source}(?:(?!-----BEGIN)[\\s\\S]){0,16000}?${KEY_END.source}`, "g");

/** A file's lines. Private keys are blanked first, since a window may show the middle of one and neither end. */
export const linesOf = (text: string): string[] =>
  text
    .replace(KEY, (key) => key.replace(/[^\r\n]+/g, REDACTED))
    .replace(/\r?\n$/, "")
    .split(/\r?\n/);

/** Numbered lines, redacted, with `>` on the marked one. */
export function numbered(lines: string[], from: number, to: number, marked?: number): string[] {
  const first = Math.max(1, from);
  return lines
    .slice(first - 1, to)
    .map((line, at) =>
      `${first + at}${first + at === marked ? ">" : " "} ${clip(redact(line.slice(0, 20_000)), MAX_LINE)}`.trimEnd(),
    );
}
