import * as v from "valibot";
import { Interrupted, UserError } from "../core/errors";
import type { Lock } from "../core/lock";
import { tryLock } from "../core/lock";
import type { Parsed } from "../core/record";
import { repositoryOf } from "../core/repository";
import { fetchReport } from "../forge";
import { keepNote, newNoteSchema } from "../memory/keep";
import { confirm, Refuted } from "../proof/confirm";
import { ProvingCopy } from "../proof/copy";
import type { ProveOptions } from "../proof/options";
import { refusalLines } from "../proof/refusal";
import type { ProofResult } from "../proof/result";
import type { Subject } from "../proof/subject";
import { asChange, subjectInScratch } from "../proof/subject";
import { verdictOnWork } from "../proof/untried";
import { recordOf, scratchAround } from "../scratch/records";
import type { Proof } from "../store/proof";
import { isPending, isProven, workKeyOf } from "../store/proof";
import { recordVerdict } from "../waiting";
import { stillHolds } from "../waiting/freshness";
import { choosePatch } from "./choose";
import { settleHandIn } from "./hand-in";
import type { Printout } from "./mailbox";
import { proveOptions } from "./options";
import type { Pipeline, Turn, Worked, Worker } from "./parts";
import { NOBODY } from "./parts";
import type { Proving } from "./proving";
import type { TypedLand } from "./start-land";
import { landAsTyped, publishLanded, typedLandSchema } from "./start-land";
import { proveAndRecord, verifySchema, verifyWork } from "./verify";

const landSchema = v.object({ kind: v.literal("land"), ...typedLandSchema.entries });
const requestSchema = v.variant("kind", [
  verifySchema,
  landSchema,
  v.object({ kind: v.literal("fetch"), given: v.string() }),
  v.object({ kind: v.literal("remember"), note: newNoteSchema }),
]);

export interface Proven {
  /** The verdict that stands. Undefined where nothing was changed. */
  proof: Proof | undefined;
  /** A failure that the agent has not seen. */
  news?: string | undefined;
  wasInterrupted?: boolean;
}

const showsNoBug = ({ proof, objection }: ProofResult): boolean =>
  proof.task === "bug" && objection !== undefined && objection.kind !== "other";

/** Makes a worker's proofs, in this process. It believes what it remembers, as an agent's shell can write to the store. */
export class Prover {
  /** The latest on each piece of work. */
  private readonly results = new Map<string, ProofResult>();
  /** These tell `land` that an agent is still at work in a scratch. */
  private readonly locks = new Map<string, Lock | undefined>();

  /** The checks that go on after `verify` has answered, with what it said. They hold the proving copy. */
  private going: { proving: Proving; told: ProofResult } | undefined;

  constructor(private readonly pipeline: Pipeline) {}

  /** What an agent's instrument has asked for. */
  async answer(asked: unknown, worker: Worker, turn: Pick<Turn, "signal" | "deadline" | "handIn">): Promise<Printout> {
    const { signal, deadline, handIn } = turn;
    const { machine, checkout } = this.pipeline;
    const request = v.parse(requestSchema, asked);
    if (request.kind === "land") return this.land(request, worker);
    if (request.kind === "fetch") return this.fetch(request.given);
    if (request.kind === "remember") return this.keep(request.note);
    const scratch = scratchAround(machine, request.cwd);
    if (scratch?.repository !== repositoryOf(checkout)) throw new UserError("That is no scratch of this repository.");
    this.locks.getOrInsertComputed(scratch.id, () => tryLock(recordOf(scratch, "agent")));
    await this.stopProving();
    const options = { ...proveOptions(this.pipeline), signal, purpose: worker.purpose };
    if (handIn && request.report) handIn.report = request.report;
    if (handIn && request.expected) handIn.expected = request.expected;
    const verifying = await verifyWork(
      { ...request, seconds: Math.max(1, Math.min(request.seconds, (deadline - Date.now()) / 1000)) },
      options,
    );
    const { result, printout, proving } = verifying;
    if (verifying.isPutOff) this.results.delete(workKeyOf(result.proof));
    else this.remember(result);
    if (isPending(result.proof) && !result.objection) this.going = { proving, told: result };
    else await proving.stop();
    return { ...printout, lines: [...printout.lines, ...(handIn ? settleHandIn(handIn, verifying) : [])] };
  }

  private async fetch(given: string): Promise<Printout> {
    const { machine, checkout, isUnwatched } = this.pipeline;
    // A stranger's text must not have the user's login read another repository.
    const fetched = isUnwatched ? undefined : await fetchReport(given, checkout, machine);
    return { lines: [], notes: [], json: fetched ?? null, exitCode: 0 };
  }

  private async keep(note: Parsed<typeof newNoteSchema>): Promise<Printout> {
    const { checkout, isUnwatched } = this.pipeline;
    if (isUnwatched) throw new UserError("No note is kept from a run on a stranger's report.");
    return { lines: [await keepNote(checkout, note)], notes: [], json: null, exitCode: 0 };
  }

