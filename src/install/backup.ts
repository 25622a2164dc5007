import { copyFileSync, existsSync, mkdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isIgnored } from "../core/git";
import { folderNameOf, type Machine, ownFolder } from "../core/machine";

/**
 * Copies a file to the first free `.bak` name, and returns that. A file that git ignores may hold secrets, and its
 * backup would not be ignored, so that one goes to a private folder.
 */
export function backUp(path: string, machine: Machine): string {
  const folder = isIgnored(path)
    ? join(ownFolder(machine, "data"), "backups", folderNameOf(dirname(path)))
    : dirname(path);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stem = join(folder, `${basename(path)}.bak`);
  let backup = stem;
  for (let count = 2; existsSync(backup); count++) backup = `${stem}${count}`;
  copyFileSync(path, backup);
  return backup;
}
