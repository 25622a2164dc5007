import { accessSync, constants, existsSync, statSync } from "node:fs";
import { hasCode, UserError } from "../core/errors";
import { parentsOf } from "../core/read";
import { writeTarget } from "../core/write";
import type { Change } from "./change";
import { changesDisk } from "./plan";
import { reconcileShared } from "./shared-file";

/** A file is replaced as a whole, so it is the folder that must take a write. Its own mode says what the user wants. */
function isReadOnly(path: string, isShared: boolean): boolean {
  const target = writeTarget(path);
  try {
    accessSync(parentsOf(target).find(existsSync) ?? target, constants.W_OK);
  } catch (error) {
    if (hasCode(error, "EROFS EACCES EPERM")) return true;
    throw error;
  }
  return isShared && existsSync(target) && (statSync(target).mode & 0o222) === 0;
}

/** Settings that another tool manages, as Nix does, stop a change before any of it is made. */
export function refuseReadOnly({ steps, manifest, old }: Change): void {
  const problems = steps.filter(changesDisk).flatMap(({ path }) => {
    const record = manifest.shared[path] ?? old?.shared[path];
    if (!isReadOnly(path, record !== undefined)) return [];
    if (!record) return `${path} is in a read-only folder. Make that writable, or choose another scope.`;
    const lines = reconcileShared(path, undefined, record.entries, undefined, true).text?.trimEnd();
    const task = manifest.shared[path]
      ? "Merge this into its source, in place of any older away-team lines"
      : "Take this out of its source";
    return `${path} is read-only. ${task}:\n${lines}`;
  });
  if (problems.length > 0)
    throw new UserError([...problems.slice(-5), "Nothing was written. Then run the command again."].join("\n"));
}
