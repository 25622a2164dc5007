import { roleNamed } from "../config/roles";
import type { Verdict } from "../core/event";
import type { Machine } from "../core/machine";
import { findRepository, readRecord } from "../core/read";
import { atLeast, MAX_REPORT_LENGTH, type Role } from "../core/roles";
import { unique } from "../core/values";
import type { HostId } from "../hosts/registry";
import type { Conversation } from "../journal/conversation";
import type { Start } from "../journal/events";
import { readJournal, transact } from "../journal/file";
import { fileRuns } from "../journal/filing";
import { fold, openRuns, type Run, type State } from "../journal/state";
import { forgetOpenRun, noteOpenRun } from "../patch/open-runs";
import { keepProof, type Proof, proofLines, proofsOf, stillHolds } from "../patch/proof/record";
import { endLease, scratchAround, scratchNamed } from "../patch/scratch/store";
import type { CrewEvent, RunEffects } from "./crew-event";
import { decide } from "./decide";
import { changesAfter, type StartingState, saveStartingState } from "./facts/baselines";
import { citationProblems } from "./facts/citations";
import { commitProblems, proofProblems } from "./facts/claims";
import { findReport, formProblems } from "./report";
import { PROVABLE } from "./stop";

// Gathers the facts that `decide` needs, and carries out what it decides. The hook and `fix` both come through here.

/** A run that has waited this long to be filed was left by a hook that was killed. */
const FILING_MS = 10_000;

export interface RunContext {
  machine: Machine;
  conversation: Conversation;
  host: HostId;
  /** The checkout in which the conversation began. */
  root: string;
  cwd: string;
  /** Which hook line this is. Several may see one event. */
  source: string;
}

export const stateIn = ({ conversation }: Pick<RunContext, "conversation">): State => fold(readJournal(conversation));

function release({ machine, conversation }: RunContext, { run, scratch }: Run): void {
  const checkout = readRecord<StartingState>(conversation.baselineOf(run))?.checkout;
  if (checkout) forgetOpenRun(machine, checkout, conversation.id + run);
  const leased = scratch && scratchNamed(machine, scratch);
  if (leased) endLease(leased, run);
}

export function settle(context: RunContext, crewEvent: CrewEvent): Verdict | undefined {
  const { machine, conversation, host, root, source } = context;
  const { verdict, events } = transact(conversation, (past, now) => {
    const state = fold(past);
    const decision = decide(state, crewEvent, { now, source });
    const opens = !state.opening && decision.events.length > 0;
    return {
      ...decision,
      events: opens ? [{ type: "open", host, root } as const, ...decision.events] : decision.events,
    };
  });
  if (events[0]?.type === "open" && !conversation.mark("root")) conversation.setMark("root", root);
  const ended = events.flatMap((event) => (event.type === "end" ? event.run : []));
  if (ended.length === 0 && crewEvent.kind !== "session-end" && crewEvent.kind !== "turn-end") return verdict;
  const state = stateIn(context);
  const own = state.unfiled.filter(({ run }) => ended.includes(run));
  const left = state.unfiled.filter(
    (run) => !own.includes(run) && (crewEvent.kind === "session-end" || Date.now() - run.end.time > FILING_MS),
  );
  fileRuns(machine, conversation, state, own, false);
  fileRuns(machine, conversation, state, left, true);
  for (const run of [...own, ...left]) release(context, run);
  return verdict;
}

const startOf = (role: Role, run: string): Omit<Start, "type"> => ({
  run,
  agent: role.name,
  reports: role.reports,
  pool: role.pool?.name,
});

/** The checkout that an agent works in. */
export const checkoutOf = ({ machine, cwd, root }: RunContext): string =>
  scratchAround(machine, cwd)?.checkout ?? findRepository(cwd) ?? root;

