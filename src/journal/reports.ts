import { join } from "node:path";
import { type Machine, repositoryFolder } from "../core/machine";
import { parseLine, shortHash } from "../core/values";
import { Shelf } from "./shelf";

export interface SavedReport {
  version: 1;
  id: string;
  /** The format's id in reports.yaml. */
  kind: string;
  agent: string;
  session: string;
  time: string;
  title: string;
  text: string;
}

const KEPT = 500;

const shelfOf = (machine: Machine, root: string): Shelf =>
  new Shelf(join(repositoryFolder(machine, "state", root), "reports"));

/** Saves an accepted report, and returns its id. File names start with the time, so they sort by age. */
export function saveReport(
  machine: Machine,
  root: string,
  report: Omit<SavedReport, "version" | "id">,
): string | undefined {
  const shelf = shelfOf(machine, root);
  const id = shortHash(report.time + report.text);
  const isSaved = shelf.claim(
    `${report.time.replace(/\D/g, "")}-${id}.json`,
    JSON.stringify({ version: 1, id, ...report }),
  );
  for (const name of shelf.names().slice(0, -KEPT)) shelf.remove(name);
  return isSaved ? id : undefined;
}

/** This repository's saved reports, the newest first. */
export function listReports(machine: Machine, root: string): SavedReport[] {
  const shelf = shelfOf(machine, root);
  return shelf
    .names()
    .reverse()
    .flatMap((name) => (parseLine(shelf.read(name) ?? "") as SavedReport | undefined) ?? []);
}
