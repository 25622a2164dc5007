import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { UserWork } from "../../access/policy";
import { splitNul, tryGit } from "../../core/git";
import { PROJECT_FOLDER } from "../../core/machine";
import { parseLine, unique } from "../../core/values";
import type { Shelf } from "../../journal/shelf";

/** A work tree at one moment: its commit, and a fingerprint of each file that differs from it. */
export interface Snapshot {
  head: string;
  files: Record<string, string>;
}

export function takeSnapshot(root: string): Snapshot | undefined {
  const status = tryGit(root, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames");
  if (status === undefined) return undefined;
  const fingerprint = (entry: string): [string, string] => {
    const stat = lstatSync(join(root, entry.slice(3)), { throwIfNoEntry: false });
    return [entry.slice(3), `${entry.slice(0, 2)} ${stat?.size} ${stat?.mtimeMs}`];
  };
  return {
    head: tryGit(root, "rev-parse", "HEAD")?.trim() ?? "",
    files: Object.fromEntries(splitNul(status).map(fingerprint)),
  };
}

export const snapshotOf = (run: Shelf | undefined): Snapshot | undefined =>
  parseLine(run?.read("tree") ?? "") as Snapshot | undefined;

export function userWorkOf(run: Shelf | undefined): UserWork | undefined {
  const files = snapshotOf(run)?.files;
  return (
    files && {
      changed: Object.keys(files),
      staged: Object.keys(files).filter((path) => /^[^ ?]/.test(files[path] ?? "")),
    }
  );
}

/** What differs from the snapshot, apart from the notes that any agent may add. */
export function changesSince(before: Snapshot, root: string): string[] {
  const after = takeSnapshot(root) ?? before;
  const moved = before.head !== after.head;
  const committed = moved ? splitNul(tryGit(root, "diff", "--name-only", "-z", before.head, after.head)) : [];
  const edited = Object.keys({ ...before.files, ...after.files }).filter(
    (path) => before.files[path] !== after.files[path],
  );
  return unique([...edited, ...committed, ...(moved ? ["HEAD"] : [])]).filter(
    (path) => !path.startsWith(`${PROJECT_FOLDER}/memory/`),
  );
}