  /** The hook has let the lead land this. It is done here, so that it is confirmed outside the host's sandbox. */
  private async land(request: TypedLand, { lands }: Worker): Promise<Printout> {
    if (!lands || (request.publishes && lands !== "publish"))
      throw new UserError("Nothing may land from this run. Give your answer, and its patch is dealt with.");
    const lines: string[] = [];
    const user = {
      ...NOBODY,
      progress: this.pipeline.user.progress,
      say: (...said: string[]) => void lines.push(...said),
    };
    const published = await publishLanded(request, { ...this.pipeline, user });
    if (published) return { lines, notes: [], json: published, exitCode: 0 };
    const stored = choosePatch(this.pipeline.checkout, request.given, this.pipeline.machine, false);
    const own = this.results.get(workKeyOf(stored.proof));
    const finished = own?.proof.id === stored.proof.id ? await this.finish(own) : undefined;
    if (finished?.objection) throw new UserError(refusalLines(finished).join("\n"));
    await this.stopProving();
    const patch = finished ? { ...stored, proof: finished.proof } : stored;
    const json = await landAsTyped(patch, { ...request, takesUnproven: false }, { ...this.pipeline, user });
    return { lines, notes: [], json, exitCode: 0 };
  }

  private async stopProving(): Promise<void> {
    const { going } = this;
    this.going = undefined;
    await going?.proving.stop();
  }

  /** Waits for the checks that `verify` did not. `signal` ends the waiting, and the patch then stays Partial. */
  private async finish(told: ProofResult, signal?: AbortSignal): Promise<ProofResult> {
    const { going } = this;
    if (going?.told !== told) return told;
    if (this.pipeline.consent.canAsk)
      this.pipeline.user.tell("The checks are still running. Ctrl-C stops waiting for them.");
    const result = await going.proving.whole(signal);
    this.going = undefined;
    recordVerdict(this.pipeline.machine, result.proof);
    return this.remember(result);
  }

  private remember(result: ProofResult): ProofResult {
    this.results.set(workKeyOf(result.proof), result);
    return result;
  }

  private async withoutAgentsVariables(result: ProofResult, options: ProveOptions): Promise<ProofResult> {
    const { proof } = result;
    if (result.objection) return result;
    using copy = await ProvingCopy.open(proof.checkout, options);
    try {
      await confirm(copy, proof, { ...options, commit: proof.base, mayLean: true });
      return result;
    } catch (error) {
      if (!(error instanceof Refuted)) throw error;
      return this.remember(error.result);
    }
  }

  /** Proves as a change what is no bug's fix. The first refusal stands if its test does not even pass. */
  private async earnLesserWord(refused: ProofResult, subject: Subject, options: ProveOptions): Promise<ProofResult> {
    const result = await proveAndRecord(asChange(subject), options);
    return !result.objection || result.reports.length > 0 ? this.remember(result) : refused;
  }

  /** The verdict on all that a turn has left in its scratch. If the user stops that, it is the last one that stands. */
  async proveWork(worked: Worked, worker: Worker, signal: AbortSignal): Promise<Proven> {
    try {
      const proven = await this.proveScratch(worked, worker, signal);
      // At a terminal, Ctrl-C among the checks only stops the waiting.
      const hasOnlyStoppedWaiting = this.pipeline.consent.canAsk && proven.proof && isProven(proven.proof);
      return { ...proven, wasInterrupted: signal.aborted && !worked.ending.error && !hasOnlyStoppedWaiting };
    } catch (error) {
      if (!(error instanceof Interrupted)) throw error;
      return { ...(await this.proveScratch(worked, worker, AbortSignal.abort())), wasInterrupted: true };
    }
  }

  private async proveScratch(
    { scratch, stored, report }: Worked,
    worker: Worker,
    signal: AbortSignal,
  ): Promise<Proven> {
    const { machine } = this.pipeline;
    const claimed = scratch && verdictOnWork(scratch, machine);
    if (!scratch || !claimed) return { proof: stored };
    const remembered = this.results.get(workKeyOf(claimed));
    const told = remembered && stillHolds(machine, remembered.proof) ? remembered : undefined;
    const asked = told && report ? await this.finish(told, signal) : told;
    await this.stopProving();
    if (asked?.objection && asked !== told) return { proof: asked.proof, news: refusalLines(asked).join("\n") };
    if (signal.aborted || !(asked || report || isProven(claimed))) return { proof: asked?.proof ?? claimed };
    const options = { ...proveOptions(this.pipeline), signal };
    const subject = { ...subjectInScratch(scratch, claimed.naming, undefined, worker.purpose), suite: claimed.suite };
    const hasTest = claimed.naming.command.length > 0;
    let result = asked
      ? await this.withoutAgentsVariables(asked, options)
      : this.remember(await proveAndRecord(hasTest ? subject : asChange(subject), options));
    if (report && showsNoBug(result)) result = await this.earnLesserWord(result, subject, options);
    const isNews = result !== asked && result.objection;
    return { proof: result.proof, news: isNews ? refusalLines(result).join("\n") : undefined };
  }

  async release(): Promise<void> {
    await this.stopProving();
    for (const lock of this.locks.values()) lock?.release();
    this.locks.clear();
  }
}
