import * as v from "valibot";
import { messageOf, UserError } from "../../core/errors";
import { commitOf, git, splitNul } from "../../core/git";
import { isCheckout } from "../../core/read";
import type { Parsed } from "../../core/record";
import { optionalText, readRecord } from "../../core/record";
import { unique } from "../../core/values";
import { saveRecord } from "../../core/write";
import type { Conversation } from "../../journal/conversation";
import { type Baseline, baselineSchema, changedSince, takeBaseline } from "../../patch/baseline";
import type { RunEffects } from "../crew-event";

/** A checkout as a run first saw it. `problem` says why git could not tell. */
const startingSchema = v.object({ checkout: v.string(), baseline: v.optional(baselineSchema), problem: optionalText });

type StartingState = Parsed<typeof startingSchema>;

export const readStartingState = (file: string): StartingState | undefined => readRecord(file, startingSchema);

export function saveStartingState(file: string, checkout: string): StartingState {
  const starting: StartingState = { checkout };
  try {
    if (isCheckout(checkout)) starting.baseline = takeBaseline(checkout);
  } catch (error) {
    starting.problem = messageOf(error);
  }
  saveRecord(file, starting);
  return starting;
}

/** Undefined when the run's start was not seen. Another worktree is looked at when the run first reaches for it. */
export function baselineFor(conversation: Conversation, run: string, checkout: string): Baseline | undefined {
  const first = readStartingState(conversation.baselineOf(run));
  const file = conversation.baselineOf(run, checkout);
  const starting =
    first && first.checkout !== checkout ? (readStartingState(file) ?? saveStartingState(file, checkout)) : first;
  if (starting?.problem) throw new UserError(`the user's uncommitted work could not be listed: ${starting.problem}`);
  return starting?.baseline;
}

/** What has changed in a checkout since then. */
export function changesAfter({
  checkout,
  baseline,
  problem,
}: StartingState): Pick<RunEffects, "changed" | "whyUnknown"> {
  if (!baseline) return { changed: [], whyUnknown: problem };
  try {
    const staged = baseline.commit ? git(checkout, "diff", "--cached", "--name-only", "--no-renames", "-z") : "";
    const newlyStaged = splitNul(staged).filter((path) => !baseline.staged.includes(path));
    const hasMoved = (commitOf(checkout, "HEAD") ?? "") !== baseline.commit;
    return { changed: unique([...changedSince(checkout, baseline), ...newlyStaged, ...(hasMoved ? ["HEAD"] : [])]) };
  } catch (error) {
    return { changed: [], whyUnknown: messageOf(error) };
  }
}
