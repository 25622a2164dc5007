import type { Published } from "../api/events";
import { UserError } from "../core/errors";
import { isAncestor } from "../core/git";
import { isOpen, type PullRequest } from "../forge/forge";
import { GitRemote } from "../forge/git";
import { cleanerFor, withoutClosingWords } from "../forge/public-text";
import { ForgeError } from "../forge/reply";
import { type Commit, commitsIn, proofsIn } from "./commits";
import { marksIn, sectionOf, templateAt, withSection } from "./description";
import type { PublishOptions } from "./options";
import type { PushPlan } from "./plan";
import { push } from "./push";

// Push, then open or refresh the pull request. Each step finds what an earlier try has done, so any can be repeated.

export interface Shipment {
  commit: string;
  /** The files whose secrets the user has agreed to publish. */
  allowed?: string[];
  /** The pull request, where the caller has it. */
  pull?: PullRequest | undefined;
  /** Called once the remote has the commit. */
  onPushed?(): void;
}

/** The branch is on the remote, and has no pull request. */
export class NotOpened extends UserError {
  constructor(
    readonly branch: string,
    readonly reason: string,
  ) {
    super(`${branch} is pushed, but its pull request could not be opened. ${reason}`);
  }
}

export const remoteHolds = (checkout: string, { tip }: PushPlan, commit: string): boolean =>
  tip !== undefined && isAncestor(checkout, commit, tip);

export const plannedLine = ({ remote, branch, url }: Published): string =>
  `Would push ${branch} to ${remote}, and ${url ? `refresh ${url}` : "open a pull request"}.`;

/** `wasThere` is true if an earlier try made the push. */
export function publishedLine({ remote, branch, url, isNew }: Published, wasThere: boolean): string {
  if (wasThere) return `${branch} is on ${remote} already. ${isNew ? "Opened" : "Refreshed"} ${url}`;
  return `Pushed ${branch} to ${remote}, and ${isNew ? "opened" : "refreshed"} ${url}`;
}

/** The branch's open pull request. One that ended with this commit in it is not opened again. */
export async function pullRequestFor(
  checkout: string,
  plan: PushPlan,
  commit: string | undefined,
): Promise<PullRequest | undefined> {
  const pulls = await plan.forge.pullRequestsFrom(plan.branch, plan.destination.source);
  const open = pulls.find(isOpen);
  const ended = !open && commit ? pulls.find((pull) => isAncestor(checkout, commit, pull.commit)) : undefined;
  if (ended) throw new UserError(`This patch was in ${ended.url}, which is ${ended.state}. Nothing was published.`);
  return open;
}

export const publishedAs = (
  { destination, branch }: PushPlan,
  pull: PullRequest | undefined,
  isNew: boolean,
): Published => ({
  remote: destination.pushRemote.replace(/\/\/[^/]*@/, "//"),
  branch,
  url: pull?.url ?? null,
  isNew,
});

function publicCommits({ checkout, machine }: PublishOptions, tip: string, baseTip: string): Commit[] {
  const clean = cleanerFor(checkout, machine);
  return commitsIn(checkout, "--no-merges", tip, `^${baseTip}`).map((commit) => ({
    ...commit,
    subject: clean(commit.subject),
    body: clean(commit.body),
  }));
}

/** Puts the proofs of a pull request's commits in its description, and keeps what people wrote there. */
async function refreshDescription(
  plan: PushPlan,
  known: PullRequest,
  tip: string,
  options: PublishOptions,
): Promise<void> {
  const { forge, destination } = plan;
  const pull = await forge.pullRequest(known.number);
  const baseRemote = new GitRemote(options.checkout, destination.baseRemote, options.machine);
  const baseTip = pull.base === destination.base ? undefined : await baseRemote.fetchBranch(pull.base);
  const commits = publicCommits(options, tip, baseTip ?? plan.baseTip);
  if (commits.every((commit) => proofsIn(commit).length === 0)) return;
  const body = withSection(pull.body, sectionOf(commits, [...marksIn(pull.body), ...(options.marks ?? [])]));
  if (body !== pull.body) await forge.setBody(pull, body);
}

async function openPullRequest(plan: PushPlan, tip: string, options: PublishOptions): Promise<PullRequest> {
  const { branch, baseTip, destination } = plan;
  const commits = publicCommits(options, tip, baseTip);
  const first = commits.find((commit) => proofsIn(commit).length > 0) ?? commits[0];
  const title = withoutClosingWords(first?.subject ?? branch);
  const body = withSection(templateAt(options.checkout, baseTip), sectionOf(commits, options.marks));
  try {
    return await plan.forge.open({ ...destination, branch, title, body, isDraft: options.isDraft ?? false });
  } catch (error) {
    const isRefusal = error instanceof ForgeError && error.status >= 400 && error.status < 500;
    throw isRefusal ? new NotOpened(branch, error.message) : error;
  }
}

export async function publishCommit(plan: PushPlan, shipment: Shipment, options: PublishOptions): Promise<Published> {
  const { checkout } = options;
  const { commit, allowed = [] } = shipment;
  const pull = shipment.pull ?? (await pullRequestFor(checkout, plan, commit));
  const pushed = remoteHolds(checkout, plan, commit) ? plan.tip : undefined;
  if (!pushed) await push(plan, commit, allowed, options);
  shipment.onPushed?.();
  if (!pull) return publishedAs(plan, await openPullRequest(plan, pushed ?? commit, options), true);
  await refreshDescription(plan, pull, pushed ?? commit, options);
  return publishedAs(plan, pull, false);
}
