import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { UserError } from "../core/errors";
import { jsonText, readJson } from "../core/json-file";
import { listFolder } from "../core/read";
import { optionalText } from "../core/record";
import { writeAtomic } from "../core/write";

// What the crew found on one issue, as a file. One job can write it, and another post it.

const findingSchema = v.object({
  version: v.literal(1),
  issue: v.pipe(v.number(), v.integer(), v.minValue(1)),
  title: v.string(),
  key: v.pipe(v.string(), v.regex(/^\d+-\w+$/)),
  /** How many reports the issue had before this one. */
  earlierReports: v.number(),
  report: v.string(),
  notes: v.array(v.string()),
  isBlocked: v.boolean(),
  /** Set where the run gave no answer. One is `postponed` through no fault of its own. */
  setback: v.optional(v.picklist(["failed", "postponed"])),
  /** The branch that the patch was made for, and the name that the user gave its own. */
  base: optionalText,
  branch: optionalText,
  /** Whether a proven patch lies beside it. */
  hasPatch: v.boolean(),
  cost: v.nullable(v.number()),
});

export type IssueFinding = v.InferOutput<typeof findingSchema>;

const SUFFIX = ".report.json";

export const patchFileOf = (folder: string, issue: number): string => join(folder, `issue-${issue}.json`);
const findingFileOf = (folder: string, issue: number): string => join(folder, `issue-${issue}${SUFFIX}`);

export const saveFinding = (folder: string, finding: IssueFinding): void =>
  writeAtomic(findingFileOf(folder, finding.issue), jsonText(finding));

export const removeFinding = (folder: string, issue: number): void =>
  rmSync(findingFileOf(folder, issue), { force: true });

function readFinding(file: string): IssueFinding {
  const { success, output } = v.safeParse(findingSchema, readJson(file));
  if (!success) throw new UserError(`${file} is not a report that triage wrote.`);
  return output;
}

export function findingOn(folder: string, issue: number): IssueFinding | undefined {
  const file = findingFileOf(folder, issue);
  return existsSync(file) ? readFinding(file) : undefined;
}

export const findingsIn = (folder: string): IssueFinding[] =>
  listFolder(folder)
    .filter((name) => name.startsWith("issue-") && name.endsWith(SUFFIX))
    .map((name) => readFinding(join(folder, name)))
    .sort((a, b) => a.issue - b.issue);
