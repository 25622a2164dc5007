import { crewNamed, projectCatalog } from "../../catalog/load";
import type { Machine } from "../../core/machine";
import { shortName } from "../../core/roles";
import { sumOf, unique } from "../../core/values";
import { readBills } from "../../cost";
import { listedCrews } from "../../install/manifest";
import { readTrace, type TraceLine } from "../../journal/trace";
import { type Health, healthOf } from "../../team/health";
import { tokenText } from "../bills";
import { command, JSON_FLAG } from "../command";
import { colors, figure, print, printJson, table, wrapped } from "../terminal";

function tokensByAgent(machine: Machine, trace: TraceLine[]): Map<string, number> {
  const [first] = trace;
  const sessions = new Set(trace.map((line) => line.session));
  // A run is traced when it ends, so its conversation began some time before.
  const bills = first ? readBills(machine, { since: new Date(Date.parse(first.time) - 86_400_000) }) : [];
  const lines = bills.flatMap(({ id, agents }) => (sessions.has(id) ? agents : []));
  const byName = Map.groupBy(lines, ({ agent }) => agent);
  return new Map([...byName].map(([agent, own]) => [agent, sumOf(own, ({ total }) => total)]));
}

function stateText({ state, delivered }: Health): string {
  return state === "green" || state === "yellow" || state === "red"
    ? colors[state](`${state}, ${Math.round((delivered ?? 0) * 100)}% delivered`)
    : state;
}

export const health = command({
  meta: { description: "Show how each agent has done in this repository" },
  operands: "[CREW]",
  args: JSON_FLAG,
  examples: ["away-team crew health", "away-team crew health bug --json"],
  run({ flags, operands: [given], machine, root }) {
    const catalog = projectCatalog(root);
    const trace = readTrace(machine, root);
    const enabled = listedCrews(machine, "crews");
    const names = given
      ? crewNamed(catalog, given).members
      : unique([
          ...enabled.flatMap((name) => catalog.crews.get(name)?.members ?? []),
          ...trace.map((line) => line.agent),
        ]);
    const agents = healthOf(names, trace, tokensByAgent(machine, trace));
    if (flags.json) return printJson({ agents });
    const rows = agents
      .filter(({ runs }) => runs > 0)
      .map((each) => {
        const { agent, runs, outcomes, success, denials, tokens } = each;
        const failed = Math.round(runs * (1 - (success ?? 1)));
        const counts = [runs, outcomes.blocked, outcomes.refused, failed, denials];
        return [shortName(agent), ...counts, figure(tokenText(tokens)), stateText(each)];
      });
    const idle = agents.filter(({ runs }) => runs === 0).map(({ agent }) => shortName(agent));
    print(
      rows.length > 0
        ? table(["Agent", "Runs", "Blocked", "Refused", "Failed", "Denied", "Tokens", "Health"], rows)
        : "No agent has run in this repository yet.",
      ...(idle.length > 0 ? [wrapped(`Idle: ${idle.join(", ")}.`)] : []),
    );
  },
});
