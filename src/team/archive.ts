import { copyFileSync, existsSync, mkdirSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { type Machine, PROJECT_FOLDER, repositoryFolder } from "../core/machine";

/** Copies files of `.away-team/` to a new folder beside the repository's trace, and returns that folder. */
export function archiveFiles(machine: Machine, root: string, label: string, files: string[]): string {
  const stamp = new Date().toISOString().replace(/\D/g, "");
  const folder = join(repositoryFolder(machine, "state", root), "archive", `${stamp}-${label}`);
  mkdirSync(folder, { recursive: true });
  for (const file of files.filter(existsSync)) {
    const copy = join(folder, relative(join(root, PROJECT_FOLDER), file));
    mkdirSync(dirname(copy), { recursive: true });
    copyFileSync(file, copy);
  }
  return folder;
}
