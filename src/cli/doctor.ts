import { UserError } from "../core/errors";
import { unique } from "../core/values";
import { type AgentState, inspectAgents } from "../doctor/agents";
import { type Check, checkHost, checkMachine } from "../doctor/machine";
import { HOSTS } from "../hosts";
import { changeTo } from "../install/change";
import { installsAt } from "../install/manifest";
import { shortName } from "./bills";
import { command, JSON_FLAG } from "./command";
import { namedHosts, TARGET_FLAG } from "./install";
import { notInstalled, SCOPE_FLAG } from "./lifecycle";
import { colors, print, printJson, table, wrapped } from "./terminal";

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
  const [hosts, agents] = [unique(states.map(({ host }) => host)), unique(states.map(({ agent }) => agent))];
  const cell = (agent: string, host: string): string =>
    unique(
      states.filter((each) => each.agent === agent && each.host === host).map(({ state }) => coloured(state)),
    ).join("/");
  print(
    table([
      [`Agent (${scope})`, ...hosts],
      ...agents.map((agent) => [shortName(agent), ...hosts.map((host) => cell(agent, host))]),
    ]),
  );
  for (const [host, own] of Map.groupBy(states, (state) => state.host)) {
    const found = own.flatMap(({ agent, obstacles }) =>
      obstacles.map(({ problem, fix }) => ({ agent, text: `${problem}. ${colors.bold(fix)}` })),
    );
    for (const [text, hit] of Map.groupBy(found, (each) => each.text)) {
      const whom = hit.length < own.length ? `, ${hit.map(({ agent }) => shortName(agent)).join(", ")}` : "";
      print(wrapped(`${HOSTS[host].title}${whom}: ${text}`, "  "));
    }
  }
  print("");
}

export const doctor = command({
  summary: "Run each installed hook, and say whether the guard is live",
  flags: { ...TARGET_FLAG, ...SCOPE_FLAG, ...JSON_FLAG },
  examples: ["away-team doctor", "away-team doctor --target codex --json"],
  async run({ flags, machine }) {
    const installs = installsAt(machine, flags.scope);
    if (installs.length === 0) throw notInstalled(flags.scope);
    const inspections = installs.flatMap(({ site, manifest }) => {
      const change = changeTo(manifest.choices, site, manifest);
      const targets = manifest.choices.targets.filter(
        ({ host }) => flags.target.length === 0 || namedHosts(flags.target).includes(host),
      );
      return targets.flatMap((target) =>
        change.team ? { host: target.host, states: inspectAgents(change, target, change.team) } : [],
      );
    });
    if (inspections.length === 0) throw new UserError(`Nothing is installed for ${flags.target.join(", ")}.`);
    const agents = (await Promise.all(inspections.map(({ states }) => states))).flat();
    const checks: Check[] = [
      ...(await Promise.all(unique(inspections.map(({ host }) => host)).map((id) => checkHost(HOSTS[id], machine)))),
      ...(await checkMachine(
        machine,
        installs.some(({ site }) => site.scope === "global"),
      )),
    ];
    const ok = agents.every(({ state }) => state === "enforced") && checks.every(({ state }) => state !== "failed");
    if (flags.json) printJson({ ok, agents, checks });
    else {
      for (const [scope, states] of Map.groupBy(agents, (state) => state.scope)) showAgents(scope, states);
      print(
        table([
          ["Check", "State", ""],
          ...checks.map(({ name, state, detail, fix }) => [name, coloured(state), fix ? `${detail}. ${fix}` : detail]),
        ]),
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
