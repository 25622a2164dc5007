import type { Denial } from "../core/event";
import { firstFew, unique } from "../core/values";
import type { Gate, State } from "../journal/state";
import type { Report } from "./report";

const SENSITIVE =
  /(?:^|[/_.-])(o?auth[nz]?|authentication|authori[sz]ation|login|passwords?|jwt|sso|crypto|cryptography|encrypt\w*|ciphers?|billing|payments?|invoices?|migrations?|migrate)(?=$|[/_.-])/;

/** Why the user must answer before this Diagnosis is acted on. `files` are those of its patch. */
export function gateOn(report: Report | undefined, files: string[] = []): string | undefined {
  const { Evidence, Fix, "Root cause": cause, Confidence = "high" } = report?.fields ?? {};
  const named = ([Evidence, Fix, cause].join(" ").match(/[\w@+./-]+/g) ?? [])
    .map((path) => path.replace(/\.$/, ""))
    .filter((path) => /\/|\w\.[a-z]\w*$/.test(path));
  const sensitive = unique([...files, ...named]).filter((path) =>
    SENSITIVE.test(path.replace(/([a-z])([A-Z])/g, "$1-$2").toLowerCase()),
  );
  if (sensitive.length > 0)
    return `the Diagnosis touches auth, crypto, billing or migrations (${firstFew(sensitive, 10)})`;
  return /^\W*high/i.test(Confidence)
    ? undefined
    : `the Diagnosis has Confidence ${/\w+/.exec(Confidence)?.[0].toLowerCase() ?? "unknown"}`;
}

/** The gate that holds a step. A step that rests only on other Diagnoses is about another bug, and passes. */
export const gateHolding = ({ gates }: State, diagnoses: string[]): Gate | undefined =>
  gates.find(({ report }) => diagnoses.length === 0 || diagnoses.includes(report ?? ""));

export const heldAt = (why: string): Denial => ({
  what: why,
  why: "the user has not answered yet",
  instead: "Show them the Diagnosis, and end your turn with the question, on a line that starts with `Gate:`.",
});

/** Why the lead may not land this proof's patch; with no id, the one that waits. */
export function objectionToLanding(state: State, proof: string | undefined): Denial | undefined {
  const diagnoses = [...state.runs.values()]
    .sort((a, b) => a.to - b.to)
    .flatMap(({ end }) => (end?.report?.kind === "diagnosis" ? end.report : []));
  const own = proof ? diagnoses.filter((report) => report.proof?.id === proof) : [];
  const gate = gateHolding(
    state,
    own.map(({ id }) => id),
  );
  if (gate) return heldAt(gate.why);
  const isVouched = proof ? own.length > 0 : diagnoses.at(-1)?.proof?.waits;
  if (isVouched || (state.runs.size === 0 && proof) || (state.isAnswered && proof)) return undefined;
  return {
    what: proof
      ? `the proof ${proof} belongs to no Diagnosis of this conversation`
      : "this conversation has no proven patch",
    why: "only a proven patch lands",
    instead: "Hand the Diagnosis to the basher, or ask the user to run `away-team land`.",
  };
}
