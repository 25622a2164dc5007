import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import { type Machine, repositoryFolder, stateFoldersOf } from "../core/machine";
import { listFolder, readRecord } from "../core/read";
import { saveRecord } from "../core/write";
import type { AcceptedReport } from "./events";

export interface SavedReport extends AcceptedReport {
  version: 1;
  agent: string;
  session: string;
  time: string;
}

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
    .flatMap((file) => readRecord<SavedReport>(file) ?? []);

export const referenceTo = ({ kind, id }: AcceptedReport): string => `@${kind}:${id}`;

export const NOT_PROVEN = "Not proven: no proof was recorded for this.";

/** A report with what the hook attached to it. */
export function withProof({ kind, text, proof }: AcceptedReport): string {
  if (proof) return `${text}\n\nRecorded proof ${proof.id}:\n${proof.lines.join("\n")}`;
  return proof === null && kind !== "diagnosis" ? `${text}\n\n${NOT_PROVEN}` : text;
}
