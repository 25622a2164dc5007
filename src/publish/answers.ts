import { rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { repositoryFolder } from "../core/machine";
import type { Parsed } from "../core/record";
import { optionalText, readOwnRecord } from "../core/record";
import { shortHash } from "../core/values";
import { saveRecord } from "../core/write";
import { publicText, signed } from "../forge/public-text";
import { trustedThreads } from "./reading";
import { type Answer, answerSchema, markedIn, markOf, roundMark } from "./remarks";
import type { Review } from "./review";

/** What the model has been paid for, kept until all of it is published. It has a patch if that was `provenAt` some time. */
const roundSchema = v.object({ key: optionalText, provenAt: optionalText, answers: v.array(answerSchema) });

export type ReviewRound = Parsed<typeof roundSchema>;

const roundFile = ({ options: { machine, checkout }, pull }: Review): string =>
  join(repositoryFolder(machine, "state", checkout), "reviews", `${shortHash(pull.url)}.json`);

export const savedRound = (review: Review): ReviewRound | undefined => readOwnRecord(roundFile(review), roundSchema);
export const saveRound = (review: Review, round: ReviewRound): void =>
  saveRecord(roundFile(review), { version: 1, ...round });
export const forgetRound = (review: Review): void => rmSync(roundFile(review), { force: true });

export function postAnswer(review: Review, answer: Answer, commit: string | undefined, key?: string): Promise<void> {
  const { id, replyTo, quote, isChanged, text } = answer;
  const { options, forge, pull } = review;
  const said = [...(replyTo ? [] : [`> ${quote}`]), isChanged ? `Changed in ${commit}: ${text}` : text].join("\n\n");
  const marks = [...(key ? [roundMark(key)] : []), markOf(id)];
  return forge.reply(pull, replyTo, signed(publicText(said, options.machine, options.checkout), ...marks));
}

/** Posts the saved answers that are not there yet. One may claim a change only if there is a pushed commit to show for it. */
export async function postSavedAnswers(review: Review, pushed: string | undefined): Promise<void> {
  const { key, answers = [] } = savedRound(review) ?? {};
  const ready = answers.filter(({ isChanged }) => pushed || !isChanged);
  const answered = ready.length > 0 ? markedIn((await trustedThreads(review)).threads, "answers") : [];
  for (const answer of ready.filter(({ id }) => !answered.includes(id))) await postAnswer(review, answer, pushed, key);
}
