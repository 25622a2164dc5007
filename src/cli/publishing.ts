import type { Landed, Published } from "../api/events";
import { UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { linkIn } from "../forge/links";
import { type LandOptions, landPatch } from "../patch/land";
import type { WaitingPatch } from "../patch/waiting";
import { type PublishOptions, publishBranch } from "../publish";
import { finishRound, openReview } from "../publish/review";
import { landedLines } from "./patch-view";
import { note, type Say } from "./terminal";

export const PUBLISH_FLAGS = {
  pr: { type: "boolean", description: "Also push, and open or refresh the pull request" },
  draft: { type: "boolean", needs: "pr", description: "With --pr: open it as a draft" },
} as const;

export const publishOptions = (machine: Machine, isDraft = false): PublishOptions => ({
  machine,
  isDraft,
  patience: { tell: note },
});

export function publishedLine({ remote, branch, url, isNew }: Published, isDryRun = false): string {
  if (isDryRun) return `Would push ${branch} to ${remote}, and ${url ? `refresh ${url}` : "open a pull request"}.`;
  return `Pushed ${branch} to ${remote}, and ${isNew ? "opened" : "refreshed"} ${url}`;
}

/** Lands a patch, and publishes it. One that answers a review goes to that pull request's branch. */
export async function landAndPublish(
  checkout: string,
  patch: WaitingPatch,
  options: LandOptions & { isDraft: boolean },
  say: Say,
): Promise<{ landed: Landed | null; published: Published }> {
  const publishing = publishOptions(options.machine, options.isDraft);
  const link = patch.story.pullRequest ? linkIn(patch.story.pullRequest) : undefined;
  if (link) {
    const result = await finishRound(await openReview(link, checkout, publishing), patch, options);
    say(`${publishedLine(result.published)}, with its answers. Your checkout is as it was.`);
    return result;
  }
  const landed = await landPatch(checkout, patch, options);
  say(...landedLines(landed));
  if (!landed.commit) throw new UserError("Nothing was committed, so there is nothing to publish.");
  const published = await publishBranch(checkout, landed.branch, publishing);
  say(publishedLine(published));
  return { landed, published };
}
