import { rules } from "@secretlint/secretlint-rule-preset-recommend";
import { IN_CODE, IN_PROSE, LABELLED, SHAPES, secretData } from "./secrets";

export const REDACTED = "[redacted]";

type Range = readonly [number, number];
type Creator = (typeof rules)[number];
type Scan = (source: { content: string; filePath: string; ext: string; contentType: "text" }) => unknown;

export const KEY_START = /-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----/;
export const KEY_END = /-----END [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----/;
/** A key whose end was cut off is still a key: it runs for as long as the lines look like one. */
const PRIVATE_KEY = new RegExp(
  `(${KEY_START.source}(?:(?:(?!-----BEGIN)[\\s\\S]){0,16000}?${KEY_END.source}|(?:\\s*[\\w+/=]{16,})*))`,
  "dg",
);

let found: Range[] = [];

// The rules are called directly, as secretlint's own runner is asynchronous and keeps a profile that grows with every call.
// Its comment filter is left out: a log must not be able to switch redaction off.
const scans = rules
  .filter((rule) => !/filter-comments|rule-gcp/.test(rule.meta.id))
  .flatMap((rule) => {
    const context = { createTranslator: () => () => "", report: ({ range }: { range: Range }) => found.push(range) };
    const { file } = (rule as Creator).create(context as never, {} as never);
    return file ? (file as Scan) : [];
  });

/** Where the secrets lie that are known by their shape, or by one of these further patterns. */
function rangesIn(text: string, more: RegExp[]): Range[] {
  found = [];
  for (const scan of scans) scan({ content: text, filePath: "text", ext: "", contentType: "text" });
  for (const pattern of [PRIVATE_KEY, ...SHAPES, ...more]) {
    for (const match of text.matchAll(pattern))
      found.push(match.indices?.at(-1) ?? [match.index, match.index + match[0].length]);
  }
  for (const range of secretData(text)) found.push(range);
  return found.sort((a, b) => a[0] - b[0]);
}

/** The parts of a text that have the shape of a vendor's token or a key. */
export const shapedSecretsIn = (text: string): string[] =>
  rangesIn(text, [])
    .map((range) => text.slice(...range))
    .filter((secret) => secret.length >= 16 && /\d|[a-z][A-Z]/.test(secret));

/** Replaces tokens, keys and credentials, and counts them. Line breaks outside a secret stay as they are. */
export function redactCounting(text: string, isCode = false): { text: string; count: number } {
  let clean = "";
  let at = 0;
  let count = 0;
  for (const [start, end] of rangesIn(text, isCode ? IN_CODE : [...LABELLED, ...IN_PROSE])) {
    if (start >= at && !text.startsWith(REDACTED, start)) {
      clean += text.slice(at, start) + REDACTED;
      count++;
      at = end;
    } else if (start < at) at = Math.max(at, end);
  }
  return { text: clean + text.slice(at), count };
}

/** Code passes variables named `password` around, so in code only what is surely a secret goes. */
export const redact = (text: string, isCode = false): string => redactCounting(text, isCode).text;
