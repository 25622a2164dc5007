import { join } from "node:path";
import * as v from "valibot";
import { readRecord, texts } from "../core/record";
import { PRODUCT } from "../core/roles";
import { type Fields, lowestFirst, uniqueBy } from "../core/values";
import { saveRecord, unlessClosed } from "../core/write";
import type { Desk } from "./post";
import { type Issue, isOurLabel, issueOf } from "./route";

// The labelled issues are listed whole once a day. Each other round asks only for what has changed, which is one request.

const WHOLE_MS = 24 * 3600_000;
/** This machine's clock may be ahead of GitHub's. */
const OVERLAP_MS = 10 * 60_000;

const issueSchema = v.object({
  number: v.number(),
  repository: v.string(),
  title: v.string(),
  body: v.string(),
  labels: texts,
  assignees: texts,
  reporter: v.string(),
  updated: v.string(),
});

const listSchema = v.object({ wholeAt: v.number(), at: v.number(), issues: v.array(issueSchema) });

export const wantedAmong = (listed: Fields[]): Issue[] =>
  listed
    .filter(({ pull_request: pull, state }) => !pull && state !== "closed")
    .map(issueOf)
    .filter(({ labels }) => labels.some(isOurLabel));

/** GitHub's filter means "all of these labels", so each of ours is asked for alone. */
async function listWhole({ github }: Desk): Promise<Fields[]> {
  const labels = (await github.labels())?.filter(isOurLabel);
  if (!labels) return github.issues("state=open");
  const listed: Fields[] = [];
  // That there is no issue is taken only from the issues' own list.
  for (const label of labels.length > 0 ? labels : [PRODUCT])
    listed.push(...(await github.issues(`state=open&labels=${encodeURIComponent(label)}`)));
  return listed;
}

/** The open issues with a label of ours, the oldest first. */
export async function labelledIssues(desk: Desk, only: number | undefined): Promise<Issue[]> {
  if (only) return wantedAmong([await desk.github.issueFields(only)]);
  const file = join(desk.ledger.folder, "issues");
  const at = Date.now();
  const stored = readRecord(file, listSchema);
  const known = stored && at - stored.wholeAt < WHOLE_MS ? stored : undefined;
  const since = known && new Date(known.at - OVERLAP_MS).toISOString();
  const listed = since ? await desk.github.issues(`state=all&since=${since}`) : await listWhole(desk);
  const changed = new Set(listed.map(({ number }) => number));
  const all = [...(known?.issues ?? []).filter(({ number }) => !changed.has(number)), ...wantedAmong(listed)];
  const issues = lowestFirst(
    uniqueBy(all, ({ number }) => number),
    ({ number }) => number,
  );
  unlessClosed(() => saveRecord(file, { wholeAt: known?.wholeAt ?? at, at, issues }));
  return issues;
}
