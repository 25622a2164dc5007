import { UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { unique } from "../core/values";
import { HOSTS, namedHosts } from "../hosts";
import { changeTo } from "../install/change";
import type { Installed } from "../install/manifest";
import { type AgentState, inspectAgents } from "./agents";
import { type Check, checkHost, checkMachine } from "./machine";

export interface Examination {
  ok: boolean;
  agents: AgentState[];
  checks: Check[];
}

/** With no `hosts`, every host that is installed for. */
export async function examineInstalls(installs: Installed[], hosts: string[], machine: Machine): Promise<Examination> {
  const inspections = installs.flatMap(({ site, manifest }) => {
    const change = changeTo(manifest.choices, site, manifest);
    const targets = manifest.choices.targets.filter(
      ({ host }) => hosts.length === 0 || namedHosts(hosts).includes(host),
    );
    return targets.flatMap((target) =>
      change.team ? { host: target.host, states: inspectAgents(change, target, change.team) } : [],
    );
  });
  if (inspections.length === 0) throw new UserError(`Nothing is installed for ${hosts.join(", ")}.`);
  const agents = (await Promise.all(inspections.map(({ states }) => states))).flat();
  const checks: Check[] = [
    ...(await Promise.all(unique(inspections.map(({ host }) => host)).map((id) => checkHost(HOSTS[id], machine)))),
    ...(await checkMachine(
      machine,
      installs.some(({ site }) => site.scope === "global"),
    )),
  ];
  const ok = agents.every(({ state }) => state === "enforced") && checks.every(({ state }) => state !== "failed");
  return { ok, agents, checks };
}
