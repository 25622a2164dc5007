import type { Ending, RunEvent } from "../api/events";
import { stateIn } from "../contracts/runs";
import { isCheckout } from "../core/read";
import { unlessClosed } from "../core/write";
import { Conversation } from "../journal/conversation";
import type { AgentLaunch } from "../journal/events";
import { append } from "../journal/file";
import type { AgentRun } from "../journal/state";
import { landedOf } from "../land";
import type { Message, Reply } from "../run/converse";
import { converse } from "../run/converse";
import type { Ready } from "../run/prepare";
import { RESUMING } from "../run/resume";
import { endLease, scratchNamed } from "../scratch/records";
import { baselineOf } from "../scratch/work";
import { landingsByProof } from "../store/landings";
import { scratchWorkOf } from "../store/proof";
import { proofWithId } from "../store/proofs";
import type { Pipeline, Worked, Worker } from "./parts";

// The worker of `run`: a crew's lead. The hook starts and ends the runs of its members.

export interface CrewJob extends Pick<Message, "text" | "limit" | "model" | "resume"> {
  ready: Ready;
}

/** The run whose patch counts, and whether the turn that began at `since` ended with no report. */
function decidingRun(known: AgentRun[], since: number): { last: AgentRun | undefined; isBlocked: boolean } {
  // A run whose host was killed is closed only as the next turn ends, though it stopped before that turn began.
  const isOfThisTurn = ({ began, end }: AgentRun): boolean => (end?.report ? end.time : began) >= since;
  const inOrder = known.toSorted((a, b) => Number(isOfThisTurn(a)) - Number(isOfThisTurn(b)) || a.to - b.to);
  // A member who refuses has changed nothing, and so does not hold back what the others have built.
  const working = inOrder.filter(({ end }) => end?.outcome !== "refused");
  const runs = working.length > 0 ? working : inOrder;
  const recent = runs.filter(({ end }) => !end || end.time >= since);
  const last = runs.findLast(({ scratch, end }) => scratch || end?.report?.proof);
  const isBlocked = recent.some((run) => (run === last || run === recent.at(-1)) && run.end?.outcome !== "report");
  return { last, isBlocked };
}

/** What the runs that ended since a time have left. */
function workOfCrew(reply: Reply, conversation: Conversation, since: number, { machine, checkout }: Pipeline): Worked {
  const { last, isBlocked } = decidingRun([...stateIn({ conversation }).runs.values()], since);
  const report = last?.end?.report;
  const stored = proofWithId(machine, checkout, report?.proof?.id);
  const landing = stored && landingsByProof(checkout).get(stored.id);
  if (stored && landing?.state === "landed") {
    const { verdict, id } = stored;
    return { ending: { ...reply.ending, verdict, proof: id, landed: landedOf(landing, verdict, []) } };
  }
  const ending: Ending = { ...reply.ending, verdict: isBlocked ? "Blocked" : null };
  if (!report || (stored && !report.proof?.waits)) return { ending };
  const scratch = last.scratch ? scratchNamed(machine, last.scratch) : undefined;
  if (scratch) endLease(scratch, conversation.scratchHolder);
  const holdsIt = scratch && (!stored || baselineOf(scratch)?.filled === scratchWorkOf(stored)?.filled);
  return { ending, report, isUnasked: report.kind === "diagnosis", ...(holdsIt ? { scratch } : { stored }) };
}

export function crewWorker(job: CrewJob, pipeline: Pipeline): Worker {
  const { machine, checkout, user, consent } = pipeline;
  const { ready, model, limit } = job;
  const launch: AgentLaunch = {
    type: "launch",
    command: "run",
    host: ready.host.id,
    crew: ready.crew.name,
    model,
    root: checkout,
    asks: consent.canAsk,
  };
  const onEvent = (event: RunEvent): void => {
    if (event.type === "start") unlessClosed(() => append(new Conversation(machine, event.conversation), launch));
    user.emit(event);
  };
  let { resume } = job;
  const mayPublish = limit === "publish" ? "publish" : "land";
  return {
    lands: consent.wish === "wait" ? undefined : mayPublish,
    async takeTurn(turn) {
      const began = Date.now();
      if (resume) append(new Conversation(machine, resume), ...RESUMING);
      const reply = await converse(ready, { ...turn, text: turn.text ?? job.text, model, limit, resume }, onEvent);
      resume = reply.ending.conversation ?? resume;
      if (!resume || reply.ending.error || !isCheckout(checkout)) return reply;
      return workOfCrew(reply, new Conversation(machine, resume), began, pipeline);
    },
  };
}
