import { join } from "node:path";
import * as v from "valibot";
import type { Machine } from "../core/machine";
import { repositoryFolder } from "../core/machine";
import type { Parsed } from "../core/record";
import { optionalFlag, optionalText, readOwnRecord } from "../core/record";
import { saveRecord, unlessClosed } from "../core/write";
import type { Proof } from "./proof";
import { workKeyOf } from "./proof";

/** What is known of a patch besides its proof. It stays with the work when that is edited and proven again. */
export const storySchema = v.object({
  subject: optionalText,
  cause: optionalText,
  confidence: optionalText,
  risk: optionalText,
  /** Why its report makes the user answer. */
  gate: optionalText,
  /** When its agent last reported on it. */
  reportedAt: optionalText,
  /** Where the report came from: a link, a file's name, or its first words. */
  source: optionalText,
  /** The issue that it fixes, as a commit names that: `#482`, or `owner/name#482`. */
  issue: v.optional(v.pipe(v.string(), v.regex(/^[\w./-]*#\d+$/))),
  /** The pull request whose review it answers. */
  pullRequest: optionalText,
  /** Set when it was made on a commit that the report named, which HEAD need not hold. */
  isPinned: optionalFlag,
  /** Dollars. */
  cost: v.nullish(v.number()),
  conversation: optionalText,
});

export type Story = Parsed<typeof storySchema>;

/** A patch with its proof, and what is known of its report. It needs no scratch. */
export interface WaitingPatch {
  proof: Proof;
  story: Story;
}

/** A piece of work, which need not have a proof yet. */
export type Work = Pick<Proof, "checkout" | "origin" | "id">;

export const storyFile = (machine: Machine, work: Work): string =>
  join(repositoryFolder(machine, "state", work.checkout), "stories", `${workKeyOf(work)}.json`);

export const readStory = (machine: Machine, work: Work): Story | undefined =>
  readOwnRecord(storyFile(machine, work), storySchema);

export function addToStory(machine: Machine, work: Work, more: Story): Story {
  const story = { ...readStory(machine, work), ...more };
  unlessClosed(() => saveRecord(storyFile(machine, work), { version: 1, ...story }));
  return story;
}
