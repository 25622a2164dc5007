import { asUserError, UserError } from "../core/errors";
import { shortCommit } from "../core/git";
import { plural } from "../core/values";
import type { CiCheck, Comment, Thread } from "../forge/forge";
import { GitRemote } from "../forge/git";
import { ANSWER_TRAILER } from "../store/commit-message";
import { ourCommitsIn, trailersIn } from "./commits";
import { type Merge, tryMerge } from "./merge";
import { type Answer, isOwnReply, markedIn, quoteOf, type Remark, unansweredIn } from "./remarks";
import type { Review } from "./review";

/** A pull request, read once and whole. */
export interface Reading {
  review: Review;
  baseTip: string;
  checks: CiCheck[];
  /** The comments that wait for an answer. */
  remarks: Remark[];
  /** Those that a pushed commit answers, though nobody has said so yet. */
  owed: { answer: Answer; commit: string }[];
  /** Set where the base must be merged in. */
  merge: Merge | undefined;
  /** The ids that our replies have answered, and the keys of the rounds that those were in. */
  answered: string[];
  rounds: string[];
  /** What could not be read, and what was read and left out. */
  unread: string[];
  leftOut: string[];
}

/** Only the pull request's author, people who may write, and the project's own bots can cause a paid run. */
export async function trustedThreads({ forge, pull }: Review): Promise<{ threads: Thread[]; leftOut: string[] }> {
  // Of a thread that is resolved only our own replies matter, as they count the rounds.
  const all = (await forge.threads(pull)).map((thread) =>
    thread.isResolved ? { ...thread, comments: thread.comments.filter(isOwnReply) } : thread,
  );
  const said = all.flatMap(({ comments }) => comments).filter(({ text }) => text.trim());
  const internal = said.filter(({ isInternal }) => isInternal);
  const trusted = new Set<Comment>();
  for (const comment of said.filter(({ isInternal }) => !isInternal)) {
    const { author } = comment;
    if ((author.login && author.login === pull.author) || (await forge.isTrusted(author))) trusted.add(comment);
  }
  const strangers = said.length - internal.length - trusted.size;
  const leftOut = [
    internal.length > 0 && `${plural(internal.length, "internal note")}, as the answers would be public`,
    strangers > 0 && `${plural(strangers, "comment")} by people who may not write to the project`,
  ].flatMap((each) => each || []);
  return {
    leftOut,
    threads: all.map((thread) => ({ ...thread, comments: thread.comments.filter((each) => trusted.has(each)) })),
  };
}

function owedAmong(remarks: Remark[], { options, pull }: Review, baseTip: string): Reading["owed"] {
  const commits = remarks.length > 0 ? ourCommitsIn(options.checkout, pull.commit, `^${baseTip}`) : [];
  return remarks.flatMap((remark) => {
    const commit = commits.find((each) => trailersIn(each, ANSWER_TRAILER).includes(remark.id));
    if (!commit) return [];
    const answer = {
      id: remark.id,
      replyTo: remark.replyTo,
      quote: quoteOf(remark),
      isChanged: true,
      text: commit.subject,
    };
    return { answer, commit: commit.hash };
  });
}

/** Git finds a conflict before the forge does. A base that merely moved is merged in only if the forge asks for that. */
function neededMerge({ options, pull }: Review, baseTip: string): Pick<Reading, "merge" | "unread"> {
  try {
    const merge = tryMerge(options.checkout, pull.commit, baseTip);
    return { merge: merge?.conflicts.length || pull.merging === "stale" ? merge : undefined, unread: [] };
  } catch (error) {
    const { message } = asUserError(error);
    return {
      merge: undefined,
      unread: pull.merging === "clear" ? [] : [`whether it conflicts with ${pull.base} (${message})`],
    };
  }
}

export const checksId = ({ pull }: Review): string => `checks-${shortCommit(pull.commit)}`;
export const conflictId = ({ review, baseTip }: Reading): string =>
  `merge-${shortCommit(review.pull.commit)}-${shortCommit(baseTip)}`;

export async function readReview(review: Review): Promise<Reading> {
  const { options, forge, remote, pull } = review;
  const baseTip = await new GitRemote(options.checkout, remote.name, options.machine).fetchBranch(pull.base);
  if (!baseTip) throw new UserError(`${remote.name} has no branch ${pull.base}.`);
  const { checks, unread } = await forge.checksOf(pull);
  const { threads, leftOut } = await trustedThreads(review);
  const unanswered = unansweredIn(threads);
  const owed = owedAmong(unanswered, review, baseTip);
  const merging = neededMerge(review, baseTip);
  return {
    review,
    baseTip,
    checks,
    remarks: unanswered.filter(({ id }) => !owed.some(({ answer }) => answer.id === id)),
    owed,
    merge: merging.merge,
    answered: markedIn(threads, "answers"),
    rounds: markedIn(threads, "round"),
    unread: [...unread, ...merging.unread],
    leftOut,
  };
}
