import type { Ending } from "../api/events";
import { plural, printable } from "../core/values";
import { withStory } from "../fix/choose";
import type { Consent } from "../fix/gate";
import { proveOptions } from "../fix/options";
import type { WaitingPatch } from "../patch/waiting";
import { proofsOf } from "../patch/waiting/store";
import { type Answer, answersIn, type Remark } from "../publish/remarks";
import { finishRound, forgetRound, type Review, savedRound, saveRound } from "../publish/review";
import { askToGoOn } from "./question";
import type { Say } from "./terminal";

// The parts of `fix PULL-REQUEST` that a bug's fix does not have.

const answerLines = (answers: Answer[]): string[] =>
  answers.flatMap(({ quote, isChanged, text }) => [
    `> ${printable(quote)}`,
    `${isChanged ? "Changed" : "Declined"}: ${printable(text)}`,
    "",
  ]);

/** Keeps the agent's answers, so that publishing them never needs the model again. */
export function keepAnswers(review: Review, remarks: Remark[], reply: string, patch: WaitingPatch | undefined): void {
  const given = answersIn(reply, remarks);
  const earlier = (savedRound(review)?.answers ?? []).filter(({ id }) => !given.some((each) => each.id === id));
  saveRound(review, { provenAt: patch?.proof.time, answers: [...earlier, ...given] });
}

export const showAnswers = (review: Review, say: Say): void =>
  say("", ...answerLines(savedRound(review)?.answers ?? []));

/** A round that an earlier run has paid for, and has not published whole. */
export function unfinishedRound(review: Review): { patch: WaitingPatch | undefined } | undefined {
  const { machine, checkout, pull } = review;
  const round = savedRound(review);
  if (!round) return undefined;
  if (!round.provenAt) return { patch: undefined };
  // A patch that was edited by hand since has a later proof, and one that was discarded has none.
  const patch = proofsOf(machine, checkout)
    .map((proof) => withStory(proof, machine))
    .find(({ story }) => story.pullRequest === pull.url);
  if (patch && patch.proof.time >= round.provenAt) return { patch };
  forgetRound(review);
  return undefined;
}

/** Ends a round in which nothing was changed. */
export async function postAnswers(
  review: Review,
  { ahead, canAsk }: Consent,
  ending: Ending,
  say: Say,
): Promise<Ending> {
  const count = savedRound(review)?.answers.filter(({ isChanged }) => !isChanged).length ?? 0;
  if (count === 0) {
    forgetRound(review);
    return { ...ending, outcome: "failed", error: "The agent changed nothing, and answered nothing." };
  }
  const replies = plural(count, "answer");
  if (ahead !== "publish" && !(ahead !== "wait" && canAsk && askToGoOn(`Post ${replies}?`))) {
    const question = `Nothing was posted. To post ${replies}: away-team fix ${review.pull.url} --pr`;
    say(question);
    return { ...ending, outcome: "gate", question };
  }
  const { published } = await finishRound(review, undefined, proveOptions(review.machine, review.checkout));
  say(`Posted ${replies} on ${published.url}`);
  return { ...ending, outcome: "done", published };
}
