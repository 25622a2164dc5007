import {
  chmodSync,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { hasCode, unlessCode } from "./errors";
import { realPath } from "./read";

/** The name is fixed, so a second run overwrites what a killed one left. */
export const partialOf = (path: string): string => join(dirname(path), `.${basename(path)}.partial`);

/** Where a write to this path must land, so that a symlink stays one, even if it dangles. */
export function writeTarget(path: string): string {
  const dangles = !existsSync(path) && lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return realPath(dangles ? resolve(realPath(dirname(path)), readlinkSync(path)) : path);
}

function replace(path: string, mode: number | undefined, fill: (partial: string) => void): void {
  const target = writeTarget(path);
  const partial = partialOf(target);
  mkdirSync(dirname(target), { recursive: true });
  try {
    rmSync(partial, { force: true });
    fill(partial);
    if (mode !== undefined) chmodSync(partial, mode);
    renameSync(partial, target);
  } finally {
    if (existsSync(partial)) rmSync(partial);
  }
}

/** Writes all of a file or none of it, and keeps its mode. */
export function writeAtomic(path: string, content: string): void {
  const mode = statSync(path, { throwIfNoEntry: false })?.mode;
  replace(path, mode, (partial) => writeFileSync(partial, content, { mode }));
}

export function copyExecutable(from: string, to: string): void {
  replace(to, 0o755, (partial) => {
    copyFileSync(from, partial);
    // Windows cannot replace a running program, but it can rename one.
    if (process.platform === "win32" && existsSync(to)) renameSync(to, `${to}.old`);
  });
}

/** Saves a record that several processes may write at once, for this user alone. A reader sees the old one or the new. */
export function saveRecord(path: string, value: unknown): void {
  const partial = `${partialOf(path)}.${process.pid}`;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(partial, JSON.stringify(value), { mode: 0o600 });
    renameSync(partial, path);
  } finally {
    if (existsSync(partial)) rmSync(partial);
  }
}

function openUp(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true }))
    if (entry.isDirectory()) openUp(join(folder, entry.name));
}

/** Removes a file, a link, or a folder with all in it, read-only folders too. No link is followed. */
export function removeTree(path: string): void {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch (error) {
    if (!hasCode(error, "EACCES EPERM ENOTEMPTY") || !lstatSync(path).isDirectory()) throw error;
    openUp(path);
    rmSync(path, { recursive: true, force: true });
  }
}

/** For a write that is only a convenience, such as a cache: a host's sandbox may have closed the folder, or the disk be full. */
export const unlessClosed = (write: () => void): void =>
  unlessCode("EROFS EACCES EPERM ENOENT ENOTDIR EEXIST ENOSPC", write);
