import {
  chmodSync,
  copyFileSync,
  existsSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { codeOf, UserError } from "./errors";
import { readText, realPath } from "./read";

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

/** Copies a file to the first free `.bak` name, and returns that. */
export function backUp(path: string): string {
  let backup = `${path}.bak`;
  for (let count = 2; existsSync(backup); count++) backup = `${path}.bak${count}`;
  copyFileSync(path, backup);
  return backup;
}

function isRunning(pid: number): boolean {
  try {
    return pid > 0 && pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

function tryLock(file: string): boolean {
  // Linking a finished file into place means that nobody ever sees a lock with no owner in it.
  const mine = `${file}.${process.pid}`;
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(mine, String(process.pid));
    linkSync(mine, file);
    return true;
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    return false;
  } finally {
    if (existsSync(mine)) rmSync(mine);
  }
}

/** Runs `work` while holding a lock file. A lock whose owner has died is taken over. */
export async function withLock<T>(file: string, work: () => T | Promise<T>, waitMs = 20_000): Promise<T> {
  const deadline = Date.now() + waitMs;
  const ownerOf = (): string | undefined => {
    try {
      return readText(file);
    } catch {
      return undefined;
    }
  };
  while (!tryLock(file)) {
    const owner = ownerOf();
    if (owner !== undefined && !isRunning(Number(owner)) && ownerOf() === owner) rmSync(file, { force: true });
    else if (Date.now() > deadline)
      throw new UserError(`Another away-team (process ${owner}) holds ${file}. Wait for it to finish.`);
    else await Bun.sleep(10 + Math.random() * 20);
  }
  try {
    return await work();
  } finally {
    rmSync(file, { force: true });
  }
}
