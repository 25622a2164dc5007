import { rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { listFolder } from "../../core/read";
import { readRecord } from "../../core/record";
import { buildId } from "../../core/release";
import { isFields } from "../../core/values";
import { saveRecord, unlessClosed } from "../../core/write";
import { type Definition, definitionsOf } from "./definitions";
import { grammarOf } from "./grammars";

const KEPT = 5000;

/** Its name holds the id of the build that wrote it, so its definitions have this build's fields. */
const outlineSchema = v.object({ definitions: v.array(v.custom<Definition>(isFields)) });

let isPruned = false;

/** Parsing is half of a brief's time, so outlines are kept by the hash of their text, which cannot go stale. */
export async function cachedDefinitions(path: string, text: string, cache: string): Promise<Definition[]> {
  if (!grammarOf(path)) return [];
  const name = `${Bun.hash(buildId + path + text).toString(16)}.json`;
  const kept = readRecord(join(cache, name), outlineSchema)?.definitions;
  if (kept) return kept;
  const definitions = await definitionsOf(path, text);
  if (definitions)
    unlessClosed(() => {
      for (const old of isPruned ? [] : listFolder(cache).slice(KEPT))
        rmSync(join(cache, old), { recursive: true, force: true });
      isPruned = true;
      saveRecord(join(cache, name), { definitions: definitions.map((each) => ({ ...each, signature: "" })) });
    });
  return definitions ?? [];
}
