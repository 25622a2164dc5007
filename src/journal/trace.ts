import { renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Machine, repositoryFolder } from "../core/machine";
import { readRecords } from "../core/read";
import { parseLine, textOf } from "../core/values";
import { writeAtomic } from "../core/write";
import type { HostId } from "../hosts/registry";
import { Shelf } from "./shelf";

/** `invalid` is a report that was still wrong after its retries. */
export const OUTCOMES = ["report", "blocked", "refused", "cut-off", "invalid"] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** One specialist's run. */
export interface TraceLine {
  version: 1;
  time: string;
  host: HostId;
  session: string;
  run: string;
  agent: string;
  outcome: Outcome;
  seconds: number;
  calls: number;
  denials: number;
  retries: number;
  /** What the first few denials were for. */
  denied: string[];
  /** Files that changed although the agent should have changed none. */
  changed: string[];
  reason?: string | undefined;
  /** The id of the saved report. */
  report?: string | undefined;
}

const CURRENT = "trace.jsonl";
const MAX_BYTES = 8_000_000;
const KEPT_FILES = 8;

export const traceShelf = (machine: Machine, root: string): Shelf =>
  new Shelf(repositoryFolder(machine, "state", root));

/** The rotated files sort by age, and before the current one. */
const traceFiles = (shelf: Shelf): string[] => shelf.names().filter((name) => /^trace(-[\d-]+)?\.jsonl$/.test(name));

/** The name is this process's own, so two that rotate at once overwrite nothing. */
const rotatedName = (): string => `trace-${Date.now()}-${process.pid}.jsonl`;

function rotate(shelf: Shelf): void {
  const path = join(shelf.folder, CURRENT);
  try {
    if (statSync(path).size < MAX_BYTES) return;
    renameSync(path, join(shelf.folder, rotatedName()));
  } catch {
    return;
  }
  for (const name of traceFiles(shelf).slice(0, -KEPT_FILES)) shelf.remove(name);
}

export function appendTrace(machine: Machine, root: string, line: Omit<TraceLine, "version">): void {
  const shelf = traceShelf(machine, root);
  rotate(shelf);
  shelf.append(CURRENT, JSON.stringify({ version: 1, ...line }));
}

export const tracePaths = (machine: Machine, root: string): string[] => {
  const shelf = traceShelf(machine, root);
  return traceFiles(shelf).map((name) => join(shelf.folder, name));
};

/** The repository's whole trace, the oldest line first. */
export const readTrace = (machine: Machine, root: string): TraceLine[] =>
  tracePaths(machine, root)
    .flatMap(readRecords)
    .filter((line) => typeof line.agent === "string") as unknown as TraceLine[];

/** Takes these agents' lines out. The current file is rotated first, so a hook that appends meanwhile loses nothing. */
export function dropFromTrace(machine: Machine, root: string, agents: Set<string>): void {
  const shelf = traceShelf(machine, root);
  const isTheirs = (line: string): boolean => agents.has(textOf(parseLine(line)?.agent) ?? "");
  for (const name of traceFiles(shelf).filter((each) => shelf.lines(each).some(isTheirs))) {
    const closed = name === CURRENT ? rotatedName() : name;
    renameSync(join(shelf.folder, name), join(shelf.folder, closed));
    const kept = shelf.lines(closed).filter((line) => !isTheirs(line));
    if (kept.length > 0) writeAtomic(join(shelf.folder, closed), `${kept.join("\n")}\n`);
    else shelf.remove(closed);
  }
}
