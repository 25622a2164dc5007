import type { Denial } from "../../access";
import { BUILT_IN, roleNamed } from "../../config/roles";
import { findReport } from "../../contracts/report";
import type { Delegation, Verdict } from "../../core/event";
import { bareName, PRODUCT, type Role } from "../../core/roles";
import { listReports, type SavedReport } from "../../journal/reports";
import type { Context } from "../context";
import { takeWarnings } from "./inbox";
import { takeSeat } from "./pool";

const REFERENCE = new RegExp(
  `(?<![\\w@/.-])@(${Object.keys(BUILT_IN.reports).join("|")})(?::([0-9a-f]{8}))?(?![\\w/-]|[.:]\\w)`,
  "gi",
);

function outOfRole(call: Delegation, caller: Role | undefined, callee: Role | undefined): Denial | undefined {
  const what = `the call to ${call.agent || "another agent"}`;
  if (caller && !caller.members)
    return {
      what: `${what} starts a new agent`,
      why: `${caller.name} may not delegate`,
      instead: "Do the work yourself, or return Blocked.",
    };
  if (caller?.members && !caller.members.includes(bareName(call.agent))) {
    return {
      what: `${what} leaves the crew`,
      why: `${caller.name} calls only its own members`,
      instead: `Call one of ${caller.members.join(", ")}.`,
    };
  }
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
  if (callee && call.inheritsHistory) {
    return {
      what: `${what} would copy your history`,
      why: "a specialist starts with only its brief",
      instead: `Call it again with ${call.inheritsHistory}.`,
    };
  }
  return undefined;
}

/** The saved reports that a brief refers to. One with no id is the latest of its kind in this conversation. */
function referredTo(brief: string, { machine, root, event }: Context): SavedReport[] | Denial {
  const references = [...brief.matchAll(REFERENCE)];
  const saved = references.length > 0 ? listReports(machine, root) : [];
  const reports = new Set<SavedReport>();
  for (const [reference, kind = "", id] of references) {
    const ofKind = saved.filter((report) => report.kind === kind.toLowerCase());
    const report = ofKind.find((each) => (id ? each.id === id.toLowerCase() : each.session === event.session));
    if (report) reports.add(report);
    // A bare word such as `@review` may be a person's handle in an issue's text, unless it stands alone on its line.
    else if (id || brief.split("\n").some((line) => line.trim() === reference)) {
      const known = ofKind.slice(0, 3).map((each) => `@${each.kind}:${each.id} (${each.title})`);
      return {
        what: `${reference} is in the brief`,
        why: "no such report is saved here",
        instead: known.length > 0 ? `Saved: ${known.join("; ")}.` : "Get that report first.",
      };
    }
  }
  return [...reports];
}

function missingInput(brief: string, callee: Role): Denial | undefined {
  if (
    callee.input.length === 0 ||
    callee.input.some((id) => Object.values(findReport(brief, [id])?.fields ?? {}).filter(Boolean).length >= 2)
  )
    return undefined;
  const headings = callee.input.map((id) => `"## ${BUILT_IN.reports[id]?.heading}"`).join(" or ");
  const why = findReport(brief, ["review"]) ? "a Review authorises nothing" : `${callee.name} acts on nothing less`;
  return {
    what: `the brief holds no ${headings} with its fields`,
    why,
    instead: `Add the line @${callee.input[0]}, or the report itself; if there is none, get it first.`,
  };
}

export function onDelegation(call: Delegation, context: Context): Denial | Verdict | undefined {
  const { role, session, wire, root, event, machine } = context;
  const callee = roleNamed(call.agent, root);
  const denial = outOfRole(call, role, callee);
  if (denial || !callee) return denial;
  session.claim("root", root);

  const warnings = takeWarnings(session);
  if (warnings)
    return {
      kind: "deny",
      reason: `${warnings}\nThis call was held so that you see that first. Repeat it if it still stands.`,
    };

  // A brief that cannot be read cannot be checked; its agent still gets this conversation's latest report of the kind it needs.
  const latestInput = (): SavedReport[] =>
    listReports(machine, root)
      .filter((report) => report.session === event.session && callee.input.includes(report.kind))
      .slice(0, 1);
  const reports = call.handOff === undefined ? latestInput() : referredTo(call.handOff, context);
  if (!Array.isArray(reports)) return reports;
  const supplied = reports
    .map((report) => report.text)
    .filter((text) => !call.handOff?.includes(text))
    .join("\n\n");
  const brief = `${call.handOff}\n\n${supplied}`;
  const objection = (call.handOff === undefined ? undefined : missingInput(brief, callee)) ?? takeSeat(callee, context);
  if (objection || !supplied) return objection;
  if (wire.rewrites) return { kind: "rewrite", handOff: brief };
  session.put(`supply.${callee.name}`, `${PRODUCT}: your brief refers to this.\n\n${supplied}`);
  return undefined;
}
