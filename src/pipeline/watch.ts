import { setTimeout as sleep } from "node:timers/promises";
import type { Ending } from "../api/events";
import { asUserError, Interrupted, UserError } from "../core/errors";
import { isAncestor } from "../core/git";
import { untilSignal } from "../core/process";
import { printable } from "../core/values";
import { type Bill, sumOfBills } from "../cost/bill";
import { forgeFor } from "../forge/connect";
import type { Forge } from "../forge/forge";
import type { Link } from "../forge/links";
import { mayPass } from "../forge/reply";
import { type Move, nextMove } from "../publish/next-move";
import { type Reading, readReview } from "../publish/reading";
import { fetchReview, type Review } from "../publish/review";
import { Pace } from "./pace";
import type { Pipeline } from "./parts";
import { publishOptions } from "./publish";
import { unfinishedRound } from "./review";
import { goOnWith, type Hiring, mend } from "./start-review";
import { ageOf, hasCi, leftOf, MAX_ROUNDS, type Mend, postOwed, postWhatIsLeft, runAgain } from "./tend";

// The last step of the pipeline: stay with a pull request until it is green. It never merges.

/** No job on a hosted runner lasts longer. */
const MAX_WAIT_SECONDS = 6 * 3600;
/** How many looks in a row may meet an outage. */
const MAX_OUTAGES = 8;

/** No more may be paid for. */
class Spent extends UserError {}

class Watch {
  private readonly forge: Forge;
  private readonly pipeline: Pipeline;
  private readonly pace = new Pace();
  private readonly bills: Bill[] = [];
  private rounds = 0;
  private tried: string[] = [];
  private hasSeenChecks = false;
  private readonly told = new Set<string>();
  /** When we last opened it, saw a push, or had a check run again. */
  private actedAt = 0;
  private seenCommit: string | undefined;
  private latest: Ending;

  constructor(
    private readonly link: Link,
    first: Ending,
    private readonly hiring: Hiring,
    given: Pipeline,
  ) {
    const { checkout, machine, patience } = publishOptions(given);
    this.forge = forgeFor(link, checkout, machine, patience);
    this.pipeline = { ...given, publishing: { ...given.publishing, forge: this.forge } };
    this.latest = { ...first };
    this.take(first);
  }

  private take(ending: Ending): void {
    const { landed, published } = this.latest;
    if (ending.cost) this.bills.push(ending.cost as Bill);
    if (ending.published && (ending.landed || ending.published.isNew))
      Object.assign(this, { actedAt: Date.now(), tried: [] });
    const isNew = Boolean(published?.isNew || ending.published?.isNew);
    const latestPublished = ending.published ?? published;
    this.latest = {
      ...ending,
      landed: ending.landed ?? landed,
      published: latestPublished && { ...latestPublished, isNew },
    };
    this.pace.quicken();
  }

  private ended(more: Partial<Ending>): Ending {
    return { ...this.latest, cost: sumOfBills(this.bills), ...more };
  }

  private tellOnce(note: string): void {
    if (!this.told.has(note)) this.pipeline.user.tell(printable(note));
    this.told.add(note);
  }

  private async pause(why: string): Promise<undefined> {
    const { user } = this.pipeline;
    this.tellOnce(`${why}. That costs nothing.`);
    user.progress(printable(why));
    const waiting = (signal: AbortSignal): Promise<void> =>
      sleep(this.pace.next(this.forge.requests) * 1000, undefined, { signal });
    await untilSignal(waiting)
      .catch(() => Promise.reject(new Interrupted()))
      .finally(() => user.progress(undefined));
  }

  private async giveUp(reading: Reading, why: string, left: string[]): Promise<Ending> {
    await postWhatIsLeft(reading, why, left);
    const lines = [`${reading.review.pull.url} is not green. ${why}`, ...left.map(printable), this.latest.error];
    return this.ended({ outcome: "failed", error: lines.filter(Boolean).join("\n") });
  }

  private beforePaying = (): void => {
    const { cap } = this.hiring;
    if (cap && cap.left <= 0) throw new Spent(cap.reachedText);
    if (this.rounds >= MAX_ROUNDS) throw new Spent(`It has had ${MAX_ROUNDS} rounds.`);
    this.rounds++;
  };

