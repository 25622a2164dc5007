import type { Ending } from "../api/events";
import { plural, printable } from "../core/values";
import { forgetRound, postSavedAnswers, savedRound, saveRound } from "../publish/answers";
import type { Remark } from "../publish/remarks";
import { answersIn, changedIn, roundKeyOf } from "../publish/remarks";
import type { Review } from "../publish/review";
import { isProven } from "../store/proof";
import { proofsOf } from "../store/proofs";
import type { WaitingPatch } from "../store/stories";
import { addToStory } from "../store/stories";
import { withStory } from "./choose";
import { decideOnAnswers } from "./decide";
import type { Pipeline, User } from "./parts";
import { agrees } from "./parts";
import { landingOf } from "./publish";

// The parts of `fix PULL-REQUEST` that a bug's fix does not have.

/** The pull request that is being answered, with what its reviewers said. */
export interface Reviewing {
  review: Review;
  remarks: Remark[];
}

/** Keeps the agent's answers, so that publishing them never needs the model again. */
export function keepAnswers({ review, remarks }: Reviewing, reply: string, patch: WaitingPatch | undefined): void {
  if (patch && !isProven(patch.proof)) return;
  const given = answersIn(reply, remarks);
  const earlier = (savedRound(review)?.answers ?? []).filter(({ id }) => !given.some((each) => each.id === id));
  const answers = [...earlier, ...given];
  saveRound(review, { key: roundKeyOf(remarks), provenAt: patch?.proof.time, answers });
  if (patch)
    patch.story = addToStory(review.options.machine, patch.proof, { ...patch.story, answers: changedIn(answers) });
}

export function showAnswers(review: Review, user: User): void {
  for (const { quote, isChanged, text } of savedRound(review)?.answers ?? [])
    user.say("", `> ${printable(quote)}`, `${isChanged ? "Changed" : "Not changed"}: ${printable(text)}`);
}

/** A round that an earlier run has paid for, and has not published whole. */
export function unfinishedRound(review: Review): { patch: WaitingPatch | undefined } | undefined {
  const {
    options: { machine, checkout },
    pull,
  } = review;
  const round = savedRound(review);
  if (!round) return undefined;
  if (!round.provenAt) return { patch: undefined };
  // A patch that was edited by hand since has a later proof, and one that was discarded has none.
  const patch = proofsOf(machine, checkout)
    .map((proof) => withStory(proof, machine))
    .find(({ story }) => story.pullRequest === pull.url);
  const isOutdated = patch?.story.merges && !landingOf(checkout, patch.proof.id) && patch.story.merges !== pull.commit;
  if (patch && patch.proof.time >= round.provenAt && !isOutdated) return { patch };
  forgetRound(review);
  return undefined;
}

/** Ends a round in which nothing was changed. */
export async function postAnswers(review: Review, ending: Ending, pipeline: Pipeline): Promise<Ending> {
  const { user, consent } = pipeline;
  const count = savedRound(review)?.answers.filter(({ isChanged }) => !isChanged).length ?? 0;
  if (count === 0) {
    forgetRound(review);
    return { ...ending, outcome: "failed", error: "The agent changed nothing, and answered nothing." };
  }
  const replies = plural(count, "answer");
  const { step } = decideOnAnswers(consent);
  if (step === "wait" || (step === "ask" && !agrees(user, `Post ${replies}?`))) {
    const question = `Nothing was posted. To post ${replies}: away-team fix ${review.pull.url} --pr`;
    user.say(question);
    return { ...ending, outcome: "gate", question };
  }
  await postSavedAnswers(review, undefined);
  forgetRound(review);
  const published = { remote: review.remote.name, branch: review.pull.branch, url: review.pull.url, isNew: false };
  user.say(`Posted ${replies} on ${published.url}`);
  return { ...ending, outcome: "done", published };
}
