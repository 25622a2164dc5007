import { roleNamed } from "../../config/roles";
import { findReport, problemsOf, type Report, sensitivePaths } from "../../contracts/report";
import type { Verdict } from "../../core/event";
import { redact } from "../../core/redact";
import { atLeast, type Role } from "../../core/roles";
import { clip, firstFew, oneLine, unique } from "../../core/values";
import { saveReport } from "../../journal/reports";
import type { Shelf } from "../../journal/shelf";
import { appendTrace, type Outcome } from "../../journal/trace";
import { forgetOpenRun } from "../../patch/open-runs";
import type { Context } from "../context";
import { tellCaller } from "./inbox";
import { type Run, runsOf, tallyOf } from "./runs";
import { changesSince, snapshotOf } from "./tree";

const MAX_RETRIES = 2;
const MAX_LISTED = 10;

interface Ending {
  outcome: Outcome;
  report?: Report | undefined;
  problems?: string[];
}

/** Tells the caller what it cannot see in the report, and returns the files that changed though none should have. */
function warnCaller(run: Run, { outcome, report, problems = [] }: Ending, { session, root }: Context): string[] {
  const warn = (note: string): void => tellCaller(session, "warning", note);
  if (outcome === "invalid")
    warn(
      `${run.agent} gave no valid report after ${MAX_RETRIES} retries (${problems.join("; ")}). Treat it as Blocked.`,
    );
  if (outcome === "cut-off") warn(`${run.agent} was cut off before it reported. Treat it as Blocked.`);
  const sensitive = report?.id === "diagnosis" ? sensitivePaths(report) : [];
  if (sensitive.length > 0)
    warn(
      `the Diagnosis touches auth, crypto, billing or migrations (${firstFew(sensitive, MAX_LISTED)}). Hold the gate: ask the user before the fix.`,
    );

  const readsOnly = !atLeast(roleNamed(run.agent, root)?.access ?? "look", "edit");
  const claimsNothing = outcome === "refused" || /^\W*(none|nothing|no)\b/i.test(report?.fields["Side effects"] ?? "");
  const before = readsOnly || claimsNothing ? snapshotOf(run.shelf) : undefined;
  const changed = before ? changesSince(before, root) : [];
  if (changed.length > 0)
    warn(
      `the repository changed while ${run.agent} ran, though ${readsOnly ? "it may only read" : "it reports no side effects"}: ${firstFew(changed, MAX_LISTED)}.`,
    );
  return changed;
}

/** Ends a run once, however many hook lines see it end: saves the report, warns the caller and writes the trace. */
export function closeRun(run: Run, ending: Ending, context: Context): void {
  const { machine, root, host, event, session } = context;
  const { outcome, report, problems } = ending;
  if (!run.shelf.claim("end")) return;
  forgetOpenRun(machine, root, run.shelf.folder);
  const changed = warnCaller(run, ending, context);
  const time = new Date().toISOString();
  const text = report && outcome === "report" ? redact(report.text) : undefined;
  const title = clip(oneLine(redact(Object.values(report?.fields ?? {})[0] ?? "")), 80);
  const id =
    report &&
    text &&
    saveReport(machine, root, { kind: report.id, agent: run.agent, session: event.session ?? "", time, title, text });
  if (id) tellCaller(session, "news", `saved as @${report.id}:${id}.`);
  const denials = tallyOf(run.shelf, "denials");
  const reason = problems?.join("; ") ?? report?.fields.Reason;
  appendTrace(machine, root, {
    time,
    host,
    session: event.session ?? "",
    run: run.id,
    agent: run.agent,
    outcome,
    seconds: Math.round((Date.now() - run.time) / 1000),
    calls: tallyOf(run.shelf, "calls").length,
    denials: denials.length,
    retries: tallyOf(run.shelf, "retries").length,
    denied: unique(denials).slice(0, 5).map(redact),
    changed: changed.slice(0, MAX_LISTED).map(redact),
    reason: reason && clip(oneLine(redact(reason)), 300),
    report: id || undefined,
  });
}

export function onStop(lastMessage: string, role: Role, shelf: Shelf, context: Context): Verdict | undefined {
  const { session, source, root, cwd, event } = context;
  const answer = shelf.read("handback") ?? lastMessage;
  const ids = [...role.reports, "blocked"];
  const problems = role.reports.length > 0 ? problemsOf(answer, ids, [root, cwd]) : [];
  // A retry that cannot be counted is not asked for, so a full disk cannot cause an endless loop.
  if (
    problems.length > 0 &&
    shelf.lines(`retries.${source}`).length < MAX_RETRIES &&
    shelf.append(`retries.${source}`, problems.join("; "))
  ) {
    return {
      kind: "block",
      reason: `away-team: your report was not accepted: ${problems.join("; ")}.\nSend the whole report again, corrected, and nothing else.`,
    };
  }
  const report = problems.length > 0 ? undefined : findReport(answer, ids);
  const outcome =
    problems.length > 0 ? "invalid" : report?.id === "blocked" || report?.id === "refused" ? report.id : "report";
  const run = runsOf(session).find((each) => each.shelf.folder === shelf.folder);
  if (run)
    closeRun(
      { ...run, id: event.agentId ?? run.id },
      { outcome, report, ...(problems.length > 0 && { problems }) },
      context,
    );
  return undefined;
}
