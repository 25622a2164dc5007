import { storyOfReport } from "../contracts/story";
import { type Bill, sumOfBills } from "../cost/bill";
import { isProven } from "../patch/proof/record";
import type { WaitingPatch } from "../patch/waiting";
import { addToStory, forgetWork, readStory } from "../patch/waiting/store";
import { type FixJob, type Investigation, investigate, mendInPlace } from "./investigate";

// The pipeline: report.ts, investigate.ts, confirm.ts, gate.ts, then patch/land and publish/. `fix`, `run` and triage
// differ only in how they start it, and in who answers its gate.

export interface FixResult extends Investigation {
  cost: Bill | null;
  /** What the agent changed, proven or not. It waits, and needs no scratch. */
  patch: WaitingPatch | undefined;
}

function withPatch(job: FixJob, found: Investigation): FixResult {
  const { machine } = job.ready.place;
  const { proof, diagnosis, ending } = found;
  const cost = sumOfBills(found.bills);
  if (!proof) return { ...found, cost, patch: undefined };
  const told = diagnosis ? storyOfReport(diagnosis.text, proof.fixFiles) : { gate: "its agent gave no report" };
  const origin = job.resume ? {} : { ...job.report.origin, isPinned: job.purpose?.commit !== undefined };
  addToStory(machine, proof, { ...told, ...origin, cost: cost?.money, conversation: ending.conversation ?? undefined });
  return { ...found, cost, patch: { proof, story: readStory(machine, proof) ?? told } };
}

/** From a report to a waiting patch. */
export async function findFix(job: FixJob): Promise<FixResult> {
  if (!job.cheapFirst) return withPatch(job, await investigate(job, undefined));
  const first = await investigate(job, "balanced");
  if ((first.proof && isProven(first.proof)) || first.ending.error || first.needsBasher) return withPatch(job, first);
  if (first.proof) forgetWork(job.ready.place.machine, first.proof);
  job.tell("The balanced model proved no fix, so the strong one starts afresh.");
  const second = await investigate(job, undefined, `# An earlier try, which proved nothing\n${first.ending.answer}`);
  return withPatch(job, { ...second, bills: [...first.bills, ...second.bills] });
}

/** The same, once the user has agreed that the basher may edit their checkout. */
export const findFixInPlace = async (job: FixJob, earlier: FixResult): Promise<FixResult> =>
  withPatch(job, await mendInPlace(job, earlier));
