import { stateIn } from "../contracts/runs";
import { Conversation } from "../journal/conversation";
import type { Run } from "../journal/state";
import { type Landed, landedOf } from "../patch/land";
import type { ProveOptions } from "../patch/proof/prove";
import { isProven } from "../patch/proof/record";
import { endLease, scratchNamed } from "../patch/scratch/store";
import { baselineOf } from "../patch/scratch/work";
import { landingsByProof, type WaitingPatch } from "../patch/waiting";
import { addToStory, proofWithId } from "../patch/waiting/store";
import { withStory } from "./choose";
import { confirmWork } from "./confirm";

// A crew's lead has answered. What its members left goes through the same steps as the patch of `fix`.

export type CrewResult =
  /** `isBlocked` when the last specialist, or the last that worked in a scratch, gave no report. */
  | { kind: "nothing"; isBlocked: boolean }
  | { kind: "landed"; landed: Landed }
  /** `isToLand` unless it is an investigator's, whose lead left it waiting. `news` is a failure that the crew has not seen. */
  | { kind: "waiting"; patch: WaitingPatch; isToLand: boolean; isConfirmed: boolean; news: string | undefined };

/** The run whose patch counts, and whether the turn that began at `since` ended with no report. */
function decidingRun(known: Run[], since: number): { last: Run | undefined; isBlocked: boolean } {
  // A run whose host was killed is closed only as the next turn ends, though it stopped before that turn began.
  const isOfThisTurn = ({ began, end }: Run): boolean => (end?.report ? end.time : began) >= since;
  const inOrder = known.toSorted((a, b) => Number(isOfThisTurn(a)) - Number(isOfThisTurn(b)) || a.to - b.to);
  // A member who refuses has changed nothing, and so does not hold back what the others have built.
  const working = inOrder.filter(({ end }) => end?.outcome !== "refused");
  const runs = working.length > 0 ? working : inOrder;
  const recent = runs.filter(({ end }) => !end || end.time >= since);
  const last = runs.findLast(({ scratch, end }) => scratch || end?.report?.proof);
  const isBlocked = recent.some((run) => (run === last || run === recent.at(-1)) && run.end?.outcome !== "report");
  return { last, isBlocked };
}

/** What came of the runs that ended since a time. */
export async function resultOfCrew(
  { conversation: id, cost }: { conversation: string; cost: number | null },
  since: number,
  checkout: string,
  options: ProveOptions,
): Promise<CrewResult> {
  const { machine } = options;
  const conversation = new Conversation(machine, id);
  const { last, isBlocked } = decidingRun([...stateIn({ conversation }).runs.values()], since);
  const reported = proofWithId(machine, checkout, last?.end?.report?.proof?.id);
  const landing = reported && landingsByProof(checkout).get(reported.id);
  if (reported && landing?.state === "landed")
    return { kind: "landed", landed: landedOf(landing, reported.verdict, []) };
  if (!last?.end?.report || (reported && !last.end.report.proof?.waits)) return { kind: "nothing", isBlocked };

  const scratch = last.scratch ? scratchNamed(machine, last.scratch) : undefined;
  if (scratch) endLease(scratch, conversation.scratchHolder);
  const holdsIt = scratch && (!reported || baselineOf(scratch)?.filled === reported.scratch?.filled);
  const { proof, news } = holdsIt ? await confirmWork(scratch, options) : { proof: reported, news: undefined };
  if (!proof) return { kind: "nothing", isBlocked };
  addToStory(machine, proof, { cost, conversation: id });
  const isToLand = isProven(proof) && last.end.report.kind !== "diagnosis";
  return { kind: "waiting", patch: withStory(proof, machine), isToLand, isConfirmed: Boolean(holdsIt), news };
}
