import { UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { realPath } from "../core/read";
import { unique } from "../core/values";
import { HOSTS, namedHosts } from "../hosts";
import type { Host } from "../hosts/host";
import { changeTo } from "../install/change";
import { isInUse } from "../install/choices";
import type { Installed } from "../install/manifest";
import { type AgentState, inspectAgents } from "./agents";
import { checkHost, checkMachine, type DoctorCheck } from "./machine";

export interface Examination {
  ok: boolean;
  agents: AgentState[];
  checks: DoctorCheck[];
}

/** The crew may be installed in one profile of a host, while another is in use. */
function checkProfile({ id, home }: Host, installs: Installed[], machine: Machine): DoctorCheck[] {
  const targets = installs.flatMap(({ manifest }) => manifest.choices.targets);
  if (targets.some((target) => target.host === id && isInUse(target, machine))) return [];
  const detail = `${home(machine)} is in use here, and has no crew`;
  return [{ name: `${id} profile`, state: "failed", detail, fix: `Run \`away-team install --target ${id}\` here.` }];
}

/** With no `hosts`, every host that is installed for. */
export async function examineInstalls(installs: Installed[], hosts: string[], machine: Machine): Promise<Examination> {
  const inspections = installs.flatMap(({ site, manifest }) => {
    const change = changeTo(manifest.choices, site, manifest);
    const targets = manifest.choices.targets.filter(
      ({ host }) => hosts.length === 0 || namedHosts(hosts).includes(host),
    );
    return targets.flatMap((target) =>
      change.team
        ? { host: target.host, states: inspectAgents(change, target, change.team, realPath(machine.cwd)) }
        : [],
    );
  });
  if (inspections.length === 0) throw new UserError(`Nothing is installed for ${hosts.join(", ")}.`);
  const agents = (await Promise.all(inspections.map(({ states }) => states))).flat();
  const inspected = unique(inspections.map(({ host }) => HOSTS[host]));
  const hasGlobalInstall = installs.some(({ site }) => site.scope === "global");
  const checks: DoctorCheck[] = [
    ...(await Promise.all(inspected.map((host) => checkHost(host, machine)))),
    ...inspected.flatMap((host) => checkProfile(host, installs, machine)),
    ...(await checkMachine(machine, hasGlobalInstall)),
  ];
  const ok = agents.every(({ state }) => state === "enforced") && checks.every(({ state }) => state !== "failed");
  return { ok, agents, checks };
}
