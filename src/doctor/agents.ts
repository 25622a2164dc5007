import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { agentsOf } from "../catalog/load";
import { roleOf } from "../catalog/roster";
import { Interrupted, messageOf } from "../core/errors";
import type { HostId } from "../core/host-ids";
import { type Machine, PROJECT_FOLDER, tempFolder } from "../core/machine";
import { isSamePlace, readText, realPath } from "../core/read";
import { HOSTS } from "../hosts";
import { guardOff, guardPartial, type Installation, type Obstacle, type Opener } from "../hosts/inspection";
import { policyObstacles } from "../hosts/policy";
import { type Change, destinationOf } from "../install/change";
import { isInUse } from "../install/choices";
import { installsAt, type Target } from "../install/manifest";
import { planOf } from "../install/plan";
import { renderHost, type Team } from "../install/render";
import type { Site } from "../install/site";
import { definitionsIn, openerOf } from "./files";
import { type HookTrial, tryHook } from "./hooks";
import { checkState } from "./machine";

export interface AgentState {
  host: HostId;
  scope: Site["scope"];
  agent: string;
  state: "enforced" | Obstacle["state"];
  obstacles: Obstacle[];
}

export function installationOf({ machine, scope, root }: Site, target: Target, start = root): Installation {
  const host = HOSTS[target.host];
  // The host's own spelling counts, since Codex files approvals under it.
  const home = target.home && !isInUse(target, machine) ? target.home : host.home(machine);
  return { machine, scope, root, start, home, folder: scope === "global" ? home : join(root, host.projectFolder) };
}

/** A repository's launcher is run only if it is the one that we write: a clone may hold anything. */
function launcherObstacles({ site, steps }: Change): Obstacle[] {
  const folder = join(site.root, PROJECT_FOLDER, "hooks", "guard.");
  const differing = steps.filter((step) => step.path.startsWith(folder) && step.action !== "keep");
  const step = differing.find(({ action }) => action !== "update") ?? differing[0];
  if (!step) return [];
  const obstacle = step.action === "update" ? guardPartial : guardOff;
  const problem = `${step.path} is not what this version writes, so it was not tried`;
  return [obstacle(problem, "Run `away-team update --scope project --force`.")];
}

function stateObstacles(machine: Machine): Obstacle[] {
  const { state, detail } = checkState(machine);
  if (state === "ok") return [];
  return [guardOff(`the hook cannot keep its records (${detail})`, "Mend that folder, or set XDG_STATE_HOME.")];
}

async function hookObstacles(trial: HookTrial, pristine: Opener): Promise<Obstacle[]> {
  const { inspection, agent, place } = trial;
  const written = inspection.hooks(agent, place, openerOf(readText));
  const wanted = inspection.hooks(agent, place, pristine);
  const hooks = written.filter((argv) => place.scope === "global" || wanted.some((each) => Bun.deepEquals(each, argv)));
  const fix = "Run `away-team update --force`.";
  if (hooks.length === 0) return [guardOff("its hook is missing or was changed", fix)];
  const failures = (await Promise.all(hooks.map((argv) => tryHook(argv, trial)))).filter(
    (found) => found !== undefined,
  );
  if (failures.length > 0) return failures.slice(0, 1);
  return hooks.length < wanted.length ? [guardPartial("one of its two hooks is missing", fix)] : [];
}

function asObstacles(error: unknown): Obstacle[] {
  if (error instanceof Interrupted) throw error;
  return [guardOff(messageOf(error), "Mend that file.")];
}

/** Whether the guard holds each agent of these crews on one host, started at the root or in the folder `start`. */
export async function inspectAgents(change: Change, target: Target, team: Team, start?: string): Promise<AgentState[]> {
  const { site } = change;
  const host = HOSTS[target.host];
  const place = installationOf(site, target, start);
  const { inspection } = host;
  const outputs = renderHost(host, destinationOf(site, target), team);
  const { steps } = planOf(outputs, () => undefined, { files: {}, shared: {} }, false);
  const pristine = openerOf((path) => steps.find((step) => isSamePlace(step.path, path))?.after);
  const installed = installsAt(site.machine).flatMap(({ manifest }) => Object.keys(manifest.files));
  const ours = new Set(installed.map(realPath));
  const definitions = definitionsIn(inspection.agentFolders(place), inspection.agentGlob);
  const launcher = launcherObstacles(change);
  const shared = change.steps.find(
    (step) => step.path.startsWith(place.folder) && step.path.endsWith(".json") && step.action !== "keep",
  );
  const scratch = mkdtempSync(join(tempFolder(site.machine), "away-team-doctor-"));

  const commonObstacles = async (): Promise<Obstacle[]> => [
    ...(host.policy ? await policyObstacles(host.policy, place) : []),
    ...(inspection.obstacles?.(place) ?? []),
    ...stateObstacles(site.machine),
  ];
  let common: Promise<Obstacle[]> | undefined;

  async function obstaclesOf(trial: HookTrial): Promise<Obstacle[]> {
    const file = inspection.agentFile(trial.agent, place);
    if (!existsSync(file)) return [guardOff(`${file} is missing`, "Run `away-team update`.")];
    // A file that we wrote for another host, in a folder that a link shares, is a stranger too.
    const isStranger = (each: string): boolean => !ours.has(realPath(each)) || basename(each) !== basename(file);
    const shadow = definitions.get(trial.agent.name)?.find(isStranger);
    if (shadow)
      return [
        guardOff(
          `${shadow} is not away-team's file for ${host.title}, and takes this agent's place`,
          "Rename or remove that file.",
        ),
      ];
    common ??= commonObstacles();
    const found = [
      ...(await common),
      ...(inspection.obstaclesTo?.(trial.agent, place) ?? []),
      ...(launcher.length > 0 ? launcher : await hookObstacles(trial, pristine)),
    ];
    if (found.length > 0 || !shared) return found;
    return [
      guardPartial(`${shared.path} lacks some of the hooks that check reports`, "Run `away-team update --force`."),
    ];
  }

  const states: AgentState[] = [];
  try {
    for (const agent of agentsOf(team.catalog, team.crews)) {
      const role = roleOf(agent, team.catalog);
      const lead = team.crews.find((crew) => crew.lead && [crew.lead, ...crew.members].includes(agent.name))?.lead;
      const subject = { name: agent.name, isLead: role.members !== undefined, lead };
      const obstacles = await obstaclesOf({ inspection, place, agent: subject, role, scratch }).catch(asObstacles);
      const state = obstacles.some((each) => each.state === "off") ? "off" : (obstacles[0]?.state ?? "enforced");
      states.push({ host: host.id, scope: site.scope, agent: agent.name, state, obstacles });
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
  return states;
}
