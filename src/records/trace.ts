import { renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Machine, repositoryFolder } from "../core/machine";
import { readRecords } from "../core/read";
import type { HostId } from "../core/roles";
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

function rotate(shelf: Shelf): void {
  const path = join(shelf.folder, CURRENT);
  try {
    if (statSync(path).size < MAX_BYTES) return;
    // The new name is this process's own, so two that rotate at once overwrite nothing.
    renameSync(path, join(shelf.folder, `trace-${Date.now()}-${process.pid}.jsonl`));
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
