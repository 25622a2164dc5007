import { crewNamed, projectCatalog } from "../catalog/load";
import type { Crew } from "../catalog/schema";
import { UserError } from "../core/errors";
import type { HostId } from "../core/host-ids";
import { type Machine, PROJECT_FOLDER } from "../core/machine";
import { findProgram } from "../core/process";
import { projectRoot } from "../core/read";
import type { Tier } from "../core/roles";
import { unique } from "../core/values";
import { inspectAgents, installationOf } from "../doctor/agents";
import { HOSTS } from "../hosts";
import type { Host, McpGrant, PreparedAgent, RenderTarget } from "../hosts/host";
import type { Installation } from "../hosts/inspection";
import { type Change, changeTo, destinationOf } from "../install/change";
import { isInUse } from "../install/choices";
import { type Choices, crewsOf, installsAt, listedCrews } from "../install/manifest";
import { discoverServers, grantsOf, parseGrant } from "../install/mcp";
import { changesDisk } from "../install/plan";
import { prepareAgents, type Team } from "../install/render";

export type LedCrew = Crew & { lead: string };

/** A crew that is installed on a host that is here, with its guard shown to work. */
export interface Ready {
  host: Host;
  place: Installation;
  crew: LedCrew;
  team: Team;
  /** The MCP servers that a start here would find, and those that the user named. */
  mcp: McpGrant[];
  destination: RenderTarget;
}

/** The crew of that name. By default it is the first with a lead: of the repository's own, else of those installed. */
export function chooseCrew(machine: Machine, name: string | undefined): LedCrew {
  const catalog = projectCatalog(projectRoot(machine.cwd));
  const installed = listedCrews(machine, "crews");
  const led = installed.flatMap((each) => catalog.crews.get(each) ?? []).filter(({ lead }) => lead);
  const crew = crewNamed(catalog, name ?? (led.find(({ custom }) => custom) ?? led[0])?.name ?? "bug");
  if (!crew.lead)
    throw new UserError(`The ${crew.name} crew has no lead to start. Any main agent can call its members.`);
  return { ...crew, lead: crew.lead };
}

export async function prepareRun(
  machine: Machine,
  crew: LedCrew,
  wanted: HostId | undefined,
  servers: string[] = [],
): Promise<Ready> {
  const candidates = installsAt(machine)
    .filter((install) => crewsOf(install).crews.includes(crew.name))
    .flatMap((install) => install.manifest.choices.targets.map((target) => ({ ...install, target })))
    .filter(({ target }) => (!wanted || target.host === wanted) && isInUse(target, machine));
  if (candidates.length === 0) {
    const [where, target] = wanted ? [` for ${HOSTS[wanted].title}`, ` --target ${wanted}`] : ["", ""];
    const install = `away-team install --crew ${crew.name}${target}`;
    throw new UserError(`The ${crew.name} crew is not installed${where}. Run \`${install}\`.`);
  }
  const chosen = candidates.find(({ target }) => findProgram(target.host, machine));
  if (!chosen) {
    const names = unique(candidates.map(({ target }) => `${HOSTS[target.host].title} (${target.host})`));
    throw new UserError(`${names.join(", ")}: not found on PATH. Install the host, or name another with --target.`);
  }
  const { site, manifest, target } = chosen;
  const host = HOSTS[target.host];
  const change = changeTo(manifest.choices, site, manifest);
  if (!change.team) throw new UserError("Nothing is installed.");
  const team = { ...change.team, crews: [crewNamed(change.team.catalog, crew.name)] };
  const states = await inspectAgents(change, target, team);
  const obstacle = states.flatMap(({ obstacles }) => obstacles).find(({ state }) => state === "off");
  if (obstacle)
    throw new UserError(
      `The guard is off on ${host.title}, so nothing was started: ${obstacle.problem}. ${obstacle.fix}`,
    );
  const place = installationOf(site, target);
  const hindrance = host.headless.obstacle?.(place);
  if (hindrance) throw new UserError(`${hindrance} Nothing was started.`);
  if (site.scope === "project" && isStale(change))
    throw new UserError(
      `The installed agents are older than their sources in ${PROJECT_FOLDER}. Run \`away-team update --scope project\`. Nothing was started.`,
    );
  const mcp = serversHere(place, host, manifest.choices, team, servers);
  return { host, place, crew, team, mcp, destination: destinationOf(site, target) };
}

/** Whether one of the repository's own agents or crews was edited, and not installed again. */
function isStale({ steps, team }: Change): boolean {
  const own = [...(team?.catalog.agents.values() ?? [])].filter(({ custom }) => custom).map(({ name }) => name);
  const isOfOwnAgent = (path: string): boolean => path.split(/[\\/.]/).some((part) => own.includes(part));
  return steps.some((step) => changesDisk(step) && isOfOwnAgent(step.path));
}

/** `asked` are the servers that the user gives this one run. */
function serversHere(
  { machine, home, root }: Installation,
  host: Host,
  choices: Choices,
  { config }: Team,
  asked: string[],
): McpGrant[] {
  if (!choices.discoverMcp && asked.length === 0) return grantsOf([], choices.mcp, []);
  const { names } = discoverServers([
    ...host.userMcpSources(machine, home, [root]),
    ...host.repositoryMcpSources(root),
  ]);
  const usual = choices.discoverMcp
    ? grantsOf(names, [...choices.mcp, ...config.mcp.add], config.mcp.exclude)
    : grantsOf([], choices.mcp, []);
  const known = [...usual.map(({ server }) => server), ...(host.headless.hasFixedTools ? [] : names)];
  const more = asked.map(parseGrant);
  const unknown = more.find(({ server }) => !known.includes(server))?.server;
  if (!unknown) return [...usual, ...more];
  const why = names.includes(unknown)
    ? `On ${host.title} an agent has only the servers that it was installed with.`
    : `${host.title}'s settings name no MCP server ${unknown}${names.length > 0 ? `, only ${names.join(", ")}` : ""}.`;
  throw new UserError(`${why} \`away-team install --mcp ${unknown}\` gives it to the agents. Nothing was started.`);
}

/** One agent as it is installed, on the model of another tier if one is named. */
export function specialistOf({ host, destination, team }: Ready, name: string, tier: Tier | undefined): PreparedAgent {
  const { agents } = team.config;
  const config = tier
    ? { ...team.config, agents: { ...agents, [name]: { ...agents[name], tier, model: undefined } } }
    : team.config;
  const agent = prepareAgents(host, destination, { ...team, config: config as Team["config"] }).find(
    (each) => each.name === name,
  );
  if (!agent) throw new UserError(`The ${team.crews[0]?.name} crew has no ${name}.`);
  return agent;
}
