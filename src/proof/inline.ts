import { type Fields, fieldsOf, parseLine } from "../core/values";

// Some tests, and some of a runner's settings, share a file with the code. Without the fix such a file is its old
// text, with the new text's test parts in it.

/** Where one test part is, or would be. Its key is the same in both versions of a file. */
interface TestPart {
  key: string;
  start: number;
  end: number;
}

const indentOf = (line: string): number => line.search(/\S|$/);

/** The lines that open the blocks around a place, such as a method's class. They tell namesakes apart. */
function headingsAbove(text: string, index: number): string[] {
  const headings: string[] = [];
  let depth = indentOf(text.slice(index, index + 200));
  for (let end = index - 1; end > 0 && depth > 0; ) {
    const start = text.lastIndexOf("\n", end - 1) + 1;
    const line = text.slice(start, end);
    end = start - 1;
    if (!/^\s*(\w+ )*(class|def|impl|mod|trait)\b/.test(line) || indentOf(line) >= depth) continue;
    depth = indentOf(line);
    headings.push(line.replace(/[(:{].*/s, "").trim());
  }
  return headings;
}

/** Parts from a pattern with the groups `key` and `part`. A key that comes again is numbered. */
function partsOf(text: string, pattern: RegExp): TestPart[] {
  const seen = new Map<string, number>();
  return [...text.matchAll(pattern)].map(({ groups, indices, index }) => {
    const name = [groups?.key ?? "", ...headingsAbove(text, index)].join(" in ");
    const [start = 0, end = 0] = indices?.groups?.part ?? [];
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return { key: `${name} ${seen.get(name)}`, start, end };
  });
}

const DOCSTRING = String.raw`(?<part>(?:[ \t]*[rRuU]?(?<quote>"""|''')[\s\S]*?\k<quote>[ \t]*\r?\n)?)`;

/** A part that stands alone is added at the end of a file that lacks it. */
const SHARED: [file: RegExp, parts: RegExp, standsAlone: boolean][] = [
  [/\.py$/, new RegExp(String.raw`^(?:#.*\r?\n|\r?\n)*${DOCSTRING}`, "dg"), false],
  [
    /\.py$/,
    new RegExp(
      String.raw`^[ \t]*(?:async +)?(?:def|class) +(?<key>\w+)[\s\S]{0,2000}?:[ \t]*(?:#.*)?\r?\n${DOCSTRING}`,
      "dgm",
    ),
    false,
  ],
  [
    /\.rs$/,
    /^(?<part>#\[(?:cfg\((?:all\()?test\b.*|(?:\w+::)?test\b.*)\]\s+(?:#\[.*\]\s+)*(?:pub\S* |async )?(?:mod|fn) (?<key>\w+)(?:;|[^\n]*\}$|[\s\S]*?^\}))/dgm,
    true,
  ],
  [
    /\.rs$/,
    /^(?<part>(?:[ \t]*\/\/\/.*\r?\n)*)(?:[ \t]*#\[.*\]\r?\n)*[ \t]*(?:pub\S* |const |async |unsafe )*(?:fn|struct|enum|trait) (?<key>\w+)/dgm,
    false,
  ],
  [/\.zig$/, /^(?<part>test (?<key>.*) \{[\s\S]*?^\})/dgm, true],
  [
    /(^|\/)(pyproject\.toml|setup\.cfg)$/,
    /^(?<part>\[(?<key>tool[.:](?:pytest|tox|coverage).*)\].*(?:\r?\n(?!\[[\w"]).*)*)/dgm,
    true,
  ],
];

function splice(before: string, after: string, pattern: RegExp, standsAlone: boolean): string {
  const fresh = new Map(partsOf(after, pattern).map((part) => [part.key, after.slice(part.start, part.end)]));
  let text = "";
  let from = 0;
  for (const { key, start, end } of partsOf(before, pattern)) {
    text += before.slice(from, start) + (fresh.get(key) ?? (standsAlone ? "" : before.slice(start, end)));
    fresh.delete(key);
    from = end;
  }
  return text + before.slice(from) + (standsAlone ? [...fresh.values()].map((part) => `\n${part}\n`).join("") : "");
}

const RUNNER_KEY = /^(jest|mocha|ava|tap|c8|nyc|vitest|devDependencies)$/;

function spliceManifest(before: string, after: string, command: string): string {
  const old = parseLine(before.replace(/^\uFEFF/, ""));
  const fresh = parseLine(after.replace(/^\uFEFF/, ""));
  if (!old || !fresh) return before;
  const taking = (from: Fields, into: Fields, isTaken: (key: string) => boolean): Fields =>
    Object.fromEntries(Object.keys({ ...from, ...into }).map((key) => [key, (isTaken(key) ? from : into)[key]]));
  const isTestScript = (name: string): boolean =>
    /test|spec|check|e2e/.test(name) || !(name in fieldsOf(old.scripts)) || command.split(/\s/).includes(name);
  const scripts =
    (old.scripts ?? fresh.scripts) && taking(fieldsOf(fresh.scripts), fieldsOf(old.scripts), isTestScript);
  const merged = { ...taking(fresh, old, (key) => RUNNER_KEY.test(key)), scripts };
  if (Bun.deepEquals(merged, fresh)) return after;
  return Bun.deepEquals(merged, old) ? before : JSON.stringify(merged, null, 2);
}

/** A changed file's text with its tests and without its fix. */
export function withNewTests(path: string, before: string, after: string, command: string): string {
  if (/(^|\/)(package|composer)\.json$/.test(path)) return spliceManifest(before, after, command);
  return SHARED.filter(([file]) => file.test(path)).reduce(
    (text, [, pattern, standsAlone]) => splice(text, after, pattern, standsAlone),
    before,
  );
}
