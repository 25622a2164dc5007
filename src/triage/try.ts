import { defaultBranchOf } from "../core/branches";
import { messageOf, UserError } from "../core/errors";
import { commitOf, gitSettings } from "../core/git";
import { reportOfIssue } from "../forge";
import type { Comment } from "../forge/forge";
import { GitRemote } from "../forge/git";
import { cleanerFor } from "../forge/public-text";
import { remoteFor } from "../forge/remote";
import { knownCommitOf } from "../land/target";
import type { Ready } from "../run/prepare";
import { savePatchFile } from "../store/patch-file";
import type { WaitingPatch } from "../store/stories";
import { type IssueFinding, patchFileOf, removeFinding, saveFinding } from "./finding";
import { byPeople, type IssueJob, keyOf, reportsIn } from "./job";
import type { Desk } from "./post";
import { mayHoldSecret, NOT_HANDED_ON } from "./post";
import type { Routing } from "./route";
import { NoAnswer, type RunSettings, work } from "./work";

// One paid try at an issue. However it ends, it leaves a finding, so that the issue hears of it.

export interface Execution {
  ready: Ready;
  settings: RunSettings;
  concurrency: number;
  posts: boolean;
}

export interface IssueTry {
  /** Undefined where nothing was spent, and the issue need not hear of it. */
  finding: IssueFinding | undefined;
  patch?: WaitingPatch | undefined;
  error?: unknown;
}

/** The base as the remote has it now. A clone with no remote for the repository has only its own. */
async function startOf({ root, machine, github, wanted }: Desk): Promise<{ base: string | undefined; commit: string }> {
  const named = wanted.base ?? gitSettings(root, "away-team.base").at(-1);
  const remote = remoteFor(root, github.project.path);
  if (!remote)
    return {
      base: named,
      commit: named ? knownCommitOf(root, named) : (defaultBranchOf(root)?.commit ?? commitOf(root, "HEAD") ?? ""),
    };
  const base = named ?? (await github.repository()).defaultBranch ?? "main";
  const commit = await new GitRemote(root, remote.name, machine).fetchBranch(base);
  if (!commit) throw new UserError(`${remote.name} has no branch ${base}.`);
  return { base, commit };
}

/** Neither an account's limit nor what other issues have spent is this one's fault. */
export function isBlameless(error: unknown, { cap }: RunSettings): boolean {
  if (!(error instanceof NoAnswer)) return false;
  if (error.kind !== "cost" || !cap) return error.kind === "account";
  const own = error.cost ?? 0;
  const others = cap.dollars - cap.left - own;
  return own < cap.dollars && others > cap.dollars / 100;
}

export async function tryIssue(
  job: IssueJob & { routing: Routing & { kind: "run" } },
  comments: Comment[],
  { ready, settings, posts }: Execution,
  desk: Desk,
): Promise<IssueTry> {
  const { ledger, folder, github, root, machine } = desk;
  const { number, title, body } = job.issue;
  const key = keyOf(job);
  const { base, commit } = await startOf(desk);
  const report = reportOfIssue(number, { title, body, comments: byPeople(comments).map(({ text }) => text) });
  const clean = cleanerFor(root, machine);
  function keep(found: Partial<IssueFinding>): IssueFinding {
    const facts = {
      issue: number,
      title,
      key,
      earlierReports: reportsIn(comments, key).length,
      base,
      branch: desk.wanted.branch,
    };
    const finding: IssueFinding = {
      version: 1,
      ...facts,
      report: "",
      notes: [],
      isBlocked: false,
      hasPatch: false,
      cost: null,
      ...found,
    };
    // On Actions, anyone who can read the repository can download this file.
    saveFinding(folder, { ...finding, report: clean(finding.report), notes: finding.notes.map(clean) });
    ledger.write(key, { state: "found", folder });
    return finding;
  }

  if (posts) await github.acknowledge(number);
  keep({ setback: "failed", report: "The run was cut off." });
  try {
    const origin = { source: `issue ${number}`, issue: `#${number}` };
    const { patch, notes, ...worked } = await work(number, { ...report, commit, origin }, job.routing, ready, settings);
    if (patch && !posts && mayHoldSecret(patch, desk))
      return { finding: keep({ ...worked, notes: [...notes, NOT_HANDED_ON] }) };
    if (patch) savePatchFile(patchFileOf(folder, number), patch, clean);
    return {
      finding: keep({ ...worked, notes: [...(report.notes ?? []), ...notes], hasPatch: patch !== undefined }),
      patch,
    };
  } catch (error) {
    const cost = error instanceof NoAnswer ? error.cost : null;
    const setback = isBlameless(error, settings) ? "postponed" : "failed";
    if (setback === "failed" || cost)
      return { finding: keep({ setback, cost, report: `The run ended with no result. ${messageOf(error)}` }), error };
    removeFinding(folder, number);
    ledger.write(key, { state: "new" });
    return { finding: undefined, error };
  }
}
