import { closeSync, openSync, readSync, statSync } from "node:fs";
import * as v from "valibot";
import { UserError } from "../core/errors";
import { jsonText } from "../core/json-file";
import { readRecord } from "../core/record";
import type { Fields } from "../core/values";
import { isFields } from "../core/values";
import { writeAtomic } from "../core/write";
import { pathsIn } from "../patch/content";
import { commitMessage } from "./commit-message";
import type { Proof } from "./proof";
import { openProof } from "./proof";
import type { Story, WaitingPatch } from "./stories";
import { storySchema } from "./stories";

// A waiting patch as a file, which another machine can land.

/** Both sides of the largest patch, in base64. */
const MAX_FILE_BYTES = 300_000_000;
/** A patch file is a few long strings. Far more values than this would only cost memory to parse. */
const MAX_VALUES = 500_000;

const isPlainPath = (path: string): boolean =>
  !/^[a-z]:|\0/i.test(path) && path.split(/[\\/]/).every((part) => !/^(\.*|\.git|git~1)[. ]*$/i.test(part));

const hasPlainPaths = ({ patch, naming }: Proof): boolean =>
  [...pathsIn(patch), naming.folder || "top"].every(isPlainPath);

/** What a story says of its own machine does not hold on another. */
const sharedStorySchema = v.pick(storySchema, [
  "subject",
  "cause",
  "confidence",
  "risk",
  "gate",
  "reportedAt",
  "source",
  "issue",
  "isConfidential",
  "cost",
]);

const fileSchema = v.object({
  message: v.string(),
  story: v.optional(sharedStorySchema),
  proof: v.custom<Fields>(isFields),
});

export function savePatchFile(
  file: string,
  { proof, story: whole }: WaitingPatch,
  clean: (text: string) => string,
): void {
  const { subject, cause, risk, ...shared } = v.parse(sharedStorySchema, whole);
  const story = {
    ...shared,
    subject: subject && clean(subject),
    cause: cause && clean(cause),
    risk: risk && clean(risk),
  };
  writeAtomic(file, jsonText({ proof, story, message: commitMessage({ proof, story }, undefined, clean) }));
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
  const stored = hasTooManyValues(file) ? undefined : readRecord(file, fileSchema);
  const proof = stored && openProof(stored.proof);
  if (!stored || !proof || !hasPlainPaths(proof))
    throw new UserError(`${file} is not a patch that away-team proved, or it was changed since.`);
  return { proof, story: stored.story ?? storyInMessage(stored.message) };
}
