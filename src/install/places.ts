import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Machine } from "../core/machine";
import { isInside, parentsOf, realPath, slashed } from "../core/read";
import { unique } from "../core/values";

// A global manifest stores each path in the home folder as `~/…`, so that it holds in a home that is moved or copied.

export function storedPath({ home }: Machine, path: string): string {
  const root = [home, realPath(home)].find((each) => isInside(each, path));
  return root === undefined ? path : `~/${slashed(root, path)}`;
}

export const pathFromStored = ({ home }: Machine, stored: string): string =>
  stored.startsWith("~/") ? resolve(home, stored.slice(2)) : stored;

/**
 * The home in which a version 1 manifest was written, if that was another. Such a manifest holds absolute paths, so
 * this is the folder above its files from which they are found again here.
 */
export function formerHome({ home }: Machine, files: string[]): string | undefined {
  if (files.some((file) => isInside(realPath(home), realPath(file)) || isInside(home, file))) return undefined;
  const isFoundFrom = (folder: string): boolean =>
    files.some((file) => isInside(folder, file) && existsSync(join(home, slashed(folder, file))));
  return unique(files.flatMap(parentsOf))
    .filter(isFoundFrom)
    .toSorted((a, b) => a.length - b.length)[0];
}

/** The installed executable in any home, with the quotes that its path may need. */
const EXECUTABLE_PATH =
  /["'\\]*(?:[A-Za-z]:)?[\\/][^\n"'`]{0,400}?[\\/]away-team[\\/]+bin[\\/]+away-team(?:\.exe)?["'\\]*/g;

const executablesIn = (text: string): string[] => text.match(EXECUTABLE_PATH) ?? [];

/** Whether two texts differ in nothing but whose home their executable lies in, as after dotfiles were synced. */
export const isSameButForHome = (a: string, b: string): boolean =>
  a.replace(EXECUTABLE_PATH, "") === b.replace(EXECUTABLE_PATH, "");

/** Whether a text names an installed executable that the wanted one does not. */
export const namesAnotherHome = (text: string, wanted: string): boolean =>
  executablesIn(text).length > 0 && !executablesIn(text).some((path) => executablesIn(wanted).includes(path));
