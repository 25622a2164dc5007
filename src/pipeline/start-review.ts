import { type Ending, NOTHING_DONE } from "../api/events";
import type { BugReport } from "../forge";
import { nextMove } from "../publish/next-move";
import { type Reading, readReview } from "../publish/reading";
import type { Review } from "../publish/review";
import type { WaitingPatch } from "../store/stories";
import { type Job, runPipeline } from "./index";
import type { Pipeline, Worker } from "./parts";
import { usersWords } from "./report";
import { unfinishedRound } from "./review";
import { settleReview } from "./settle";
import { ageOf, hasCi, type Mend, postOwed, reportFor, taskFor } from "./tend";

// `fix PULL-REQUEST` starts the pipeline at what that pull request needs next.

export interface Hiring extends Pick<Job, "seconds" | "cap"> {
  /** `conversation` is one to go on with. */
  hire(report: BugReport, review: Review | undefined, conversation: string | undefined): Promise<Worker>;
}

/** Takes a patch that has been paid for, or answers with none, from the decision on. */
export async function goOnWith(
  patch: WaitingPatch | undefined,
  review: Review | undefined,
  hiring: Hiring,
  pipeline: Pipeline,
): Promise<Ending> {
  const conversation = patch?.story.conversation;
  const hire = (): Promise<Worker> => hiring.hire(usersWords(""), review, conversation);
  const earlier = { ending: { ...NOTHING_DONE, conversation: conversation ?? null }, patch };
  const reviewing = review && { review, remarks: [] };
  return (await runPipeline({ ...hiring, hire, earlier, reviewing, expectsPatch: true }, pipeline)).ending;
}

/** One round. `beforePaying` may refuse it, if it turns out to need a model. */
export async function mend(
  reading: Reading,
  move: Mend,
  hiring: Hiring,
  pipeline: Pipeline,
  beforePaying?: () => void,
): Promise<Ending> {
  const { review } = reading;
  await settleReview(review, pipeline);
  const { patch, report, remarks } = await taskFor(reading, move, { ...pipeline, checkSeconds: hiring.seconds });
  if (!report) return goOnWith(patch, review, hiring, pipeline);
  beforePaying?.();
  const hire = (): Promise<Worker> => hiring.hire(report, review, undefined);
  return (await runPipeline({ ...hiring, hire, reviewing: { review, remarks }, expectsPatch: true }, pipeline)).ending;
}

async function lookOnce(
  review: Review,
  { user }: Pipeline,
): Promise<{ reading: Reading; move: Mend | undefined; standing: string[] }> {
  const reading = await readReview(review);
  const timing = { age: ageOf(review), expectsChecks: hasCi(review), comesBack: false, tried: [] };
  const move = await nextMove(reading, timing);
  for (const what of reading.leftOut) user.tell(`Left out: ${what}.`);
  if (move.kind === "work" || move.kind === "merge") {
    for (const what of reading.unread) user.tell(`This could not be read: ${what}.`);
    return { reading, move, standing: [] };
  }
  const left = move.kind === "end" ? move.left : [];
  const standing =
    left.length > 0
      ? ["No comment waits for an answer.", ...left]
      : ["No check has failed, and no comment waits for an answer."];
  return { reading, move: undefined, standing };
}

/** What the agent would be told, or else how the pull request stands. */
export async function previewReview(review: Review, pipeline: Pipeline): Promise<BugReport | string[]> {
  const { reading, move, standing } = await lookOnce(review, pipeline);
  return move ? reportFor(reading, move).report : standing;
}

export async function answerReview(review: Review, hiring: Hiring, pipeline: Pipeline): Promise<Ending> {
  const unfinished = unfinishedRound(review);
  if (unfinished) return goOnWith(unfinished.patch, review, hiring, pipeline);
  const { reading, move, standing } = await lookOnce(review, pipeline);
  if (pipeline.consent.wish === "publish") await postOwed(reading);
  if (move) return mend(reading, move, hiring, pipeline);
  pipeline.user.say(...standing);
  return NOTHING_DONE;
}
