import { UserError } from "../core/errors";
import { forgeFor } from "../forge/connect";
import { type Forge, isOpen, isSamePath, type PullRequest } from "../forge/forge";
import { GitRemote } from "../forge/git";
import type { Link } from "../forge/links";
import { addressBeside, type Remote, remoteFor } from "../forge/remote";
import { requireRightToPush, type Survey, surveyOf } from "./destination";
import type { PublishOptions } from "./options";

/** A pull request, with its commit fetched. */
export interface Review {
  options: PublishOptions;
  forge: Forge;
  /** The remote of the project that it is in. */
  remote: Remote;
  pull: PullRequest;
}

export async function fetchReview(link: Link, options: PublishOptions): Promise<Review> {
  const { checkout, machine, patience } = options;
  const remote = remoteFor(checkout, link.path);
  if (!remote) throw new UserError(`No remote of this repository is ${link.path}. Add it with \`git remote add\`.`);
  const forge = options.forge ?? forgeFor(link, checkout, machine, patience);
  const pull = await forge.pullRequest(link.number);
  if (isOpen(pull)) await new GitRemote(checkout, remote.name, machine).fetch([[pull.ref, pull.commit]]);
  return { options: { ...options, forge }, forge, remote, pull };
}

export async function openReview(link: Link, options: PublishOptions): Promise<Review> {
  const review = await fetchReview(link, options);
  if (!isOpen(review.pull)) throw new UserError(`${review.pull.url} is ${review.pull.state}.`);
  return review;
}

export const isFromFork = ({ forge, pull }: Review): boolean => !isSamePath(pull.source, forge.project.path);

/** A review's answer goes to the pull request's own branch. Its fork need not be a remote. */
export async function surveyOfReview(review: Review): Promise<Survey> {
  const { options, forge, remote, pull } = review;
  const { source, branch, base } = pull;
  if (!source) throw new UserError(`The fork that ${pull.url} came from is gone.`);
  if (!isFromFork(review) && branch === (await forge.repository()).defaultBranch)
    throw new UserError(`${branch} is the default branch, which is never pushed to.`);
  const pushRemote = isFromFork(review)
    ? (remoteFor(options.checkout, source)?.name ?? addressBeside(options.checkout, remote, source))
    : remote.name;
  const destination = {
    kind: "review",
    project: remote.project,
    baseRemote: remote.name,
    base,
    source,
    pushRemote,
    branch,
  } as const;
  const survey = await surveyOf(destination, options);
  if (!survey.tips.has(branch)) throw new UserError(`${source} has no branch ${branch} any more.`);
  return survey;
}

/** A fork that allows edits takes a push from those who may push to the base. */
export async function requireReviewPushable(review: Review): Promise<void> {
  const { forge, pull } = review;
  const isInvited = isFromFork(review) && pull.allowsEdits && (await forge.repository()).mayPush !== false;
  await requireRightToPush(await surveyOfReview(review), isInvited);
}
