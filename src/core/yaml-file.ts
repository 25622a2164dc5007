import * as v from "valibot";
import { type Document, isMap, isNode, isPair, isScalar, LineCounter, parse, parseDocument, visit } from "yaml";
import { UserError } from "./errors";
import { type Fields, fieldsOf } from "./values";

/** One of a few words, in any letter case. */
export const choice = <const T extends readonly string[]>(options: T) =>
  v.pipe(
    v.string(`must be one of ${options.join(", ")}`),
    v.toLowerCase(),
    v.picklist(options, (issue) => `${issue.received} is not one of ${options.join(", ")}`),
  );

/** A mapping with only these keys. A key with nothing after it counts as an empty mapping. */
export const section = <const T extends v.ObjectEntries>(entries: T) =>
  v.pipe(
    v.unknown(),
    v.transform((value) => value ?? {}),
    v.strictObject(entries, (issue) => {
      const keys = Object.keys(entries).join(", ");
      if (issue.expected === "never") return `is not a known key; the keys are ${keys}`;
      return issue.expected === "Object" ? `must be a mapping with the keys ${keys}` : "is missing";
    }),
  );

/** A list, which may be empty, absent, or a single value without brackets. */
export const list = <const T extends v.GenericSchema>(item: T) =>
  v.pipe(
    v.optional(v.unknown(), []),
    v.transform((value) => [value ?? []].flat()),
    v.array(item),
  );

export const text = v.pipe(v.string("must be text"), v.trim(), v.nonEmpty("must not be empty"));
export const flag = v.boolean("must be true or false");
export const count = v.pipe(
  v.unknown(),
  v.transform((given) => (typeof given === "string" ? Number(given) : given)),
  v.number("must be a whole number"),
  v.integer("must be a whole number"),
  v.minValue(1, "must be at least 1"),
);

export const formatVersion = v.optional(v.literal(1, "is not 1, so this file needs a newer away-team"));

function offsetOf(document: Document, path: unknown[]): number {
  for (let length = path.length; length > 0; length--) {
    const parent = length > 1 ? document.getIn(path.slice(0, length - 1), true) : document.contents;
    const pair = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && key.value === path[length - 1])
      : undefined;
    const node = pair?.key ?? document.getIn(path.slice(0, length), true);
    if (isNode(node)) return node.range?.[0] ?? 0;
  }
  return 0;
}

/** `MaxTier`, `max_tier` and `MAX-TIER` all become `max-tier`. */
const kebab = (key: string): string =>
  key
    .replace(/([a-z])([A-Z])/g, "$1-$2")
    .replaceAll("_", "-")
    .toLowerCase();

export interface YamlFile<T> {
  value: T;
  /** An error that points at the line of this key. */
  problem(path: unknown[], message: string): UserError;
}

/** Parses and validates YAML. Every error names the file and the line. */
export function parseYaml<S extends v.GenericSchema>(
  source: string,
  file: string,
  schema: S,
  keepsCase = false,
): YamlFile<v.InferOutput<S>> {
  const lineCounter = new LineCounter();
  const document = parseDocument(source.replace(/\r\n?/g, "\n"), { lineCounter, prettyErrors: false });
  const at = (offset: number, message: string): UserError =>
    new UserError(`${file}:${lineCounter.linePos(offset).line}: ${message}`);
  const [error] = document.errors;
  if (error) throw at(error.pos[0], error.message);
  visit(document, {
    Map(_key, map, ancestors) {
      const parent = ancestors.at(-1);
      const holdsNames = isPair(parent) && isScalar(parent.key) && parent.key.value === "prices";
      const seen = new Set<unknown>();
      for (const { key } of map.items) {
        // A model's name stays as its vendor spells it.
        if (!isScalar(key) || keepsCase || holdsNames) continue;
        key.value = kebab(String(key.value));
        if (seen.has(key.value)) throw at(key.range?.[0] ?? 0, `${key.value} is given twice`);
        seen.add(key.value);
      }
    },
  });
  const problem = (path: unknown[], message: string): UserError => {
    const name = path.filter((key) => typeof key === "string").join(".");
    return at(offsetOf(document, path), name ? `${name}: ${message}` : message);
  };
  const result = v.safeParse(schema, document.toJS());
  if (result.success) return { value: result.output, problem };
  const [issue] = result.issues;
  throw problem(issue.path?.map((item) => item.key) ?? [], issue.message);
}

/** A Markdown file's settings, which are YAML between two lines of `---`, and what follows. The head keeps its first line. */
export function splitSettings(text: string): { head: string | undefined; body: string } {
  const [, head, body = ""] = /^(\s*---[ \t]*\n.*?\n)---[ \t]*(?:\n|$)(.*)/s.exec(text.replaceAll("\r\n", "\n")) ?? [];
  return { head, body };
}

export const settingsOf = (markdown: string): Fields => fieldsOf(parse(splitSettings(markdown).head ?? ""));
