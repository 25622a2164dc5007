import { roleNamed } from "../config/roles";
import type { HookVerdict } from "../core/event";
import { commitOf } from "../core/git";
import type { HostId } from "../core/host-ids";
import type { Machine } from "../core/machine";
import { findRepository } from "../core/read";
import { redact } from "../core/redact";
import { atLeast, MAILBOX, MAX_REPORT_LENGTH, type Role } from "../core/roles";
import { unique } from "../core/values";
import type { Conversation } from "../journal/conversation";
import type { Start } from "../journal/events";
import { readJournal, transact } from "../journal/file";
import { fileRuns } from "../journal/filing";
import { type AgentRun, fold, openRuns, type State } from "../journal/state";
import { diffstatLines } from "../patch/diffstat";
import { endLease, scratchAround, scratchNamed } from "../scratch/records";
import { baselineOf, workScratches } from "../scratch/work";
import { gateBeforeFinishing, gateOf } from "../store/gates";
import { forgetOpenRun, noteOpenRun } from "../store/open-runs";
import { isProven, type Proof } from "../store/proof";
import { proofLines } from "../store/proof-text";
import { keepProof, proofsOf } from "../store/proofs";
import type { Work } from "../store/stories";
import { addToStory, readStory } from "../store/stories";
import { latestProofIn } from "../waiting";
import { stillHolds } from "../waiting/freshness";
import type { CrewEvent, RunEffects, Stopping } from "./crew-event";
import { decide } from "./decide";
import { changesAfter, readStartingState, saveStartingState } from "./facts/baselines";
import { citationProblems } from "./facts/citations";
import { commitProblems, proofProblems } from "./facts/claims";
import { findReport, formProblems, type Report } from "./report";
import { PROVABLE } from "./stop";
import { storyOfReport } from "./story";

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

function release({ machine, conversation, source }: RunContext, { run, scratch }: AgentRun): void {
  const checkout = readStartingState(conversation.baselineOf(run))?.checkout;
  if (checkout) forgetOpenRun(machine, checkout, conversation.id + run);
  // `fix` keeps its scratch until it has confirmed the patch.
  const leased = scratch && source !== "fix" && scratchNamed(machine, scratch);
  if (leased) endLease(leased, run);
}

export function settleEvent(context: RunContext, crewEvent: CrewEvent): HookVerdict | undefined {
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
  if (crewEvent.kind === "session-end")
    for (const scratch of workScratches(machine, root)) endLease(scratch, conversation.scratchHolder);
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
): HookVerdict | undefined {
  const { machine, conversation, source } = context;
  const { greeting, ...start } = more;
  const known = stateIn(context).runs.get(run);
  if (known && !known.end) return undefined;
  const checkout = checkoutOf(context);
  const file = conversation.baselineOf(run);
  const edits = atLeast(role.access, "edit");
  // What a resumed agent wrote before is still its own.
  const starting = (known && edits && readStartingState(file)) || saveStartingState(file, checkout);
  if (edits && starting.baseline)
    noteOpenRun(machine, conversation.id + run, {
      checkout,
      baseline: starting.baseline,
      pulse: conversation.counterOf(run, source),
    });
  return settleEvent(context, { kind: "start", start: { ...startOf(role, run), ...start }, greeting });
}

function effectsOfRun({ conversation }: RunContext, run: string, role: Role | undefined): RunEffects {
  const starting = readStartingState(conversation.baselineOf(run));
  return {
    calls: conversation.callsOf(run).length,
    readsOnly: !atLeast(role?.access ?? "look", "edit"),
    ...(starting ? changesAfter(starting) : { changed: [] }),
  };
}

/** The open runs, or only one of them, as they would be if they ended now. */
export const cutOffIn = (context: RunContext, only?: string): Map<string, RunEffects> =>
  new Map(
    openRuns(stateIn(context))
      .filter(({ run }) => only === undefined || run === only)
      .map(({ run, agent }) => [run, effectsOfRun(context, run, roleNamed(agent, context.root))]),
  );

