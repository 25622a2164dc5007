import { redact } from "../core/redact";
import { clip, firstFew, oneLine, shortHash } from "../core/values";
import type { AcceptedReport, End, JournalEvent } from "../journal/events";
import { NOT_PROVEN, referenceTo } from "../journal/reports";
import type { State } from "../journal/state";
import type { Circumstances, CrewDecision, RunEffects, Stopping } from "./crew-event";
import { gateOn } from "./gates";
import { AS_BLOCKED, noteOf, OUR_VOICE } from "./notes";
import type { Report } from "./report";

const MAX_RETRIES = 2;
const MAX_LISTED = 10;

/** The reports to which a proof is attached. */
export const PROVABLE = ["diagnosis", "fix", "build"];

/** A run's end, and a warning if the checkout changed though it should not have. */
export function endEvents(
  agent: string,
  end: Omit<End, "type" | "changed">,
  { readsOnly, changed, whyUnknown }: RunEffects,
  claimsNothing = false,
): JournalEvent[] {
  if (!readsOnly && !claimsNothing) return [{ type: "end", ...end, changed: [] }];
  const ended: End = { type: "end", ...end, changed: changed.slice(0, MAX_LISTED).map((each) => redact(each)) };
  if (whyUnknown)
    return [ended, noteOf("warning", `it is not known whether ${agent} changed the repository: ${whyUnknown}`)];
  if (changed.length === 0) return [ended];
  const though = readsOnly ? "it may only read" : "it reports no side effects";
  const files = firstFew(changed, MAX_LISTED);
  return [ended, noteOf("warning", `the repository changed while ${agent} ran, though ${though}: ${files}.`)];
}

function accepted(report: Report, { proof }: Stopping, now: number): AcceptedReport {
  const text = redact(report.text);
  const attached = proof ? { id: proof.id, lines: proof.lines, waits: proof.waits } : null;
  return {
    id: shortHash(now + text),
    kind: report.id,
    title: clip(oneLine(redact(Object.values(report.fields)[0] ?? "")), 80),
    text,
    proof: PROVABLE.includes(report.id) ? attached : undefined,
  };
}

/** `run` deals with a patch itself once the lead has answered. Only the lead knows whether a Diagnosis was to be acted on. */
function howToLand({ kind, proof }: AcceptedReport, gate: string | undefined, { launch }: State): string[] {
  if (!proof?.waits) return [];
  const isDealtWith = launch?.command === "run" && (launch.asks || (kind !== "diagnosis" && !gate));
  if (isDealtWith) return ["Its patch waits, and is dealt with once you have answered. Do not land it."];
  return [
    `Its patch waits. ${kind === "build" ? "Once all the work is done, commit it" : "To commit it"}: away-team land ${proof.id}`,
  ];
}

function newsOf(report: AcceptedReport, gate: string | undefined, state: State): string {
  const { proof, kind } = report;
  const unproven = kind === "diagnosis" ? "It left no proven patch." : NOT_PROVEN;
  return [
    `saved as ${referenceTo(report)}.`,
    ...(proof?.lines ?? []),
    ...(proof === null ? [unproven] : []),
    ...howToLand(report, gate, state),
    ...(gate ? [`Hold the gate, since ${gate}: ask the user before it lands.`] : []),
  ].join("\n");
}

/** What the report says, unless the user has answered for that already, and what the proof found. */
function gateAfter(report: Report, { proof }: Stopping, state: State): string | undefined {
  const isNewQuestion =
    report.id === "diagnosis" || (proof !== undefined && !(report.id === "fix" && state.isAnswered));
  const reasons = [isNewQuestion ? gateOn(report, proof?.files) : undefined, proof?.gate];
  return reasons.filter(Boolean).join(", and ") || undefined;
}

export function decideStop(state: State, stop: Stopping, { now, source }: Circumstances): CrewDecision {
  const { start, report, problems } = stop;
  const { agent } = start;
  const known = state.runs.get(start.run);
  const answer = shortHash(stop.answer);
  if (known?.end?.answer === answer) return { events: [] };
  const run = known?.end ? undefined : known;
  const opening: JournalEvent[] = run ? [] : [{ type: "start", ...start }];
  const reason = redact(problems.join("; "));
  if (problems.length > 0 && (run?.retries[source] ?? 0) < MAX_RETRIES)
    return {
      verdict: {
        kind: "block",
        reason: `${OUR_VOICE}your report was not accepted: ${reason}.\nSend the whole report again, corrected, and nothing else.`,
      },
      events: [
        ...opening,
        { type: "sent-back", run: start.run, source, problems: problems.map((each) => redact(each)) },
      ],
    };

  const calls = stop.calls - (known?.earlierCalls ?? 0) - (known?.end?.calls ?? 0);
  const ended = (end: Pick<End, "outcome" | "report" | "reason">, claimsNothing?: boolean): JournalEvent[] => [
    ...opening,
    ...endEvents(
      agent,
      { run: start.run, answer, calls, ...end, reason: end.reason && clip(oneLine(redact(end.reason)), 300) },
      stop,
      claimsNothing,
    ),
  ];
  if (problems.length > 0)
    return {
      events: [
        ...ended({ outcome: "invalid", reason }),
        noteOf("warning", `${agent} gave no valid report after ${MAX_RETRIES} retries (${reason}).${AS_BLOCKED}`),
      ],
    };
  if (!report) return { events: ended({ outcome: "report" }) };
  if (report.id === "blocked" || report.id === "refused") {
    const claimsNothing =
      report.id === "refused" || /^\W*(none|nothing|no)\b/i.test(report.fields["Side effects"] ?? "");
    return { events: ended({ outcome: report.id, reason: report.fields.Reason }, claimsNothing) };
  }
  const saved = accepted(report, stop, now);
  const gate = gateAfter(report, stop, state);
  return {
    events: [
      ...ended({ outcome: "report", report: saved }),
      ...(gate ? [{ type: "gate", why: gate, report: saved.id } as const] : []),
      noteOf("news", newsOf(saved, gate, state)),
    ],
  };
}
