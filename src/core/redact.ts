import { rules } from "@secretlint/secretlint-rule-preset-recommend";

export const REDACTED = "[redacted]";

type Range = readonly [number, number];
type Creator = (typeof rules)[number];
type Scan = (source: { content: string; filePath: string; ext: string; contentType: "text" }) => unknown;

/** Shapes that logs hold and secretlint, which is made for source files, does not look for. The last group is the secret. */
const LOG_SECRETS = [
  /:\/\/[^\s/:@]{0,200}:([^\s/"']{1,500})@/dg,
  /(?:pass(?:word|wd|phrase)|secret|token|api[_-]?key)\\?["']? ?[:=] ?\\?(["'])((?![$<[{%])[^"'\\\n]{6,200})\\?\1/dgi,
  /(?:--(?:password|token|secret|api-key) +|;\s?pwd=|<(?:password|secret|token|api-?key)>)((?![$<[{%-])[^\s"'<;]{6,})/dgi,
  /\bcookie: *([^\s=]{1,100}=[^\r\n"']{8,4000})/dgi,
  /\b(?:Bearer|Basic|authorization: *token) +([\w.~+/-]{16,}=*)/dgi,
  /\b(eyJ[\w-]{8,2000}\.eyJ[\w-]{8,8000}\.[\w-]{8,2000})/dg,
  /\b((?:gh[pousr]_|github_pat_|glpat-|[sr]k_live_|sk-(?:ant|proj)-|xox[abprs]-|npm_)[\w-]{20,}|AIza[\w-]{35}|A[KS]IA[A-Z\d]{16})/dg,
  /(?:pass(?:word|wd)|secret|token|(?:api|access|private|account|secret)[_-]?key|\bsig)(?:=|["']: ?["']|: (?=\S*\d)| ?= ?["'])((?![$<[{%])[^\s"'&,;()]{6,})(?![^\s"'&,;)])/dgi,
];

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

/** Replaces tokens, keys and credentials, and counts them. Line breaks outside a secret stay as they are. */
export function redactCounting(text: string): { text: string; count: number } {
  found = [];
  for (const scan of scans) scan({ content: text, filePath: "text", ext: "", contentType: "text" });
  for (const pattern of [PRIVATE_KEY, ...LOG_SECRETS]) {
    for (const match of text.matchAll(pattern))
      found.push(match.indices?.at(-1) ?? [match.index, match.index + match[0].length]);
  }
  let clean = "";
  let at = 0;
  let count = 0;
  for (const [start, end] of found.sort((a, b) => a[0] - b[0])) {
    if (start >= at && !text.startsWith(REDACTED, start)) {
      clean += text.slice(at, start) + REDACTED;
      count++;
      at = end;
    } else if (start < at) at = Math.max(at, end);
  }
  return { text: clean + text.slice(at), count };
}

export const redact = (text: string): string => redactCounting(text).text;
