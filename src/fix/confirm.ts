import { proveShowing, runTestAgain } from "../patch/proof/again";
import { ProvingCopy } from "../patch/proof/copy";
import type { ProveOptions } from "../patch/proof/prove";
import { isProven, type Proof, seal } from "../patch/proof/record";
import { refusalLines } from "../patch/proof/refusal";
import { subjectInScratch } from "../patch/proof/subject";
import type { Scratch } from "../patch/scratch/store";
import { verdictOnWork } from "../patch/waiting";
import { saveProof } from "../patch/waiting/store";

// What an agent's own `verify` said is borne out here, outside its shell and its host's sandbox.

export interface Confirmed {
  /** The verdict that stands. Undefined where nothing was changed. */
  proof: Proof | undefined;
  /** What the agent has not seen, where its patch failed only here. */
  news: string | undefined;
}

/** Proves all that is in a scratch now, with the command of its last proof. */
export async function proveScratch(scratch: Scratch, earlier: Proof, options: ProveOptions): Promise<Confirmed> {
  using copy = await ProvingCopy.open(scratch.checkout, options);
  const subject = subjectInScratch(scratch, earlier.naming);
  const result = await proveShowing("Proving the patch", copy, subject, { ...options, suite: earlier.suite?.command });
  saveProof(options.machine, result.proof);
  return { proof: result.proof, news: result.objection && refusalLines(result).join("\n") };
}

export async function confirmWork(scratch: Scratch, options: ProveOptions): Promise<Confirmed> {
  const proof = verdictOnWork(scratch, options.machine);
  if (!proof) return { proof, news: undefined };
  const isEditedSinceProof = !proof.without && proof.naming.command.length > 0;
  if (proof.wasStopped || isEditedSinceProof) return proveScratch(scratch, proof, options);
  if (!isProven(proof)) return { proof, news: undefined };

  using copy = await ProvingCopy.open(scratch.checkout, options);
  const objection = await runTestAgain(copy, proof, options);
  if (!objection) return { proof, news: undefined };
  const refuted = seal({ ...proof, verdict: "Unproven", reason: objection.reason });
  saveProof(options.machine, refuted);
  return { proof: refuted, news: [...objection.excerpt, `Not proof: ${objection.reason}.`].join("\n") };
}
