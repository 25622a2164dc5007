import { join } from "node:path";
import { UserError } from "../../core/errors";
import { readOwnRecord } from "../../core/read";
import { gitFolderOf } from "../../core/repository";
import { saveRecord } from "../../core/write";
import type { Patch } from "../content";

// A landing is recorded before anything is changed, so the next command can take back what a kill cut short. The records
// lie in the git folder: whoever can commit can write there, also in a host's sandbox.

/** How many landings can be undone, and how many are remembered. */
const KEPT = { undoable: 20, all: 200 };

export interface Landing {
  version: 2;
  state: "landing" | "landed" | "undoing" | "undone";
  /** What it changed: the branch that is checked out, a branch alone, or the working files alone. */
  place: "checkout" | "branch" | "working files";
  proof: string;
  conversation?: string | undefined;
  time?: string;
  parent: string;
  commit: string | undefined;
  /** The branch that was checked out, if one was, and the one that gets the commit. */
  from: string | undefined;
  branch: string;
  /** The working files as they were, the user's edits included, and as the landing left them. */
  files: Patch;
  /** Too old to undo, so its files are no longer kept. */
  isOld?: boolean;
}

type FirstVersion = Omit<Landing, "version" | "state" | "place"> & { version: 1; isUndone?: boolean };

function migrated(stored: Landing | FirstVersion): Landing {
  if (stored.version === 2) return stored;
  const { isUndone, ...rest } = stored;
  const finished = isUndone ? "undone" : "landed";
  const state = stored.commit ? finished : "landing";
  return { ...rest, version: 2, state, place: "checkout", isOld: stored.files.length === 0 };
}

export const landingsFolder = (checkout: string): string => join(gitFolderOf(checkout), "away-team");
const fileOf = (checkout: string): string => join(landingsFolder(checkout), "landings.json");

const isWhole = (each: Landing | FirstVersion | null): boolean =>
  (each?.version === 1 || each?.version === 2) && Array.isArray(each.files) && typeof each.parent === "string";

/** The oldest first. */
export function landingsIn(checkout: string): Landing[] {
  const { landings } = readOwnRecord<{ landings: (Landing | FirstVersion)[] }>(fileOf(checkout)) ?? { landings: [] };
  if (!Array.isArray(landings) || !landings.every(isWhole))
    throw new UserError(`${fileOf(checkout)} is damaged, or is from a later release. Remove it to go on without undo.`);
  return landings.map(migrated);
}

export function saveLandings(checkout: string, all: Landing[]): void {
  const old = all.slice(-KEPT.all, -KEPT.undoable).map((each) => ({ ...each, files: [], isOld: true }));
  saveRecord(fileOf(checkout), { landings: [...old, ...all.slice(-KEPT.undoable)] });
}
