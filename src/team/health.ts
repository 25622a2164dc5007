import { sumOf } from "../core/values";
import { type AgentOutcome, OUTCOMES } from "../journal/events";
import type { TraceLine } from "../journal/trace";

export const LEAST_RUNS = 5;

export interface Health {
  agent: string;
  state: "green" | "yellow" | "red" | "too little data" | "idle";
  runs: number;
  /** The share of runs that did not fail; null with no runs. */
  success: number | null;
  /** The share of runs that ended in the report that was asked for. The state goes by this. */
  delivered: number | null;
  outcomes: Record<AgentOutcome, number>;
  denials: number;
  retries: number;
  tokens: number;
}

/** A Blocked or a Refused is an answer, and is sound unless the agent changed files that it should not have. */
const isFailure = ({ outcome, changed = [] }: TraceLine): boolean =>
  outcome === "cut-off" || outcome === "invalid" || changed.length > 0;

function stateOf(runs: number, successes: number): Health["state"] {
  if (runs < LEAST_RUNS) return runs === 0 ? "idle" : "too little data";
  if (successes * 10 > runs * 7) return "green";
  return successes * 10 >= runs * 3 ? "yellow" : "red";
}

export function healthOf(agents: string[], trace: TraceLine[], tokens: Map<string, number>): Health[] {
  const runsOf = Map.groupBy(trace, (line) => line.agent);
  return agents.map((agent) => {
    const lines = runsOf.get(agent) ?? [];
    const sum = (of: (line: TraceLine) => number | boolean): number => sumOf(lines, (line) => Number(of(line)) || 0);
    const successes = lines.length - sum(isFailure);
    const deliveries = sum((line) => line.outcome === "report" && !isFailure(line));
    return {
      agent,
      state: stateOf(lines.length, deliveries),
      delivered: lines.length > 0 ? deliveries / lines.length : null,
      runs: lines.length,
      success: lines.length > 0 ? successes / lines.length : null,
      outcomes: Object.fromEntries(
        OUTCOMES.map((outcome) => [outcome, sum((line) => line.outcome === outcome)]),
      ) as Health["outcomes"],
      denials: sum((line) => line.denials),
      retries: sum((line) => line.retries),
      tokens: tokens.get(agent) ?? 0,
    };
  });
}

const commonest = (items: string[], count: number): { text: string; count: number }[] =>
  [...Map.groupBy(items, (item) => item)]
    .map(([text, all]) => ({ text, count: all.length }))
    .sort((a, b) => b.count - a.count)
    .slice(0, count);

/** What went wrong in one agent's runs, the most frequent first. */
export function evidenceOf(
  lines: TraceLine[],
): Record<"failures" | "denials" | "stops", { text: string; count: number }[]> {
  const describe = ({ outcome, reason, changed = [] }: TraceLine): string =>
    `${outcome}${reason ? `: ${reason}` : ""}${changed.length > 0 ? ` (changed ${changed.join(", ")})` : ""}`;
  return {
    failures: commonest(lines.filter(isFailure).map(describe), 8),
    denials: commonest(
      lines.flatMap((line) => line.denied ?? []),
      8,
    ),
    stops: commonest(lines.filter((line) => line.outcome !== "report" && !isFailure(line)).map(describe), 5),
  };
}
