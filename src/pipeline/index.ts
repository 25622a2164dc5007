import { untilSignal } from "../core/process";
import { redact } from "../core/redact";
import type { Bill } from "../cost/bill";
import { sumOfBills } from "../cost/bill";
import { addToStory } from "../store/stories";
import type { Expectations } from "./conclude";
import { conclude } from "./conclude";
import type { Pipeline, Turn, Worker } from "./parts";
import { Prover } from "./prove";
import { keepAnswers } from "./review";
import type { Done } from "./work";
import { workUntilProven } from "./work";

// The one loop: work, prove, decide, land, publish. `fix`, `run`, `land`, a review and triage differ only in the step at
// which they start it, and in the worker and the user that they hand it.

export interface Job extends Expectations, Pick<Turn, "cap"> {
  /** Settles all that the work needs. It is called only if there is work to do. */
  hire(): Promise<Worker>;
  /** To start from what an earlier run has paid for. */
  earlier?: Done | undefined;
  /** The time limit of each round. */
  seconds: number;
  /** With none, a signal to this process stops the work. */
  signal?: AbortSignal;
}

export async function runPipeline(job: Job, given: Pipeline): Promise<Done> {
  const pipeline = { ...given, checkSeconds: job.seconds, hasAgent: true };
  const prover = new Prover(pipeline);
  const bills = new Map<string | null, Bill>();
  let worker: Worker | undefined;

  async function work(text: string | undefined): Promise<Done> {
    worker ??= await job.hire();
    const round = {
      worker,
      prover,
      text,
      cap: job.cap,
      isUnwatched: pipeline.isUnwatched,
      deadline: Date.now() + job.seconds * 1000,
    };
    const start = (signal: AbortSignal): Promise<Done> => workUntilProven({ ...round, signal }, pipeline);
    const done = await (job.signal ? start(job.signal) : untilSignal(start));
    const { ending, patch } = done;
    if (ending.cost) bills.set(ending.conversation, ending.cost as Bill);
    const successor = worker.successor?.(done, patch);
    worker = successor ?? worker;
    if (successor) return work(undefined);
    const cost = sumOfBills([...bills.values()]);
    if (patch) patch.story = addToStory(pipeline.machine, patch.proof, { ...patch.story, cost: cost?.money });
    if (job.reviewing && !ending.error) keepAnswers(job.reviewing, ending.answer, patch);
    return { ...done, ending: { ...ending, cost } };
  }

  for (let done = job.earlier ?? (await work(undefined)); ; ) {
    const { reply, ...concluded } = await conclude(done, job, pipeline);
    if (reply === undefined) return { ...done, ...concluded };
    done = await work(redact(reply));
  }
}
