import { statSync } from "node:fs";
import type { Machine } from "../core/machine";
import { tempFolder } from "../core/machine";
import { isInside, readText, slashed, unlessMissing } from "../core/read";

const MAX_BYTES = 1_000_000;

/** Texts, by their paths from the temp folder. */
export type TempFiles = Record<string, string>;

/** Each fence has a temp folder of its own. So a script there that a command names must be carried along. */
export function tempFilesIn(line: string, machine: Machine): TempFiles {
  const entries = line.split(/[\s'"=<>;|&()]+/).flatMap((path) => {
    const top = [tempFolder(machine), "/tmp"].find((folder) => path.startsWith("/") && isInside(folder, path));
    const stat = top ? unlessMissing(() => statSync(path)) : undefined;
    return top && stat?.isFile() && stat.size <= MAX_BYTES ? [[slashed(top, path), readText(path) ?? ""]] : [];
  });
  return Object.fromEntries(entries);
}
