import { shortName } from "../core/roles";
import { unique } from "../core/values";
import { examineInstalls } from "../doctor";
import type { AgentState } from "../doctor/agents";
import { HOSTS } from "../hosts";
import { installsAt } from "../install/manifest";
import { command, JSON_FLAG } from "./command";
import { TARGET_FLAG } from "./install";
import { notInstalled, SCOPE_FLAG } from "./lifecycle";
import { colors, print, printJson, printProse, table } from "./terminal";

const COLOURS = {
  enforced: "green",
  ok: "green",
  advisory: "yellow",
  warning: "yellow",
  off: "red",
  failed: "red",
} as const;
const coloured = (state: keyof typeof COLOURS): string => colors[COLOURS[state]](state);

function showAgents(scope: string, states: AgentState[]): void {
  const hosts = unique(states.map(({ host }) => host));
  const agents = unique(states.map(({ agent }) => agent));
  const cell = (agent: string, host: string): string =>
    unique(
      states.filter((each) => each.agent === agent && each.host === host).map(({ state }) => coloured(state)),
    ).join("/");
  print(
    table(
      [`Agent (${scope})`, ...hosts],
      agents.map((agent) => [shortName(agent), ...hosts.map((host) => cell(agent, host))]),
    ),
  );
  for (const [host, own] of Map.groupBy(states, (state) => state.host)) {
    const found = own.flatMap(({ agent, obstacles }) =>
      obstacles.map(({ problem, fix }) => ({ agent, text: `${problem}. ${colors.bold(fix)}` })),
    );
    for (const [text, hit] of Map.groupBy(found, (each) => each.text)) {
      const whom = hit.length < own.length ? `, ${hit.map(({ agent }) => shortName(agent)).join(", ")}` : "";
      printProse(`${HOSTS[host].title}${whom}: ${text}`, "  ");
    }
  }
  print("");
}

export const doctor = command({
  meta: { description: "Run each installed hook, and say whether the guard is live" },
  args: { ...TARGET_FLAG, ...SCOPE_FLAG, ...JSON_FLAG },
  examples: ["away-team doctor", "away-team doctor --target codex --json"],
  async run({ flags, machine }) {
    const installs = installsAt(machine, flags.scope);
    if (installs.length === 0) throw notInstalled(flags.scope);
    const { ok, agents, checks } = await examineInstalls(installs, flags.target, machine);
    if (flags.json) printJson({ ok, agents, checks });
    else {
      for (const [scope, states] of Map.groupBy(agents, (state) => state.scope)) showAgents(scope, states);
      print(
        table(
          ["Check", "State", ""],
          checks.map(({ name, state, detail, fix }) => [name, coloured(state), fix ? `${detail}. ${fix}` : detail]),
        ),
        "",
      );
      print(
        ok
          ? colors.green(agents.length > 0 ? "The guard is live." : "No crew is enabled.")
          : colors.red("Something above needs mending."),
      );
    }
    return ok ? 0 : 1;
  },
});
