import { OUR_VOICE } from "../contracts/notes";
import { storyOfReport } from "../contracts/story";
import type { Patch } from "../patch/content";
import { HandIn } from "../run/hand-in";
import type { Proof } from "../store/proof";
import { saveProof } from "../store/proofs";
import type { WaitingPatch } from "../store/stories";
import { addToStory } from "../store/stories";
import type { Printout } from "./mailbox";
import { withMailbox } from "./mailbox";
import type { Pipeline, Turn, Worked, Worker } from "./parts";
import type { Prover } from "./prove";

/** How often a failure that the agent could not see goes back to it. */
const MAX_SENT_BACK = 2;

export interface Round extends Omit<Turn, "mailbox"> {
  worker: Worker;
  prover: Prover;
}

/** What a round of work has come to. Its patch waits, proven or not, and needs no scratch. */
export interface Done extends Worked {
  patch?: WaitingPatch | undefined;
}

/** Keeps a proof, with what the worker and its report say of it. */
function keep(proof: Proof, { ending, report }: Worked, worker: Worker, { machine }: Pipeline): WaitingPatch {
  saveProof(machine, proof);
  const { gate, ...told } = report ? storyOfReport(report.text, proof.fixFiles) : {};
  // The reports of members who build one patch together have been joined already.
  const reported = report && { ...(report.kind === "build" ? {} : told), gate, reportedAt: new Date().toISOString() };
  const conversation = ending.conversation ?? undefined;
  return { proof, story: addToStory(machine, proof, { ...reported, ...worker.story, conversation }) };
}

/** Has the worker take turns until its patch holds, or it gives up. */
export async function workUntilProven({ worker, prover, ...first }: Round, pipeline: Pipeline): Promise<Done> {
  const { signal } = first;
  let { deadline } = first;
  const handIn = worker.handsIn ? new HandIn() : undefined;
  const answer = (request: unknown): Promise<Printout> => prover.answer(request, worker, { signal, deadline, handIn });
  const sentBack: (Patch | undefined)[] = [];
  try {
    for (let { text } = first; ; ) {
      const worked = await withMailbox(pipeline.machine, answer, (mailbox) =>
        worker.takeTurn({ ...first, deadline, text, mailbox, handIn }),
      );
      const reported = Date.now();
      const { proof, news, wasInterrupted } = await prover.proveWork(worked, worker, signal);
      // The time that the checks took is not the agent's.
      deadline += Date.now() - reported;
      if (wasInterrupted) worked.ending = { ...worked.ending, outcome: "interrupted", error: "Interrupted." };
      const isUnchanged = sentBack.some((earlier) => Bun.deepEquals(earlier, proof?.patch));
      if (!news || isUnchanged || !worked.report || sentBack.length >= MAX_SENT_BACK)
        return { ...worked, patch: proof?.patch.length ? keep(proof, worked, worker, pipeline) : undefined };
      sentBack.push(proof?.patch);
      if (proof) saveProof(pipeline.machine, proof);
      text = `${OUR_VOICE}run outside the agent's shell, the patch is not proven.\n\n${news}\n\nIt must be mended, verified and reported again.`;
    }
  } finally {
    pipeline.user.progress(undefined);
    await prover.release();
    worker.release?.();
  }
}
