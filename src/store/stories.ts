import { join } from "node:path";
import * as v from "valibot";
import type { Machine } from "../core/machine";
import { repositoryFolder } from "../core/machine";
import type { Parsed } from "../core/record";
import { optionalFlag, optionalText, readOwnRecord } from "../core/record";
import { saveRecord, unlessClosed } from "../core/write";
import type { Proof } from "./proof";
import { workKeyOf } from "./proof";

/** Where a patch is published. It is settled with the forge, and is all that a retry may publish. */
const destinationSchema = v.object({
  /** The project that gets the pull request, git's name or address for it, and the branch that the patch is for. */
  project: v.object({ forge: v.picklist(["github", "gitlab", "azure"]), origin: v.string(), path: v.string() }),
  baseRemote: v.string(),
  base: v.string(),
  /** The path of the project that gets the push, and git's name or address for that. */
  source: v.string(),
  pushRemote: v.string(),
  /** Whose branch that is: one for this patch alone, the user's own, or that of the pull request whose review it answers. */
  kind: v.picklist(["new", "users", "review"]),
  /** A new branch is named once the patch has a subject. */
  branch: optionalText,
});

export type Destination = Parsed<typeof destinationSchema>;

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
  /** The comments on that which it answers. */
  answers: v.optional(v.array(v.pipe(v.string(), v.regex(/^[\w-]+$/)))),
  /** Set for a merge of the base into that pull request: its commit before. The patch is then all of the pull request. */
  merges: v.optional(v.pipe(v.string(), v.regex(/^[\da-f]+$/))),
  /** The same for each `fix --pr` of one report. */
  reportKey: optionalText,
  isConfidential: optionalFlag,
  /** What the user gave as --base and --branch. */
  base: optionalText,
  branch: optionalText,
  destination: v.optional(destinationSchema),
  /** Its pull request, once all of it is published. */
  published: optionalText,
  /** Set when it was made on a commit that the report named, which HEAD need not hold. */
  isPinned: optionalFlag,
  /** The branch on which that commit failed. */
  failedOn: optionalText,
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
