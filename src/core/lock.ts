import { existsSync, linkSync, mkdirSync, readlinkSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf, Interrupted, UserError } from "./errors";
import { readText, writtenAt } from "./read";

const BEAT_MS = 2000;
const SILENT_MS = 30_000;

export interface Lock {
  /** Shows that the owner lives. Work that does not yield must call this now and then. */
  beat(): void;
  release(): void;
}

/** A process id means something only in its own namespace, and Codex's sandbox has one for each call. */
const namespace = (): string => (existsSync("/proc/self/ns/pid") ? readlinkSync("/proc/self/ns/pid") : "");

function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}

function isAlive(file: string, owner: string): boolean {
  const [pid, space = namespace()] = owner.split(" ");
  if (space === namespace()) return isRunning(Number(pid));
  return Date.now() - writtenAt(file) < SILENT_MS;
}

export function isLocked(file: string): boolean {
  const owner = readText(file);
  return owner !== undefined && isAlive(file, owner);
}

/** Takes a lock file, unless a live process holds it. */
export function tryLock(file: string): Lock | undefined {
  const owner = readText(file);
  if (owner !== undefined && isAlive(file, owner)) return undefined;
  if (owner !== undefined && readText(file) === owner) rmSync(file, { force: true });
  // Linking a finished file into place means that nobody ever sees a lock with no owner in it.
  const mine = `${file}.${process.pid}`;
  try {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(mine, `${process.pid} ${namespace()}`);
    linkSync(mine, file);
  } catch (error) {
    if (codeOf(error) === "EEXIST") return undefined;
    throw error;
  } finally {
    if (existsSync(mine)) rmSync(mine);
  }
  const beat = (): void => void (existsSync(file) && utimesSync(file, new Date(), new Date()));
  const timer = setInterval(beat, BEAT_MS).unref();
  return {
    beat,
    release() {
      clearInterval(timer);
      rmSync(file, { force: true });
    },
  };
}

/** Takes a lock file, waiting for a process that holds it. */
export async function acquireLock(file: string, waitMs: number, signal?: AbortSignal): Promise<Lock> {
  const deadline = Date.now() + waitMs;
  let lock = tryLock(file);
  for (; !lock; lock = tryLock(file)) {
    if (signal?.aborted) throw new Interrupted();
    if (Date.now() > deadline)
      throw new UserError(
        `Another away-team (process ${readText(file)?.split(" ")[0]}) holds ${file}. Wait for it to finish.`,
      );
    await Bun.sleep(10 + Math.random() * 20);
  }
  return lock;
}

/** Runs `work` while holding a lock file. */
export async function withLock<T>(file: string, work: (lock: Lock) => T | Promise<T>, waitMs = 20_000): Promise<T> {
  const lock = await acquireLock(file, waitMs);
  try {
    return await work(lock);
  } finally {
    lock.release();
  }
}