/** The newest verdict on what an agent with no scratch did in the checkout. */
function latestProofInPlace({ machine }: RunContext, role: Role, began: number, checkout: string): Proof | undefined {
  if (!atLeast(role.access, "edit")) return undefined;
  for (const proof of proofsOf(machine, checkout)) {
    if (Date.parse(proof.time) < began) return undefined;
    if (proof.origin.kind === "checkout" && proof.checkout === checkout) return proof;
  }
  return undefined;
}

/** Keeps what a report says with its patch. Members who build one patch together each add their part. */
function recordStory({ machine, conversation }: RunContext, report: Report, work: Work, files: string[]): void {
  const story = storyOfReport(redact(report.text), files);
  const earlier = report.id === "build" ? readStory(machine, work) : undefined;
  const cause = unique([earlier?.cause, story.cause].filter(Boolean)).join("\n");
  const subject = earlier?.subject ?? story.subject;
  addToStory(machine, work, {
    ...story,
    cause,
    subject,
    conversation: conversation.id,
    reportedAt: new Date().toISOString(),
  });
}

function attached(proof: Proof, waits: boolean, { env }: Machine): Stopping["proof"] {
  const diffstat = proof.task === "bug" ? [] : diffstatLines(proof.patch);
  const gate = env[MAILBOX] ? gateBeforeFinishing(proof) : gateOf(proof);
  const lines = [...diffstat, ...proofLines(proof, gate ?? null)];
  return { id: proof.id, lines, waits, files: proof.fixFiles, gate };
}

export function stopRun(context: RunContext, role: Role, id: string, lastMessage: string): HookVerdict | undefined {
  const { machine, conversation, root, cwd } = context;
  const { runs, handBacks } = stateIn(context);
  const run = runs.get(id);
  const answer = handBacks.get(id) ?? lastMessage;
  const kinds = [...role.reports, "blocked"];
  const report = findReport(answer.slice(0, MAX_REPORT_LENGTH * 4), kinds);
  const starting = readStartingState(conversation.baselineOf(id));
  const checkout = starting?.checkout ?? checkoutOf(context);
  const started = starting?.baseline?.commit;
  const scratch = run?.scratch ? scratchNamed(machine, run.scratch) : undefined;
  const filled = scratch && baselineOf(scratch)?.filled;
  const work: Work | undefined = filled
    ? { checkout, id: "", origin: { kind: "scratch", id: scratch.id, filled } }
    : undefined;
  const isProvable = report !== undefined && PROVABLE.includes(report.id);
  const findLatest = (): Proof | undefined =>
    filled ? latestProofIn(scratch, machine) : latestProofInPlace(context, role, run?.began ?? 0, checkout);
  const latest = isProvable ? findLatest() : undefined;
  if (latest) keepProof(machine, latest);
  const wasProven = latest !== undefined && isProven(latest);
  const proof = wasProven && stillHolds(machine, latest) ? latest : undefined;
  const waits = Boolean(work) || (Boolean(role.scratch) && proof?.base === commitOf(checkout, "HEAD"));
  const reportedOn = proof ?? work;
  if (isProvable && waits && reportedOn) recordStory(context, report, reportedOn, latest?.fixFiles ?? []);
  const sources = {
    folders: unique([checkout, root, cwd, scratch?.path ?? checkout]),
    commits: started ? [started] : ["HEAD", "HEAD~1"],
  };
  const untrue = report
    ? [
        ...citationProblems(report, sources),
        ...(isProvable ? proofProblems(report, proof, wasProven && !proof) : []),
        ...commitProblems(report, checkout, started, proof),
      ]
    : [];
  return settleEvent(context, {
    kind: "stop",
    start: { ...startOf(role, id), scratch: run?.scratch },
    answer,
    report,
    problems: role.reports.length > 0 ? unique([...formProblems(answer, kinds, Boolean(proof)), ...untrue]) : [],
    proof: proof && attached(proof, waits, machine),
    ...effectsOfRun(context, id, role),
  });
}
