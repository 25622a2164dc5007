import { BUILT_IN } from "../config/roles";
import { type Denial, denialText } from "../core/event";
import { redact } from "../core/redact";
import { atLeast, bareName, PRODUCT, type Role } from "../core/roles";
import type { AcceptedReport, JournalEvent } from "../journal/events";
import { referenceTo, withProof } from "../journal/reports";
import { openRuns, type State } from "../journal/state";
import type { Circumstances, CrewDecision, HandingOff } from "./crew-event";
import { gateHolding, gateOn, heldAt } from "./gates";
import { takeNotes } from "./notes";
import { choicesAmong, latestOf, referredTo, reportsOf } from "./references";
import { findReport } from "./report";

/** A call that was let through but never started gives up its seat after this long, and so does a run whose end was never seen. */
const SEAT_MS = { starting: 30_000, running: 15 * 60_000 };

function outOfRole({ call, caller, callee }: HandingOff): Denial | undefined {
  const what = `the call to ${call.agent || "another agent"}`;
  if (caller && !caller.members)
    return {
      what: `${what} starts a new agent`,
      why: `${caller.name} may not delegate`,
      instead: "Do the work yourself, or return Blocked.",
    };
  if (caller?.members && !caller.members.includes(bareName(call.agent)))
    return {
      what: `${what} leaves the crew`,
      why: `${caller.name} calls only its own members`,
      instead: `Call one of ${caller.members.join(", ")}.`,
    };
  if (callee?.members)
    return {
      what: `${what} makes a lead a subagent`,
      why: "its gates need the user",
      instead: "Ask the user to start it as the main agent.",
    };
  if (callee && call.overridesModel)
    return {
      what: `${what} names a model or an effort`,
      why: "each agent's tier is fixed",
      instead: "Call it again without that.",
    };
  if (callee && call.inheritsHistory)
    return {
      what: `${what} would copy your history`,
      why: "a specialist starts with only its hand-off",
      instead: `Call it again with ${call.inheritsHistory}.`,
    };
  return undefined;
}

function missingInput(text: string, callee: Role): Denial | undefined {
  const isThere = (id: string): boolean =>
    Object.values(findReport(text, [id])?.fields ?? {}).filter(Boolean).length >= 2;
  if (callee.input.length === 0 || callee.input.some(isThere)) return undefined;
  const headings = callee.input.map((id) => `"## ${BUILT_IN.reports[id]?.heading}"`).join(" or ");
  return {
    what: `the hand-off holds no ${headings} with its fields`,
    why: findReport(text, ["review"]) ? "a Review authorises nothing" : `${callee.name} acts on nothing less`,
    instead: `Add the line @${callee.input[0]}, or the report itself; if there is none, get it first.`,
  };
}

function noSeat({ pool }: Role, state: State, { now, source }: Circumstances): Denial | undefined {
  if (!pool) return undefined;
  const starting = state.handOffs.filter(
    (each) =>
      each.pool === pool.name && each.source === source && !each.isStarted && now - each.time < SEAT_MS.starting,
  );
  const running = openRuns(state).filter((run) => run.pool === pool.name && now - run.time < SEAT_MS.running);
  if (starting.length + running.length < pool.size) return undefined;
  return {
    what: `${pool.size} ${pool.name} are already running`,
    why: "that is their limit",
    instead: "Wait for one to report, then call this one.",
  };
}

/** A hand-off that the host has encrypted cannot be checked. Its agent gets the report that it needs, or the choices. */
function unreadSupply(callee: Role, state: State): { reports: AcceptedReport[]; text?: string } {
  const latest = latestOf(state, callee.input);
  const all = reportsOf(state, callee.input);
  if (latest || all.length === 0) return { reports: latest ? [latest] : [] };
  return {
    reports: [],
    text: `Print the one that it names with \`away-team reports ID\`, or else return Blocked: ${choicesAmong(all)}.`,
  };
}

export function decideHandOff(state: State, crewEvent: HandingOff, circumstances: Circumstances): CrewDecision {
  const { call, caller, callee, saved, rewrites } = crewEvent;
  const { source } = circumstances;
  const deny = (denial: Denial, ...events: JournalEvent[]): CrewDecision => ({
    verdict: { kind: "deny", reason: denialText(denial) },
    events: [...events, { type: "denial", agent: caller?.name ?? "main", source, what: denial.what, why: denial.why }],
  });
  const wrong = outOfRole(crewEvent);
  if (wrong) return deny(wrong);
  if (!callee) return { events: [] };
  const warnings = takeNotes(state, ["warning"]);
  if (warnings.text)
    return {
      verdict: {
        kind: "deny",
        reason: `${warnings.text}\nThis call was held so that you see that first. Repeat it if it still stands.`,
      },
      events: warnings.events,
    };

  const { handOff } = call;
  const unread = handOff === undefined ? unreadSupply(callee, state) : undefined;
  const reports = unread?.reports ?? referredTo(handOff ?? "", state, saved);
  if (!Array.isArray(reports)) return deny(reports);
  const attached = reports
    .filter(({ text }) => !handOff?.includes(text))
    .map((report) => `${referenceTo(report)}\n${withProof(report)}`);
  const supply = [...attached, unread?.text].filter(Boolean).join("\n\n");
  const missing = handOff === undefined ? undefined : missingInput([handOff, ...attached].join("\n\n"), callee);
  if (missing) return deny(missing);

  if (atLeast(callee.access, "edit")) {
    const gate = gateHolding(
      state,
      reports.filter(({ kind }) => kind === "diagnosis").map(({ id }) => id),
    );
    if (gate) return deny(heldAt(gate.why));
    const typed = state.isAnswered || reports.length > 0 ? undefined : gateOn(findReport(handOff ?? "", ["diagnosis"]));
    if (typed) return deny(heldAt(typed), { type: "gate", why: typed });
  }
  const full = noSeat(callee, state, circumstances);
  if (full) return deny(full);
  const later = supply && !rewrites ? `${PRODUCT}: this goes with your hand-off.\n\n${supply}` : undefined;
  return {
    verdict: supply && rewrites ? { kind: "rewrite", changes: { prompt: `${handOff}\n\n${supply}` } } : undefined,
    events: [
      {
        type: "hand-off",
        agent: callee.name,
        source,
        pool: callee.pool?.name,
        task: call.task,
        supply: later,
        text: callee.scratch && handOff ? redact(handOff.slice(0, 50_000)) : undefined,
      },
    ],
  };
}
