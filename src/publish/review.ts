import { rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import type { Published } from "../api/events";
import { UserError } from "../core/errors";
import { isAncestor, shortCommit } from "../core/git";
import { type Machine, repositoryFolder } from "../core/machine";
import type { Parsed } from "../core/record";
import { optionalText, readOwnRecord } from "../core/record";
import { shortHash } from "../core/values";
import { saveRecord } from "../core/write";
import { type BugReport, evidenceLine, logsOf } from "../forge";
import { forgeFor } from "../forge/connect";
import type { Forge, PullRequest } from "../forge/forge";
import { fetchCommit } from "../forge/git";
import type { Link } from "../forge/links";
import { publicText } from "../forge/public-text";
import { remotesOf } from "../forge/remote";
import { type PublishOptions, refreshDescription, refuseDefaultBranch } from "./index";
import { push } from "./push";
import { type Answer, answerSchema, isAnswered, markOf, REPLY_FORMAT, type Remark, unansweredIn } from "./remarks";

// A round of review: a pull request's red checks and comments are one more report, against its branch.

const MAX_REMARKS = 20;

export interface Review {
  link: Link;
  checkout: string;
  machine: Machine;
  forge: Forge;
  pull: PullRequest;
}

/** What the model has been paid for, kept until all of it is published. It has a patch if that was `provenAt` some time. */
const roundSchema = v.object({ provenAt: optionalText, answers: v.array(answerSchema) });

type Round = Parsed<typeof roundSchema>;

function remoteWith(checkout: string, path: string): string {
  const remote = remotesOf(checkout).find(({ project }) => project.path.toLowerCase() === path.toLowerCase());
  if (!remote) throw new UserError(`No remote of this repository is ${path}. Add it with \`git remote add\`.`);
  return remote.name;
}

export async function openReview(link: Link, checkout: string, { machine, patience }: PublishOptions): Promise<Review> {
  const remote = remoteWith(checkout, link.path);
  const forge = forgeFor(link, checkout, machine, patience);
  const pull = await forge.pullRequest(link.number);
  if (!pull.isOpen) throw new UserError(`${pull.url} is not open.`);
  await fetchCommit(checkout, remote, pull.commit, pull.ref, machine);
  return { link, checkout, machine, forge, pull };
}

/** What nobody has answered yet. The failed checks of one commit are one remark. */
export async function remarksOf({ forge, pull }: Review): Promise<Remark[]> {
  const threads = await forge.threads(pull);
  const id = `checks-${shortCommit(pull.commit)}`;
  const jobs = isAnswered(id, threads) ? [] : await forge.failedChecks(pull);
  const logs = (await logsOf(jobs)).map(({ name, log }) => `${name}:\n${log}`);
  const said = [...logs, `Failed checks: ${jobs.map(({ name }) => name).join(", ")}`];
  const checks = jobs.length > 0 ? [{ id, replyTo: undefined, place: undefined, said }] : [];
  return [...checks, ...unansweredIn(threads)].slice(0, MAX_REMARKS);
}

export function reportOfReview({ pull }: Review, remarks: Remark[]): BugReport {
  const items = remarks.map(({ place, said }, at) => ({ item: at + 1, place, said }));
  const task = [
    "Your scratch holds a pull request's branch. Work through its failed checks and comments.",
    "Make each change that is clear and right, as one patch: with a test if behaviour changes, and otherwise `verify` with the nearest test.",
    "Decline what is mistaken, unclear or beyond this pull request. If you change nothing, write a Review.",
    REPLY_FORMAT,
  ];
  return {
    text: `${task.join(" ")}\n\n${evidenceLine("the list of items", items)}`,
    evidence: remarks.flatMap(({ place, said }) => [place ?? "", ...said]).join("\n"),
    commit: pull.commit,
    origin: { source: pull.url, pullRequest: pull.url },
  };
}

const roundFile = ({ machine, checkout, pull }: Review): string =>
  join(repositoryFolder(machine, "state", checkout), "reviews", `${shortHash(pull.url)}.json`);

export const savedRound = (review: Review): Round | undefined => readOwnRecord(roundFile(review), roundSchema);
export const saveRound = (review: Review, round: Round): void =>
  saveRecord(roundFile(review), { version: 1, ...round });
export const forgetRound = (review: Review): void => rmSync(roundFile(review), { force: true });

function replyText(
  { id, replyTo, quote, isChanged, text }: Answer,
  commit: string | undefined,
  review: Review,
): string {
  const said = [...(replyTo ? [] : [`> ${quote}`]), isChanged ? `Changed in ${commit}: ${text}` : text].join("\n\n");
  return `${publicText(said, review.machine, review.checkout)}\n\n_Written by a model, through away-team._\n${markOf(id)}`;
}

/** The remote that holds the pull request's branch. */
export async function remoteToPush({ checkout, forge, pull }: Review): Promise<string> {
  refuseDefaultBranch(pull.branch, await forge.defaultBranch());
  return remoteWith(checkout, await forge.sourceOf(pull));
}

/** Pushes the commit, if there is one, and then posts each answer that is not there yet. */
export async function finishRound(
  review: Review,
  landed: string | undefined,
  options: PublishOptions,
): Promise<Published> {
  const { checkout, forge, pull, link } = review;
  const remote = landed ? await remoteToPush(review) : remoteWith(checkout, link.path);
  if (landed) {
    const commit = isAncestor(checkout, landed, pull.commit) ? pull.commit : landed;
    if (commit !== pull.commit) await push(checkout, { remote, commit, branch: pull.branch }, options);
    await refreshDescription(forge, pull, checkout, { commit });
  }
  const threads = await forge.threads(pull);
  // An answer may claim a change only if there is a commit to show for it.
  const due = (savedRound(review)?.answers ?? []).filter(
    ({ id, isChanged }) => !isAnswered(id, threads) && (landed || !isChanged),
  );
  for (const answer of due) await forge.reply(pull, answer.replyTo, replyText(answer, landed, review));
  forgetRound(review);
  return { remote, branch: pull.branch, url: pull.url, isNew: false };
}
