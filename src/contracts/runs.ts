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
import { decide } from "./decide";
import { changesAfter, type FirstSight, saveFirstSight } from "./facts/baselines";
import { citationProblems } from "./facts/citations";
import { commitProblems, proofProblems } from "./facts/claims";
import type { Aftermath, Occasion } from "./occasion";
import { findReport, formProblems } from "./report";
import { PROVABLE } from "./stop";

// Gathers the facts that `decide` needs, and carries out what it decides. The hook and `fix` both come through here.

/** A run that has waited this long to be filed was left by a hook that was killed. */
const FILING_MS = 10_000;

export interface Venue {
  machine: Machine;
  conversation: Conversation;
  host: HostId;
  /** The checkout in which the conversation began. */
  root: string;
  cwd: string;
  /** Which hook line this is. Several may see one event. */
  source: string;
}

export const stateIn = ({ conversation }: Pick<Venue, "conversation">): State => fold(readJournal(conversation));

function release({ machine, conversation }: Venue, { run, scratch }: Run): void {
  const checkout = readRecord<FirstSight>(conversation.baselineOf(run))?.checkout;
  if (checkout) forgetOpenRun(machine, checkout, conversation.id + run);
  const leased = scratch && scratchNamed(machine, scratch);
  if (leased) endLease(leased, run);
}

export function settle(venue: Venue, occasion: Occasion): Verdict | undefined {
  const { machine, conversation, host, root, source } = venue;
  const { verdict, events } = transact(conversation, (past, now) => {
    const state = fold(past);
    const decision = decide(state, occasion, { now, source });
    const opens = !state.opening && decision.events.length > 0;
    return {
      ...decision,
      events: opens ? [{ type: "open", host, root } as const, ...decision.events] : decision.events,
    };
  });
  if (events[0]?.type === "open" && !conversation.mark("root")) conversation.setMark("root", root);
  const ended = events.flatMap((event) => (event.type === "end" ? event.run : []));
  if (ended.length === 0 && occasion.kind !== "session-end" && occasion.kind !== "turn-end") return verdict;
  const state = stateIn(venue);
  const own = state.unfiled.filter(({ run }) => ended.includes(run));
  const left = state.unfiled.filter(
    (run) => !own.includes(run) && (occasion.kind === "session-end" || Date.now() - run.end.time > FILING_MS),
  );
  fileRuns(machine, conversation, state, own, false);
  fileRuns(machine, conversation, state, left, true);
  for (const run of [...own, ...left]) release(venue, run);
  return verdict;
}

const startOf = (role: Role, run: string): Omit<Start, "type"> => ({
  run,
  agent: role.name,
  reports: role.reports,
  pool: role.pool?.name,
});

/** The checkout that an agent works in. */
export const checkoutOf = ({ machine, cwd, root }: Venue): string =>
  scratchAround(machine, cwd)?.checkout ?? findRepository(cwd) ?? root;

export function startRun(
  venue: Venue,
  role: Role,
  run: string,
  more: Pick<Start, "task" | "scratch"> & { greeting: string[] },
): Verdict | undefined {
  const { machine, conversation, source } = venue;
  const { greeting, ...start } = more;
  const known = stateIn(venue).runs.get(run);
  if (known && !known.end) return undefined;
  const checkout = checkoutOf(venue);
  const file = conversation.baselineOf(run);
  const edits = atLeast(role.access, "edit");
  // What a resumed agent wrote before is still its own.
  const sight = (known && edits && readRecord<FirstSight>(file)) || saveFirstSight(file, checkout);
  if (edits && sight.baseline)
    noteOpenRun(machine, conversation.id + run, {
      checkout,
      baseline: sight.baseline,
      pulse: conversation.counterOf(run, source),
    });
  return settle(venue, { kind: "start", start: { ...startOf(role, run), ...start }, greeting });
}

function aftermathOf({ conversation }: Venue, run: string, role: Role | undefined): Aftermath {
  const sight = readRecord<FirstSight>(conversation.baselineOf(run));
  return {
    calls: conversation.callsOf(run).length,
    readsOnly: !atLeast(role?.access ?? "look", "edit"),
    changed: sight ? changesAfter(sight) : [],
  };
}

/** The open runs, or only one of them, as they would be if they ended now. */
export const cutOffIn = (venue: Venue, only?: string): Map<string, Aftermath> =>
  new Map(
    openRuns(stateIn(venue))
      .filter(({ run }) => only === undefined || run === only)
      .map(({ run, agent }) => [run, aftermathOf(venue, run, roleNamed(agent, venue.root))]),
  );

/** The latest proof of this run's work: one made in its scratch, or else in the checkout, since it began. */
function latestProof(venue: Venue, role: Role, run: Run | undefined, checkout: string): Proof | undefined {
  if (!role.reports.some((kind) => PROVABLE.includes(kind)) || !(run?.scratch || atLeast(role.access, "edit")))
    return undefined;
  for (const proof of proofsOf(venue.machine, checkout)) {
    if (Date.parse(proof.time) < (run?.began ?? 0)) return undefined;
    if (proof.scratch?.id === run?.scratch && (proof.scratch || proof.checkout === checkout)) return proof;
  }
  return undefined;
}

export function stopRun(venue: Venue, role: Role, id: string, lastMessage: string): Verdict | undefined {
  const { machine, conversation, root, cwd } = venue;
  const { runs, handBacks } = stateIn(venue);
  const run = runs.get(id);
  const answer = handBacks.get(id) ?? lastMessage;
  const kinds = [...role.reports, "blocked"];
  const report = findReport(answer.slice(0, MAX_REPORT_LENGTH * 4), kinds);
  const sight = readRecord<FirstSight>(conversation.baselineOf(id));
  const checkout = sight?.checkout ?? checkoutOf(venue);
  const started = sight?.baseline?.commit;
  const latest = report && PROVABLE.includes(report.id) ? latestProof(venue, role, run, checkout) : undefined;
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
  return settle(venue, {
    kind: "stop",
    start: { ...startOf(role, id), scratch: run?.scratch },
    answer,
    report,
    problems: role.reports.length > 0 ? unique([...formProblems(answer, kinds, Boolean(proof)), ...untrue]) : [],
    proof: proof && { id: proof.id, lines: proofLines(proof), waits: Boolean(proof.scratch), files: proof.fixFiles },
    ...aftermathOf(venue, id, role),
  });
}
