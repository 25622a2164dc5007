import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import type { Parsed } from "../core/record";
import { optionalFlag, optionalText, readOwnRecord } from "../core/record";
import { checkoutsOf, gitFolderOf } from "../core/repository";
import type { Fields } from "../core/values";
import { listOf } from "../core/values";
import { saveRecord } from "../core/write";
import { patchSchema } from "../patch/content";

// A landing is recorded before anything is changed, so the next command can take back what a kill cut short. The records
// lie in the git folder: whoever can commit can write there, also in a host's sandbox.

/** How many landings can be undone, and how many are remembered. */
const KEPT = { undoable: 20, all: 200 };

const landingSchema = v.object({
  version: v.literal(2),
  state: v.picklist(["landing", "landed", "undoing", "undone"]),
  /** What it changed: the branch that is checked out, a branch alone, or the working files alone. */
  place: v.picklist(["checkout", "branch", "working files"]),
  by: v.picklist(["user", "triage"]),
  proof: v.string(),
  conversation: optionalText,
  time: optionalText,
  parent: v.string(),
  commit: optionalText,
  /** The branch that was checked out, if one was, and the one that gets the commit. */
  from: optionalText,
  branch: v.string(),
  /** The working files as they were, the user's edits included, and as the landing left them. */
  files: patchSchema,
  /** Too old to undo, so its files are no longer kept. */
  isOld: optionalFlag,
});

export type Landing = Parsed<typeof landingSchema>;

/** Earlier releases did not say whose a landing was, and version 1 had no state and no place. */
function migrated(stored: Fields): Fields {
  const isOnIssuesBranch = stored.place === "branch" && /^away-team.issue-[\d-]+$/.test(String(stored.branch));
  const by = isOnIssuesBranch ? "triage" : "user";
  if (stored.version !== 1) return { by, ...stored };
  const finished = stored.isUndone ? "undone" : "landed";
  const state = stored.commit ? finished : "landing";
  return { ...stored, version: 2, by, state, place: "checkout", isOld: listOf(stored.files).length === 0 };
}

const fileSchema = v.object({ landings: v.array(v.pipe(v.looseObject({}), v.transform(migrated), landingSchema)) });

export const landingsFolder = (checkout: string): string => join(gitFolderOf(checkout), "away-team");
const fileOf = (checkout: string): string => join(landingsFolder(checkout), "landings.json");

/** The oldest first. */
export const landingsIn = (checkout: string): Landing[] => readOwnRecord(fileOf(checkout), fileSchema)?.landings ?? [];

export function saveLandings(checkout: string, all: Landing[]): void {
  const undoable = all.filter(({ by }) => by === "user").slice(-KEPT.undoable);
  const landings = all
    .filter((each, at) => undoable.includes(each) || at >= all.length - KEPT.all)
    .map((each) => (undoable.includes(each) ? each : { ...each, files: [], isOld: true }));
  saveRecord(fileOf(checkout), { landings });
}

/** The latest landing of each patch, in any of the repository's checkouts. */
export const landingsByProof = (checkout: string): Map<string, Landing> =>
  new Map(
    checkoutsOf(checkout)
      .filter(existsSync)
      .flatMap(landingsIn)
      .map((landing) => [landing.proof, landing]),
  );
