import { join } from "node:path";
import * as v from "valibot";
import { type Machine, ownFolder } from "../core/machine";
import { readText } from "../core/read";
import type { Parsed } from "../core/record";
import { readOwnRecord } from "../core/record";
import { shortHash } from "../core/values";
import { writeAtomic } from "../core/write";

/** `started` is written before a run, and `found` before its finding is posted, so a restart repeats neither. */
const stateSchema = v.variant("state", [
  v.object({ state: v.picklist(["new", "started", "asked", "done"]) }),
  v.object({ state: v.literal("found"), folder: v.string() }),
  v.object({ state: v.literal("failed"), why: v.string() }),
]);

type IssueState = Parsed<typeof stateSchema>;

/** What triage has done for one GitHub repository, from this machine. */
export class Ledger {
  readonly folder: string;

  /** `repository` is OWNER/NAME, or a remote's URL. */
  constructor(machine: Machine, repository: string) {
    const name = repository
      .toLowerCase()
      .replace(/(\.git)?\/*$/, "")
      .split(/[/:]/)
      .slice(-2)
      .join("/");
    this.folder = join(ownFolder(machine, "state"), "triage", shortHash(name));
  }

  read(key: string): IssueState {
    return readOwnRecord(join(this.folder, `${key}.json`), stateSchema) ?? { state: "new" };
  }

  /** The first issue for which this patch was offered. It is `issue`, if none was. */
  firstWith(fingerprint: string, issue: number): number {
    const file = join(this.folder, `patch-${fingerprint}`);
    if (readText(file) === undefined) writeAtomic(file, String(issue));
    return Number(readText(file));
  }

  write(key: string, entry: IssueState): void {
    writeAtomic(join(this.folder, `${key}.json`), JSON.stringify({ version: 1, ...entry }));
  }
}
