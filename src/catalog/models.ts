import type { Config } from "../config/schema";
import type { Tier } from "../core/roles";
import { TIERS } from "../core/roles";
import type { HostId } from "../hosts/registry";
import type { Catalog } from "./load";
import type { Agent } from "./schema";

export interface ModelChoice {
  tier: Tier | "inherit";
  /** Undefined when the agent runs on its caller's model. */
  model: string | undefined;
  effort: Agent["effort"];
  required: boolean;
}

export function modelOf(agent: Agent, host: HostId, catalog: Catalog, config: Config): ModelChoice {
  const own = config.agents[agent.name];
  const wanted = own?.tier ?? agent.tier;
  const cap = config["max-tier"] ?? "strong";
  const tier = wanted !== "inherit" && TIERS.indexOf(wanted) > TIERS.indexOf(cap) ? cap : wanted;
  const rows = tier === "inherit" ? [] : [...config.models[tier], ...catalog.models[tier]];
  const model = own?.model?.[host] ?? rows.find((row) => row[host])?.[host];
  const required = own?.["require-model"] ?? (config["require-model"] !== false && agent["require-model"]);
  return { tier, model, effort: own?.effort ?? agent.effort, required: required && model !== undefined };
}
