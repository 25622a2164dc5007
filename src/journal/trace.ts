import { appendFileSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import * as v from "valibot";
import { HOST_IDS } from "../core/host-ids";
import { type Machine, repositoryFolder, stateFoldersOf } from "../core/machine";
import { listFolder, readText, statOf, unlessMissing } from "../core/read";
import type { Parsed } from "../core/record";
import { optionalText, readRecords, texts } from "../core/record";
import { parseLine, textOf } from "../core/values";
import { writeAtomic } from "../core/write";
import { OUTCOMES } from "./events";

/** One specialist's run. */
const traceSchema = v.object({
  version: v.literal(1),
  time: v.string(),
  host: v.picklist(HOST_IDS),
  session: v.string(),
  run: v.string(),
  agent: v.string(),
  outcome: v.picklist(OUTCOMES),
  seconds: v.number(),
  calls: v.number(),
  denials: v.number(),
  retries: v.number(),
  /** What the first few denials were for. */
  denied: texts,
  /** Files that changed although the agent should have changed none. */
  changed: texts,
  reason: optionalText,
  /** The id of the saved report. */
  report: optionalText,
});

export type TraceLine = Parsed<typeof traceSchema>;

const CURRENT = "trace.jsonl";
const MAX_BYTES = 8_000_000;
const KEPT_FILES = 8;

/** The rotated files sort by age, and before the current one. */
const traceFiles = (folder: string): string[] =>
  listFolder(folder)
    .filter((name) => /^trace(-[\d-]+)?\.jsonl$/.test(name))
    .map((name) => join(folder, name));

/** Returns the new name, which is this process's own, so two that rotate at once overwrite nothing. */
function rotate(file: string): string {
  const rotated = join(dirname(file), `trace-${Date.now()}-${process.pid}.jsonl`);
  unlessMissing(() => renameSync(file, rotated));
  return rotated;
}

export function appendTrace(machine: Machine, root: string, line: Omit<TraceLine, "version">): void {
  const folder = repositoryFolder(machine, "state", root);
  const file = join(folder, CURRENT);
  if ((statOf(file)?.size ?? 0) >= MAX_BYTES) {
    rotate(file);
    for (const old of traceFiles(folder).slice(0, -KEPT_FILES)) rmSync(old, { force: true });
  }
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  appendFileSync(file, `${JSON.stringify({ version: 1, ...line })}\n`);
}

const tracePaths = (machine: Machine, root: string): string[] =>
  stateFoldersOf(machine, root).toReversed().flatMap(traceFiles);

/** The repository's whole trace, the oldest line first. */
export const readTrace = (machine: Machine, root: string): TraceLine[] =>
  tracePaths(machine, root).flatMap((file) => readRecords(file, traceSchema));

/** Takes these agents' lines out. The current file is rotated first, so a hook that appends meanwhile loses nothing. */
export function dropFromTrace(machine: Machine, root: string, agents: Set<string>): void {
  const isTheirs = (line: string): boolean => agents.has(textOf(parseLine(line)?.agent) ?? "");
  const linesIn = (file: string): string[] => (readText(file) ?? "").split("\n").filter(Boolean);
  for (const file of tracePaths(machine, root).filter((each) => linesIn(each).some(isTheirs))) {
    const closed = basename(file) === CURRENT ? rotate(file) : file;
    const kept = linesIn(closed).filter((line) => !isTheirs(line));
    if (kept.length > 0) writeAtomic(closed, `${kept.join("\n")}\n`);
    else rmSync(closed);
  }
}
