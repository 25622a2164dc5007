import type { Published } from "../api/events";
import { branchOf, shortCommit } from "../core/git";
import { shortHash } from "../core/values";
import type { BugReport } from "../forge";
import { isOpen } from "../forge/forge";
import { knownCommitOf, requireBranchName, requireUsableBranch } from "../land/target";
import type { Wanted } from "../publish/base";
import { proofsIn, trailersIn } from "../publish/commits";
import { requireRightToPush, type Survey, settleDestination } from "../publish/destination";
import { findPushed, requireFreeName, startOf } from "../publish/plan";
import { REPORT_TRAILER } from "../store/commit-message";
import { landingsByProof } from "../store/landings";
import { isProven } from "../store/proof";
import { proofsOf } from "../store/proofs";
import { readStory, type WaitingPatch } from "../store/stories";
import { isUnreported } from "./decide";
import type { Pipeline } from "./parts";
import { branchFollowed, publishById, publishOptions, standingOf } from "./publish";

// Before `fix` pays a model: where its patch will go, and whether an earlier try has come part of the way.

export interface Settled {
  /** With its destination, and the commit to work on if that is not the checkout's. */
  report: BugReport;
  /** What an earlier try at the same report left here, or has pushed. */
  patch?: WaitingPatch | undefined;
  published?: Published | undefined;
}

/** With no `--pr`, a base is taken as it is known here. */
export function settleLocally(report: BugReport, wanted: Wanted, { checkout }: Pipeline): BugReport {
  const { base, branch } = wanted;
  if (branch) requireBranchName(checkout, branch);
  if (branch) requireUsableBranch(checkout, branch);
  const commit = base && base !== branchOf(checkout) ? knownCommitOf(checkout, base) : report.commit;
  return { ...report, commit, origin: { ...report.origin, ...wanted } };
}

function unpublishedPatch(key: string, { machine, checkout }: Pipeline): WaitingPatch | undefined {
  const landings = landingsByProof(checkout);
  return proofsOf(machine, checkout)
    .filter((proof) => isProven(proof) && landings.get(proof.id)?.state !== "undone")
    .map((proof) => ({ proof, story: readStory(machine, proof) ?? {} }))
    .find((patch) => patch.story.reportKey === key && !patch.story.published && !isUnreported(patch));
}

/** The proof of a commit that was pushed for this report, unless its pull request has ended. */
async function pushedFor(key: string, survey: Survey, checkout: string): Promise<string | undefined> {
  const pushed = await findPushed(checkout, survey, (commit) => trailersIn(commit, REPORT_TRAILER).includes(key));
  if (!pushed) return undefined;
  const pulls = await survey.forge.pullRequestsFrom(pushed.branch, survey.destination.source);
  return pulls.length === 0 || pulls.some(isOpen) ? proofsIn(pushed.commit)[0] : undefined;
}

export async function settlePublishing(report: BugReport, wanted: Wanted, pipeline: Pipeline): Promise<Settled> {
  const { checkout, user } = pipeline;
  const { commit, origin = {} } = report;
  if (wanted.branch) requireBranchName(checkout, wanted.branch);
  const standing = commit ? { branch: origin.failedOn, commit } : standingOf(checkout);
  const survey = await settleDestination(standing, wanted, publishOptions(pipeline));
  const { destination, tips } = survey;
  const reportKey = shortHash([origin.issue ?? report.text, destination.base, wanted.branch].join("\n"));
  const patch = unpublishedPatch(reportKey, pipeline);
  const pushed = patch ? undefined : await pushedFor(reportKey, survey, checkout);
  const again = "For another try, give other words or another --branch.";
  if (patch || pushed)
    user.tell(`An earlier try at this report made ${patch?.proof.id ?? pushed}, so no model is paid. ${again}`);
  if (patch) return { report, patch };
  if (pushed) return { report, published: await publishById(pushed, survey, pipeline) };

  requireFreeName(survey);
  await requireRightToPush(survey);
  const tip = destination.kind === "users" ? tips.get(destination.branch ?? "") : undefined;
  const local = branchFollowed(checkout, undefined);
  const start = commit ?? (local ? undefined : startOf(checkout, { ...survey, tip, proofs: [] }, undefined));
  const into = `Its pull request goes into ${destination.base} of ${destination.project.path}.`;
  const apart = ` The work starts from ${shortCommit(start ?? "")}, without your own commits and drafts.`;
  user.tell(start && !commit ? into + apart : into);
  return { report: { ...report, commit: start, origin: { ...origin, ...wanted, destination, reportKey } } };
}
