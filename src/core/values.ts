export type Fields = Record<string, unknown>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const fieldsOf = (value: unknown): Fields => (isFields(value) ? value : {});

export const textOf = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

export const textOrEmpty = (value: unknown): string => textOf(value) ?? "";

export const numberOf = (value: unknown): number => (typeof value === "number" ? value : 0);

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const recordsIn = (value: unknown): Fields[] => listOf(value).map(fieldsOf);

export const unique = <T>(items: Iterable<T>): T[] => [...new Set(items)];

/** One item for each key: the last, in the place of the first. */
export const uniqueBy = <T>(items: T[], keyOf: (item: T) => unknown): T[] => [
  ...new Map(items.map((item) => [keyOf(item), item])).values(),
];

export const sumOf = <T>(items: Iterable<T>, amountOf: (item: T) => number): number =>
  [...items].reduce((sum, item) => sum + amountOf(item), 0);

/** A copy in the order of a number, or with `false` before `true`. Equal items keep their order. */
export const lowestFirst = <T>(items: Iterable<T>, keyOf: (item: T) => number | boolean): T[] =>
  [...items]
    .map((item) => ({ item, key: Number(keyOf(item)) }))
    .sort((a, b) => a.key - b.key)
    .map(({ item }) => item);

export const highestFirst = <T>(items: Iterable<T>, keyOf: (item: T) => number | boolean): T[] =>
  lowestFirst(items, (item) => -keyOf(item));

/** Splits a list that is written as one string, as the rule tables are. */
export const words = (text: string): string[] => text.split(/\s+/).filter(Boolean);

export const clip = (text: string, length: number): string =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;

export const oneLine = (text: string): string => text.replace(/\s+/g, " ").trim();

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** Parses one line of a JSON-lines file. A line torn by a crash counts as absent. */
export function parseLine(line: string): Fields | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return isFields(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** FNV-1a, for short folder names. `node:crypto` would cost the hook a millisecond to load. */
export function shortHash(text: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < text.length; index++) hash = Math.imul(hash ^ text.charCodeAt(index), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, "0");
}

/** The first few items, and how many more there are. */
export const firstFew = (items: string[], count: number): string =>
  items.slice(0, count).join(", ") + (items.length > count ? ` and ${items.length - count} more` : "");

/** One line of someone else's text, with nothing in it that could steer a terminal. */
export const printable = (text: string): string => oneLine(text.replace(/\p{C}/gu, " "));
