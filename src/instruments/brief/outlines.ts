import { buildId } from "../../core/release";
import { parseLine } from "../../core/values";
import type { Shelf } from "../../journal/shelf";
import { type Definition, definitionsOf } from "../syntax/definitions";

/** A shorter file is parsed again at little cost. */
const LEAST_LENGTH = 5000;
const KEPT = 1000;

/** Parsing is half of a brief's time, so outlines are kept by the hash of their text, which cannot go stale. */
export async function cachedDefinitions(path: string, text: string, cache: Shelf): Promise<Definition[]> {
  const name = `${Bun.hash(buildId + path + text).toString(16)}.json`;
  const kept = parseLine(cache.read(name) ?? "")?.definitions as Definition[] | undefined;
  if (kept) return kept;
  const definitions = await definitionsOf(path, text);
  if (definitions && text.length >= LEAST_LENGTH) {
    for (const old of cache.names().slice(KEPT)) cache.remove(old);
    cache.put(name, JSON.stringify({ definitions: definitions.map((each) => ({ ...each, signature: "" })) }));
  }
  return definitions ?? [];
}
