import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import * as v from "valibot";
import { type Machine, repositoryFolder, stateFoldersOf } from "../core/machine";
import { listFolder } from "../core/read";
import type { Parsed } from "../core/record";
import { readRecord } from "../core/record";
import { saveRecord } from "../core/write";
import type { AcceptedReport } from "./events";
import { reportSchema } from "./events";

const savedSchema = v.object({
  version: v.literal(1),
  ...reportSchema.entries,
  agent: v.string(),
  session: v.string(),
  time: v.string(),
});

export type SavedReport = Parsed<typeof savedSchema>;

const KEPT = 500;

/** File names start with the time, so they sort by age. Saving a report again changes nothing. */
export function saveReport(machine: Machine, root: string, report: Omit<SavedReport, "version">): void {
  const folder = join(repositoryFolder(machine, "state", root), "reports");
  saveRecord(join(folder, `${report.time.replace(/\D/g, "")}-${report.id}.json`), { version: 1, ...report });
  for (const name of listFolder(folder).slice(0, -KEPT)) rmSync(join(folder, name), { force: true });
}

/** This repository's saved reports, the newest first. */
export const listReports = (machine: Machine, root: string): SavedReport[] =>
  stateFoldersOf(machine, root)
    .flatMap((folder) => listFolder(join(folder, "reports")).map((name) => join(folder, "reports", name)))
    .filter((file) => file.endsWith(".json"))
    .sort((a, b) => (basename(a) < basename(b) ? 1 : -1))
    .flatMap((file) => readRecord(file, savedSchema) ?? []);

export const referenceTo = ({ kind, id }: AcceptedReport): string => `@${kind}:${id}`;

export const NOT_PROVEN = "Not proven: no proof was recorded for this.";

/** A report with what the hook attached to it. */
export function withProof({ kind, text, proof }: AcceptedReport): string {
  if (proof) return `${text}\n\nRecorded proof ${proof.id}:\n${proof.lines.join("\n")}`;
  return proof === null && kind !== "diagnosis" ? `${text}\n\n${NOT_PROVEN}` : text;
}
