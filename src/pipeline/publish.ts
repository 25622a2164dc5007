import type { Landed, Published } from "../api/events";
import { UserError } from "../core/errors";
import type { PublishOptions } from "../publish";
import { publishBranch, publishedLine } from "../publish";
import type { Review } from "../publish/review";
import { finishRound } from "../publish/review";
import { proveOptions } from "./options";
import type { Pipeline } from "./parts";

export const publishOptions = (pipeline: Pipeline): PublishOptions => ({
  machine: pipeline.machine,
  patience: { tell: pipeline.user.tell },
  hooks: pipeline.triage?.runsCode === false ? undefined : proveOptions(pipeline),
  ...pipeline.publishing,
});

function commitToPush({ commit }: Landed): string {
  if (!commit) throw new UserError("Nothing was committed, so there is nothing to publish.");
  return commit;
}

/** Pushes the branch that a patch has landed on, and opens or refreshes its pull request. */
export async function publishLanded(landed: Landed, pipeline: Pipeline): Promise<Published> {
  commitToPush(landed);
  const published = await publishBranch(pipeline.checkout, landed.branch, publishOptions(pipeline));
  pipeline.user.say(publishedLine(published));
  return published;
}

/** The same for a patch that answers a review. */
export async function publishAnswers(landed: Landed, review: Review, pipeline: Pipeline): Promise<Published> {
  const published = await finishRound(review, commitToPush(landed), publishOptions(pipeline));
  pipeline.user.say(`${publishedLine(published)}, with its answers. Your checkout is as it was.`);
  return published;
}
