import { join } from "node:path";
import { agentsOf, type Catalog } from "../catalog/load";
import { modelOf } from "../catalog/models";
import { promptOf } from "../catalog/prompt";
import { roleOf } from "../catalog/roster";
import type { Agent, Crew, Skill } from "../catalog/schema";
import type { Config } from "../config/schema";
import { embedded } from "../core/embedded";
import { jsonText } from "../core/json-file";
import type { Output, OwnFile } from "../core/output";
import { quotePowerShell, quoteShell } from "../core/quote";
import { readText } from "../core/read";
import type { Role } from "../core/roles";
import { unique } from "../core/values";
import type { Host, McpGrant, PreparedAgent, RenderTarget } from "../hosts/host";
import { qualify } from "../hosts/rendering";

export interface Team {
  catalog: Catalog;
  config: Config;
  crews: Crew[];
  mcp: McpGrant[];
  defaultAgent?: boolean;
  /** The folder of scratches, where edits in it and our reading commands need no approval. */
  preApproved?: string | undefined;
}

function configuredRole(agent: Agent, { catalog, config }: Team): Role {
  const role = roleOf(agent, catalog);
  return { ...role, budget: role.budget && (config.agents[agent.name]?.budget ?? role.budget) };
}

const skillsNamed = (names: string[], catalog: Catalog): Skill[] =>
  unique(names).flatMap((name) => catalog.skills.get(name) ?? []);

export function prepareAgents(host: Host, destination: RenderTarget, team: Team): PreparedAgent[] {
  const { catalog, config } = team;
  const commandOf = (path: string, platform: string): string =>
    platform === "win32" ? `& ${quotePowerShell(path)}` : quoteShell(path);
  const executable =
    destination.scope === "global" ? commandOf(destination.executable, destination.platform) : undefined;
  // Codex's plugins carry no agents, so its lead calls those of a global install, by their bare names.
  const setting = {
    catalog,
    executable,
    qualify: (name: string) => (host.marketplace?.hasAgents ? qualify(name, destination) : name),
  };
  return agentsOf(catalog, team.crews).map((agent) => ({
    ...agent,
    ...modelOf(agent, host.id, catalog, config, destination.scope === "global" ? destination.modelPrefix : ""),
    prompt: promptOf(agent, setting),
    role: configuredRole(agent, team),
    skills: skillsNamed(agent.skills, catalog),
  }));
}

/** Everything that one host needs for these crews. */
export function renderHost(host: Host, destination: RenderTarget, team: Team): Output[] {
  const agents = prepareAgents(host, destination, team);
  const names = [
    ...agents.flatMap((agent) => agent.skills.map((skill) => skill.name)),
    ...team.crews.flatMap((crew) => crew.skills),
  ];
  const defaultAgent = team.defaultAgent ? team.crews.find((crew) => crew.lead)?.lead : undefined;
  return host.render({
    destination,
    folder: destination.scope === "project" ? join(destination.folder, host.projectFolder) : destination.folder,
    agents,
    leads: agents.filter(({ role }) => role.members),
    skills: skillsNamed(names, team.catalog),
    mcp: team.mcp,
    defaultAgent,
    preApproved: team.preApproved,
    basePrompt: team.catalog.partials.get("base") ?? "",
  });
}

/** The launchers, and the guard that they fall back on. */
export const launcherFiles = (folder: string): OwnFile[] => [
  ...["guard.sh", "guard.ps1", "guard.mjs"].map((name) => ({
    path: join(folder, name),
    content: readText(embedded("hooks", name)) ?? "",
  })),
  // A shell script with CRLF does not run, whatever a teammate's git is set to.
  { path: join(folder, ".gitattributes"), content: "* text eol=lf\nguard.mjs linguist-generated -diff\n" },
];

/** The roles of a project's agents, for the hook, which reads no agent sources. */
export const rosterText = (team: Team): string =>
  jsonText({
    version: 1,
    roles: Object.fromEntries(
      agentsOf(team.catalog, team.crews).map((agent) => [agent.name, configuredRole(agent, team)]),
    ),
  });