  /** Undefined if the watch goes on after this round. */
  private async round(reading: Reading, move: Mend): Promise<Ending | undefined> {
    const left = leftOf(reading, move);
    this.pipeline.user.say("", ...left.map(printable));
    try {
      this.take(await mend(reading, move, this.hiring, this.pipeline, this.beforePaying));
    } catch (error) {
      if (error instanceof Spent) return this.giveUp(reading, error.message, left);
      throw error;
    }
    const { outcome, published } = this.latest;
    if (outcome === "done" && published) return undefined;
    if (outcome !== "failed" && outcome !== "timed-out") return this.ended({});
    const { cap } = this.hiring;
    return this.giveUp(reading, cap && cap.left <= 0 ? cap.reachedText : "A round has failed.", left);
  }

  private async follow(reading: Reading, move: Move, age: number): Promise<Ending | undefined> {
    const { user } = this.pipeline;
    switch (move.kind) {
      case "wait":
        return age < MAX_WAIT_SECONDS
          ? this.pause(move.why)
          : this.giveUp(reading, "It has waited for six hours.", [`${move.why}.`]);
      case "rerun": {
        const names = move.checks.map(({ name }) => name);
        this.tried.push(...names);
        if (!(await runAgain(move.checks))) return undefined;
        this.actedAt = Date.now();
        this.pace.quicken();
        return this.pause(`Running ${names.join(", ")} once more, as that looks flaky`);
      }
      case "end":
        if (move.left.length > 0)
          return this.giveUp(reading, "There is nothing more that a patch could do.", move.left);
        user.say(`${reading.review.pull.url} is green, with nothing left to answer. Merging it is up to you.`);
        return this.ended({ outcome: "done" });
      default:
        return this.round(reading, move);
    }
  }

  /** The forge shows a push a moment after the remote has it. */
  private isBehindOurPush({ pull }: Review): boolean {
    const pushed = this.latest.landed?.commit;
    const isRecent = Date.now() - this.actedAt < 60_000;
    return Boolean(pushed && isRecent && !isAncestor(this.pipeline.checkout, pushed, pull.commit));
  }

  private async look(began: number): Promise<Ending | undefined> {
    const review = await fetchReview(this.link, publishOptions(this.pipeline));
    const { url, state } = review.pull;
    if (state === "closed") return this.ended({ outcome: "failed", error: `${url} is closed.` });
    if (state === "merged") {
      this.pipeline.user.say(`${url} is merged.`);
      return this.ended({ outcome: "done" });
    }
    this.latest.published ??= { remote: review.remote.name, branch: review.pull.branch, url, isNew: false };
    const unfinished = unfinishedRound(review);
    if (unfinished) {
      this.take(await goOnWith(unfinished.patch, review, this.hiring, this.pipeline));
      return this.latest.outcome === "done" ? undefined : this.ended({});
    }
    if (this.isBehindOurPush(review)) return this.pause("Waiting for the push to show");
    if (this.seenCommit && this.seenCommit !== review.pull.commit) this.actedAt = Date.now();
    this.seenCommit = review.pull.commit;
    const reading = await readReview(review);
    for (const what of reading.leftOut) this.tellOnce(`Left out: ${what}.`);
    await postOwed(reading);
    this.hasSeenChecks ||= reading.checks.length > 0;
    const age = Math.min(ageOf(review), (Date.now() - this.actedAt) / 1000);
    const timing = { age, expectsChecks: this.hasSeenChecks || hasCi(review), comesBack: true, tried: this.tried };
    return this.follow(reading, await nextMove(reading, timing), (Date.now() - Math.max(began, this.actedAt)) / 1000);
  }

  async run(): Promise<Ending> {
    const began = Date.now();
    for (let outages = 0; ; ) {
      try {
        const ending = await this.look(began).catch((error) => {
          if (!mayPass(error) || ++outages > MAX_OUTAGES) throw error;
          return this.pause(`Waiting out an error (${error.message})`).then(() => null);
        });
        if (ending) return ending;
        if (ending === undefined) outages = 0;
      } catch (error) {
        const outcome = error instanceof Interrupted ? "interrupted" : "failed";
        return this.ended({
          outcome,
          error: `${asUserError(error).message} Nothing is lost, and the same command goes on.`,
        });
      }
    }
  }
}

/** `first` is how the work before the watch ended. */
export const watch = (link: Link, first: Ending, hiring: Hiring, pipeline: Pipeline): Promise<Ending> =>
  new Watch(link, first, hiring, pipeline).run();