export function startRun(
  context: RunContext,
  role: Role,
  run: string,
  more: Pick<Start, "task" | "scratch"> & { greeting: string[] },
): Verdict | undefined {
  const { machine, conversation, source } = context;
  const { greeting, ...start } = more;
  const known = stateIn(context).runs.get(run);
  if (known && !known.end) return undefined;
  const checkout = checkoutOf(context);
  const file = conversation.baselineOf(run);
  const edits = atLeast(role.access, "edit");
  // What a resumed agent wrote before is still its own.
  const starting = (known && edits && readRecord<StartingState>(file)) || saveStartingState(file, checkout);
  if (edits && starting.baseline)
    noteOpenRun(machine, conversation.id + run, {
      checkout,
      baseline: starting.baseline,
      pulse: conversation.counterOf(run, source),
    });
  return settle(context, { kind: "start", start: { ...startOf(role, run), ...start }, greeting });
}

function effectsOfRun({ conversation }: RunContext, run: string, role: Role | undefined): RunEffects {
  const starting = readRecord<StartingState>(conversation.baselineOf(run));
  return {
    calls: conversation.callsOf(run).length,
    readsOnly: !atLeast(role?.access ?? "look", "edit"),
    changed: starting ? changesAfter(starting) : [],
  };
}

/** The open runs, or only one of them, as they would be if they ended now. */
export const cutOffIn = (context: RunContext, only?: string): Map<string, RunEffects> =>
  new Map(
    openRuns(stateIn(context))
      .filter(({ run }) => only === undefined || run === only)
      .map(({ run, agent }) => [run, effectsOfRun(context, run, roleNamed(agent, context.root))]),
  );

/** The latest proof of this run's work: one made in its scratch, or else in the checkout, since it began. */
function latestProof(context: RunContext, role: Role, run: Run | undefined, checkout: string): Proof | undefined {
  if (!role.reports.some((kind) => PROVABLE.includes(kind)) || !(run?.scratch || atLeast(role.access, "edit")))
    return undefined;
  for (const proof of proofsOf(context.machine, checkout)) {
    if (Date.parse(proof.time) < (run?.began ?? 0)) return undefined;
    if (proof.scratch?.id === run?.scratch && (proof.scratch || proof.checkout === checkout)) return proof;
  }
  return undefined;
}

export function stopRun(context: RunContext, role: Role, id: string, lastMessage: string): Verdict | undefined {
  const { machine, conversation, root, cwd } = context;
  const { runs, handBacks } = stateIn(context);
  const run = runs.get(id);
  const answer = handBacks.get(id) ?? lastMessage;
  const kinds = [...role.reports, "blocked"];
  const report = findReport(answer.slice(0, MAX_REPORT_LENGTH * 4), kinds);
  const starting = readRecord<StartingState>(conversation.baselineOf(id));
  const checkout = starting?.checkout ?? checkoutOf(context);
  const started = starting?.baseline?.commit;
  const latest = report && PROVABLE.includes(report.id) ? latestProof(context, role, run, checkout) : undefined;
  const proof = latest && stillHolds(machine, latest) ? latest : undefined;
  if (proof) keepProof(machine, proof);
  const scratch = run?.scratch ? scratchNamed(machine, run.scratch)?.path : undefined;
  const sources = {
    folders: unique([checkout, root, cwd, ...(scratch ? [scratch] : [])]),
    commits: started ? [started] : ["HEAD", "HEAD~1"],
  };
  const untrue = report
    ? [
        ...citationProblems(report, sources),
        ...(PROVABLE.includes(report.id) ? proofProblems(report, proof, Boolean(latest && !proof)) : []),
        ...commitProblems(report, checkout, started, proof),
      ]
    : [];
  return settle(context, {
    kind: "stop",
    start: { ...startOf(role, id), scratch: run?.scratch },
    answer,
    report,
    problems: role.reports.length > 0 ? unique([...formProblems(answer, kinds, Boolean(proof)), ...untrue]) : [],
    proof: proof && { id: proof.id, lines: proofLines(proof), waits: Boolean(proof.scratch), files: proof.fixFiles },
    ...effectsOfRun(context, id, role),
  });
}
