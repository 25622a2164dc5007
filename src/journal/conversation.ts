import { closeSync, existsSync, fstatSync, mkdirSync, openSync, statSync, writeFileSync, writeSync } from "node:fs";
import { join } from "node:path";
import { type Machine, ownFolder } from "../core/machine";
import { listFolder, readText, writtenAt } from "../core/read";
import { highestFirst, shortHash } from "../core/values";

/** Each call adds this many bytes to its run's counter, so counting is one `fstat` however many there were. */
const CALL_BYTES = 32;

const fileName = (id: string): string => (/^[\w-]{1,80}$/.test(id) ? id : shortHash(id));

export const conversationsFolder = (machine: Machine): string => join(ownFolder(machine, "state"), "sessions");

/** The facts that a tool call needs. They lie beside the journal, so that a call need not read that. */
type Mark = "root" | "lead" | "database";

/** Where the hook keeps what it knows of one conversation. */
export class Conversation {
  readonly folder: string;
  readonly journal: string;

  constructor(
    machine: Machine,
    readonly id: string,
  ) {
    this.folder = join(conversationsFolder(machine), fileName(id));
    this.journal = join(this.folder, "journal.jsonl");
  }

  /** All of this user's, the latest first. */
  static all(machine: Machine): Conversation[] {
    const all = listFolder(conversationsFolder(machine)).map((name) => new Conversation(machine, name));
    return highestFirst(all, ({ journal }) => writtenAt(journal));
  }

  /** The name under which its agents that edit share one scratch. */
  get scratchHolder(): string {
    return `crew-${shortHash(this.id)}`;
  }

  /** Opens one of its files for appending. */
  open(file: string): number {
    if (!existsSync(this.folder)) mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    return openSync(file, "a", 0o600);
  }

  mark(name: Mark): string | undefined {
    return readText(join(this.folder, name))?.trim() || undefined;
  }

  setMark(name: Mark, value: string): void {
    if (this.mark(name) === value) return;
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    writeFileSync(join(this.folder, name), value);
  }

  /** Several hook lines may see one call, and Copilot gives it no id. Each line has a counter, so none counts twice. */
  counterOf(run: string, source: string): string {
    return join(this.folder, `${fileName(run)}.calls.${source}`);
  }

  /** Returns how many calls the run has now made. */
  countCall(run: string, source: string, tool: string): number {
    const file = this.open(this.counterOf(run, source));
    try {
      const ascii = tool.replace(/[^!-~]/g, "?");
      writeSync(file, ascii.slice(0, CALL_BYTES).padEnd(CALL_BYTES));
      return Math.floor(fstatSync(file).size / CALL_BYTES);
    } finally {
      closeSync(file);
    }
  }

  /** The tools that a run has called, by the fullest of its counters. */
  callsOf(run: string): string[] {
    const counters = listFolder(this.folder)
      .filter((name) => name.startsWith(`${fileName(run)}.calls.`))
      .map((name) => join(this.folder, name));
    const [fullest] = highestFirst(counters, (path) => statSync(path).size);
    const calls = fullest ? readText(fullest)?.match(new RegExp(`.{${CALL_BYTES}}`, "g")) : undefined;
    return calls?.map((tool) => tool.trim()) ?? [];
  }

  /** The file that holds a checkout as a run first saw it. */
  baselineOf(run: string, checkout?: string): string {
    return join(this.folder, `${fileName(run)}.baseline${checkout ? `.${shortHash(checkout)}` : ""}`);
  }
}
