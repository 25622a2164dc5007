import type { Role, Roster } from "../core/roles";
import { builtInCatalog, type Catalog } from "./load";
import type { Agent } from "./schema";

const DEFAULT_BUDGET = 40;

export function roleOf(agent: Agent, catalog: Catalog): Role {
  const crews = [...catalog.crews.values()];
  const isLead = agent.tools.includes("delegate");
  const makesPatches = agent.access === "edit" && agent.reports.some((kind) => kind === "build" || kind === "fix");
  const pool = crews.find((crew) => crew.parallel && crew.members.includes(agent.name));
  return {
    name: agent.name,
    access: agent.access,
    writes: agent.writes.length > 0 ? agent.writes : undefined,
    budget: isLead ? undefined : (agent.budget ?? DEFAULT_BUDGET),
    reports: agent.reports,
    input: agent.input,
    members: isLead ? (crews.find((crew) => crew.lead === agent.name)?.members ?? []) : undefined,
    pool: pool?.parallel ? { name: pool.name, size: pool.parallel } : undefined,
    redacted: agent.redacted,
    scratch: agent.scratch ?? (makesPatches || undefined),
  };
}

/** The build saves this for the hook, so that no call pays for parsing the assets. */
export function builtInRoster(): Roster {
  const catalog = builtInCatalog();
  const roles = Object.fromEntries([...catalog.agents.values()].map((agent) => [agent.name, roleOf(agent, catalog)]));
  return { roles, reports: catalog.reports };
}
