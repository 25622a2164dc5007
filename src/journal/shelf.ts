import { appendFileSync, existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Machine, ownFolder } from "../core/machine";
import { listFolder, readText } from "../core/read";
import { shortHash } from "../core/values";

const KEEP_MS = 14 * 24 * 3600 * 1000;

const fileName = (id: string): string => (/^[\w-]{1,80}$/.test(id) ? id : shortHash(id));

/**
 * A folder of small files that hook processes share. Each write is one append or one exclusive create, so parallel agents
 * need no lock. A write that fails is dropped: bookkeeping never blocks a call.
 */
export class Shelf {
  constructor(readonly folder: string) {}

  private attempt(name: string, write: (path: string) => void): boolean {
    const path = join(this.folder, name);
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      write(path);
      return true;
    } catch {
      return false;
    }
  }

  within(...ids: string[]): Shelf {
    return new Shelf(join(this.folder, ...ids.map(fileName)));
  }

  has(name: string): boolean {
    return existsSync(join(this.folder, name));
  }

  read(name: string): string | undefined {
    return readText(join(this.folder, name));
  }

  names(): string[] {
    return listFolder(this.folder);
  }

  put(name: string, text: string): void {
    this.attempt(name, (path) => writeFileSync(path, text));
  }

  /** True for the one process that creates the file. */
  claim(name: string, text = ""): boolean {
    return this.attempt(name, (path) => writeFileSync(path, text, { flag: "wx" }));
  }

  append(name: string, line: string): boolean {
    return this.attempt(name, (path) => appendFileSync(path, `${line.replaceAll("\n", " ")}\n`));
  }

  lines(name: string): string[] {
    return (this.read(name) ?? "").split("\n").filter(Boolean);
  }

  /** Reads a file and removes it, for only one of the processes that try. */
  take(name: string): string | undefined {
    const taken = `${name}.${process.pid}`;
    if (!this.has(name) || !this.attempt(name, (path) => renameSync(path, join(this.folder, taken)))) return undefined;
    const text = this.read(taken);
    this.remove(taken);
    return text;
  }

  remove(name: string): void {
    if (this.has(name)) this.attempt(name, (path) => rmSync(path, { recursive: true, force: true }));
  }
}

const sessions = (machine: Machine): Shelf => new Shelf(join(ownFolder(machine, "state"), "sessions"));

export const sessionShelf = (machine: Machine, id: string): Shelf => sessions(machine).within(id);

export function pruneSessions(machine: Machine): void {
  const all = sessions(machine);
  const age = (name: string): number =>
    Date.now() - (statSync(join(all.folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0);
  for (const name of all.names()) if (age(name) > KEEP_MS) all.remove(name);
}
