import { kindOf } from "../core/files";
import { KEY_END, KEY_START, REDACTED, redact } from "../core/redact";
import { clip } from "../core/values";

const MAX_LINE = 240;
const KEY = new RegExp(`${KEY_START.source}(?:(?!-----BEGIN)[\\s\\S]){0,16000}?${KEY_END.source}`, "g");

/** A file's lines, redacted as a whole, since a window may show a secret and not what marks it as one. */
export const linesOf = (text: string, path: string): string[] =>
  redact(
    text.replace(KEY, (key) => key.replace(/[^\r\n]+/g, REDACTED)),
    kindOf(path) === "code" && !/\.(sh|bash|ps1|tf|sql)$/.test(path),
  )
    .replace(/\r?\n$/, "")
    .split(/\r?\n/);

/** Numbered lines, with `>` on the marked one. */
export function numbered(lines: string[], from: number, to: number, marked?: number): string[] {
  const first = Math.max(1, from);
  return lines
    .slice(first - 1, to)
    .map((line, at) => `${first + at}${first + at === marked ? ">" : " "} ${clip(line, MAX_LINE)}`.trimEnd());
}
