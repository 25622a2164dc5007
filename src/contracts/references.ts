import { BUILT_IN } from "../config/roles";
import type { Denial } from "../core/event";
import type { AcceptedReport } from "../journal/events";
import { referenceTo } from "../journal/reports";
import type { State } from "../journal/state";

const REFERENCE = new RegExp(
  `(?<![\\w@/.-])@(${Object.keys(BUILT_IN.reports).join("|")})(?::([0-9a-f]{8}))?(?![\\w/-]|[.:]\\w)`,
  "gi",
);

export const hasReference = (handOff: string): boolean => handOff.search(REFERENCE) >= 0;

export const choicesAmong = (reports: AcceptedReport[]): string =>
  reports
    .slice(0, 5)
    .map((report) => `${referenceTo(report)} (${report.title})`)
    .join("; ");

/** This conversation's reports of these kinds, the newest first. */
export const reportsOf = ({ runs }: State, kinds: string[]): AcceptedReport[] =>
  [...runs.values()]
    .sort((a, b) => b.to - a.to)
    .flatMap(({ end }) => (end?.report && kinds.includes(end.report.kind) ? end.report : []));

/** What a reference with no id means: the latest report, unless the run that ended last gave none, or had company. */
export function latestOf(state: State, kinds: string[]): AcceptedReport | undefined {
  const [last, ...others] = [...state.runs.values()]
    .filter(
      ({ reports, end }) =>
        reports.some((kind) => kinds.includes(kind)) && (!end?.report || kinds.includes(end.report.kind)),
    )
    .sort((a, b) => b.to - a.to);
  return last && !others.some(({ to }) => to > last.from) ? last.end?.report : undefined;
}

/** The reports that a hand-off refers to. */
export function referredTo(handOff: string, state: State, saved: AcceptedReport[]): AcceptedReport[] | Denial {
  const found = new Map<string, AcceptedReport>();
  for (const [reference, name = "", id] of handOff.matchAll(REFERENCE)) {
    const kind = name.toLowerCase();
    const own = reportsOf(state, [kind]);
    const known = [...own, ...saved.filter((each) => each.kind === kind)];
    const report = id ? known.find((each) => each.id === id.toLowerCase()) : latestOf(state, [kind]);
    if (report) found.set(report.id, report);
    else if (!id && own.length > 0)
      return {
        what: `${reference} is in the hand-off`,
        why: "it could mean more than one run's answer",
        instead: `Name one: ${choicesAmong(own)}.`,
      };
    // A bare word such as `@review` may be a person's handle in an issue's text, unless it stands alone on its line.
    else if (id || handOff.split("\n").some((line) => line.trim() === reference))
      return {
        what: `${reference} is in the hand-off`,
        why: "no such report is saved here",
        instead: known.length > 0 ? `Saved: ${choicesAmong(known.slice(own.length))}.` : "Get that report first.",
      };
  }
  return [...found.values()];
}
