import { words } from "../../core/values";

// A repository is searched in one pass over its bytes, with no index to go stale: each word is hashed as it is read, and
// only the report's own words are counted.

const OTHER = 0;
const LOWER = 1;
const UPPER = 2;
const JOINER = 3;
const CLASSES = Uint8Array.from({ length: 256 }, (_, byte) => {
  const letter = String.fromCharCode(byte);
  if (/[a-z\d]/.test(letter) || byte > 127) return LOWER;
  if (/[A-Z]/.test(letter)) return UPPER;
  return letter === "_" ? JOINER : OTHER;
});

const SEED = 0x811c9dc5 | 0;
const mix = (hash: number, byte: number): number => Math.imul(hash ^ byte, 0x01000193);

/** Case and underscores do not count, so `max_length` and `maxLength` are one term. */
export const hashOf = (word: string): number =>
  Buffer.from(word).reduce(
    (hash, byte) => (CLASSES[byte] === JOINER ? hash : mix(hash, CLASSES[byte] === UPPER ? byte + 32 : byte)),
    SEED,
  );

/** Two words in a row. These find an error message in the line that raises it. */
export const pairHash = (first: number, second: number): number => Math.imul(first, 0x9e3779b1) ^ second;

/** A name at the place where it is defined. */
export const definedHash = (name: number): number => ~name;

/** A hash table of fixed size. A Map would take most of the scan's time. */
export class Terms {
  private readonly keys = new Int32Array(1 << 16);
  private readonly ids = new Int32Array(1 << 16).fill(-1);

  private slot(hash: number): number {
    let slot = hash >>> 16;
    while (this.ids[slot] !== -1 && this.keys[slot] !== hash) slot = (slot + 1) & 0xffff;
    return slot;
  }

  get(hash: number): number {
    return this.ids[this.slot(hash)] ?? -1;
  }

  add(hash: number, id: number): void {
    const slot = this.slot(hash);
    if (this.ids[slot] === -1) [this.keys[slot], this.ids[slot]] = [hash, id];
  }
}

function keywords(list: string): Terms {
  const terms = new Terms();
  for (const word of words(list)) terms.add(hashOf(word), 0);
  return terms;
}

const DEFINERS = keywords(
  "def class function func fn fun struct enum trait interface type module record object const sub defp",
);
/** Words that come before a call, and are no return type. */
const CALLERS = keywords(
  "return new await yield throw raise assert if elif else while in is not and or with as from go defer match case the a to of by for use call",
);

export interface Counts {
  /** How often each term occurs, by its id. */
  terms: Map<number, number>;
  length: number;
}

export function countTerms(bytes: Uint8Array, terms: Terms): Counts {
  const counts = new Map<number, number>();
  const count = (hash: number): void => {
    const id = terms.get(hash);
    if (id >= 0) counts.set(id, (counts.get(id) ?? 0) + 1);
  };
  let length = 0;
  let previous = 0;
  let previousEnd = 0;
  for (let at = 0; at < bytes.length; at++) {
    if (CLASSES[bytes[at] ?? 0] === OTHER) continue;
    const start = at;
    let whole = SEED;
    let part = SEED;
    let last = OTHER;
    for (; at < bytes.length; at++) {
      const byte = bytes[at] ?? 0;
      const kind = CLASSES[byte] ?? OTHER;
      if (kind === OTHER) break;
      const startsPart =
        kind === JOINER || (kind === UPPER && (last === LOWER || CLASSES[bytes[at + 1] ?? 0] === LOWER));
      if (startsPart && part !== SEED) {
        count(part);
        part = SEED;
      }
      last = kind;
      if (kind === JOINER) continue;
      whole = mix(whole, kind === UPPER ? byte + 32 : byte);
      part = mix(part, kind === UPPER ? byte + 32 : byte);
    }
    if (part !== whole && part !== SEED) count(part);
    count(whole);
    count(pairHash(previous, whole));
    // Besides `def name` and its kin, there is Go's `) name(` and the `Type name(` of C, Java and C#.
    const isSpaced = bytes[start - 1] === 32;
    const followsType =
      bytes[at] === 40 &&
      isSpaced &&
      (bytes[start - 2] === 41 || bytes[start - 2] === 62 || (start === previousEnd + 1 && CALLERS.get(previous) < 0));
    if (followsType || (isSpaced && start === previousEnd + 1 && DEFINERS.get(previous) >= 0))
      count(definedHash(whole));
    previous = whole;
    previousEnd = at;
    length++;
  }
  return { terms: counts, length };
}
