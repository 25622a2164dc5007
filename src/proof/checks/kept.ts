import { mkdirSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import type { Machine } from "../../core/machine";
import { listFolder, writtenAt } from "../../core/read";
import type { Parsed } from "../../core/record";
import { optionalFlag, parsed, readRecord, texts } from "../../core/record";
import { VERSION } from "../../core/release";
import { removeTree, saveRecord } from "../../core/write";
import type { Contents } from "../../patch/content";
import { digestOf } from "../../patch/content";
import { privateFolder } from "../../scratch/records";
import { keyOfCommand } from "../own-test";
import type { Check, CheckReport } from "./check";
import { reportOf } from "./check";

// A check that has ended well is not run again for the same tree, command and environment.

const KEPT_MS = 24 * 3600_000;

/** Notes for people, which no test or type checker reads. */
const CHANGE_NOTE =
  /(^|\/)(\.changeset\/[^/]+\.md|(changelog\.d|newsfragments|changes|\.changes)\/[^/]+\.(md|rst|txt)|(CHANGE(LOG|S)|NEWS|HISTORY)(\.(md|rst|txt))?)$/i;
/** These differ from shell to shell, and change no result. */
const PASSING_VARIABLE = /^(_|PWD|OLDPWD|SHLVL|COLUMNS|LINES|TERM.*|AWAY_TEAM_.*)$/;

const keptSchema = v.object({
  status: v.picklist(["passed", "red before", "flaky"]),
  details: texts,
  outcomes: v.array(
    v.object({
      id: v.string(),
      status: v.picklist(["passed", "failed", "skipped", "not loaded"]),
      isAside: optionalFlag,
    }),
  ),
});

type Kept = Parsed<typeof keptSchema>;

const inMemory = new Map<string, Kept>();

export interface Keeping {
  machine: Machine;
  /** Names all that lies under the patch. */
  foundation: string;
  /** False in a process that has an agent at work, whose shell could write such a file. */
  readsFiles: boolean;
}

function keyOf(check: Check, files: Contents, { machine, foundation }: Keeping): string {
  const variables = Object.entries(machine.env)
    .filter(([name]) => !PASSING_VARIABLE.test(name))
    .sort();
  const read = [...files].filter(([path]) => check.kind === "lint" || !CHANGE_NOTE.test(path)).sort();
  const commands = [...check.needs, check].map(({ command }) => keyOfCommand(command));
  return digestOf(JSON.stringify([VERSION, foundation, commands, variables, read]));
}

function save(folder: string, key: string, kept: Kept): void {
  mkdirSync(folder, { recursive: true });
  for (const name of listFolder(folder))
    if (Date.now() - writtenAt(join(folder, name)) > KEPT_MS) removeTree(join(folder, name));
  saveRecord(join(folder, key), kept);
}

/** A check's report for these files: the one that was kept, or else what `run` gives. */
export async function keptOr(
  run: () => Promise<CheckReport>,
  check: Check,
  files: Contents,
  keeping: Keeping | undefined,
): Promise<CheckReport> {
  if (!keeping) return run();
  const folder = join(privateFolder(keeping.machine), "results");
  const key = keyOf(check, files, keeping);
  const isFresh = keeping.readsFiles && Date.now() - writtenAt(join(folder, key)) < KEPT_MS;
  const found = inMemory.get(key) ?? (isFresh ? readRecord(join(folder, key), keptSchema) : undefined);
  if (found)
    return {
      ...reportOf(check, found.status, ...found.details),
      outcomes: found.outcomes.map((each) => ({ ...each, message: "" })),
    };
  const report = await run();
  const kept = parsed(keptSchema, report);
  if (kept) {
    inMemory.set(key, kept);
    save(folder, key, kept);
  }
  return report;
}
