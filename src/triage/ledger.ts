import { join } from "node:path";
import * as v from "valibot";
import { type Machine, ownFolder } from "../core/machine";
import { readText } from "../core/read";
import type { Parsed } from "../core/record";
import { optionalText, readOwnRecord } from "../core/record";
import { shortHash } from "../core/values";
import { writeAtomic } from "../core/write";

/**
 * `found` is written before a run, with a finding that says that it was cut off, so a restart pays for nothing twice. An issue
 * that waits for a person is not read again until it has changed from how it was `seen`. Only the ledgers of earlier
 * releases have `started`.
 */
const stateSchema = v.variant("state", [
  v.object({ state: v.picklist(["new", "done"]) }),
  v.object({ state: v.picklist(["started", "asked", "failed"]), why: optionalText, seen: optionalText }),
  v.object({ state: v.picklist(["found", "unopened"]), folder: v.string() }),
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
