import { closeSync, openSync, readSync, statSync } from "node:fs";
import * as v from "valibot";
import { UserError } from "../../core/errors";
import { jsonText } from "../../core/json-file";
import { readText } from "../../core/read";
import { parseLine } from "../../core/values";
import { writeAtomic } from "../../core/write";
import { commitMessage } from "../land/message";
import { openProof } from "../proof/record";
import type { WaitingPatch } from "./index";
import type { Story } from "./store";

// A waiting patch as a file, which another machine can land.

/** Both sides of the largest patch, in base64. */
const MAX_FILE_BYTES = 300_000_000;
/** A patch file is a few long strings. Far more values than this would only cost memory to parse. */
const MAX_VALUES = 500_000;

const content = v.nullable(v.object({ mode: v.picklist(["100644", "100755", "120000"]), data: v.string() }));

const isPlainPath = (path: string): boolean =>
  !/^[a-z]:|\0/i.test(path) && path.split(/[\\/]/).every((part) => !/^(\.*|\.git|git~1)[. ]*$/i.test(part));
const path = v.pipe(v.string(), v.check(isPlainPath));
const text = v.optional(v.string());

const fileSchema = v.object({
  message: v.string(),
  story: v.optional(
    v.object({
      subject: text,
      cause: text,
      confidence: text,
      risk: text,
      gate: text,
      source: text,
      issue: v.optional(v.pipe(v.string(), v.regex(/^[\w./-]*#\d+$/))),
      cost: v.nullish(v.number()),
    }),
  ),
  proof: v.looseObject({
    patch: v.array(v.object({ path, before: content, after: content })),
    base: v.pipe(v.string(), v.regex(/^[\da-f]*$/)),
    naming: v.looseObject({ command: v.array(v.string()), folder: v.union([v.literal(""), path]) }),
  }),
});

export function savePatchFile(file: string, waiting: WaitingPatch): void {
  const { conversation: _local, ...story } = waiting.story;
  writeAtomic(file, jsonText({ proof: waiting.proof, story, message: commitMessage(waiting) }));
}

function hasTooManyValues(file: string): boolean {
  const chunk = Buffer.allocUnsafe(1 << 20);
  const handle = openSync(file, "r");
  let count = 0;
  for (let size = readSync(handle, chunk); size > 0 && count <= MAX_VALUES; size = readSync(handle, chunk))
    count += chunk.toString("latin1", 0, size).match(/[,[{]/g)?.length ?? 0;
  closeSync(handle);
  return count > MAX_VALUES;
}

/** Version 1 held only a commit message: the subject, the cause and the proof. */
function storyInMessage(message: string): Story {
  const [subject, ...rest] = message.trim().split("\n\n");
  return { subject, cause: rest.slice(0, -1).join("\n\n") || undefined };
}

export function readPatchFile(file: string): WaitingPatch {
  const stat = statSync(file);
  if (!stat.isFile() || stat.size > MAX_FILE_BYTES)
    throw new UserError(`${file} is not a file of at most ${MAX_FILE_BYTES / 1e6} MB.`);
  const stored = hasTooManyValues(file) ? undefined : parseLine(readText(file) ?? "");
  const parsed = v.safeParse(fileSchema, stored, { abortEarly: true });
  const proof = parsed.success ? openProof(stored?.proof as object) : undefined;
  if (!parsed.success || !proof)
    throw new UserError(`${file} is not a patch that away-team proved, or it was changed since.`);
  return { proof, story: parsed.output.story ?? storyInMessage(parsed.output.message) };
}
