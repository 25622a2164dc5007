import type { Config } from "../config/schema";
import type { HostId } from "../core/host-ids";
import { TIERS, type Tier } from "../core/roles";
import type { Catalog } from "./load";
import type { Agent } from "./schema";

export interface ModelChoice {
  tier: Tier | "inherit";
  /** Undefined when the agent runs on its caller's model. */
  model: string | undefined;
  effort: Agent["effort"];
  required: boolean;
  /** For a plan that lacks `model`, on a host that takes a second choice. */
  fallback: string | undefined;
}

/** False for a host whose models depend on the user's provider, until their config names one. */
export const namesAnyModel = (host: HostId, catalog: Catalog, config: Config): boolean =>
  [catalog.models, config.models].some((models) => TIERS.some((tier) => models[tier].some((row) => row[host])));

/** `prefix` goes before a built-in name. The user's own names, and their demand for a model, are taken as they are. */
export function modelOf(agent: Agent, host: HostId, catalog: Catalog, config: Config, prefix = ""): ModelChoice {
  const own = config.agents[agent.name];
  const wanted = own?.tier ?? agent.tier;
  const cap = config["max-tier"] ?? "strong";
  const tier = wanted !== "inherit" && TIERS.indexOf(wanted) > TIERS.indexOf(cap) ? cap : wanted;
  const named = (models: Catalog["models"], at: Tier | "inherit"): string | undefined =>
    at === "inherit" ? undefined : models[at].find((row) => row[host])?.[host];
  const chosen = own?.model?.[host] ?? named(config.models, tier);
  const builtIn = named(catalog.models, tier);
  const model = chosen ?? (builtIn && prefix + builtIn);
  const mayFallBack = tier === "strong" && !chosen && !(own?.["require-model"] ?? config["require-model"]);
  const fallback = mayFallBack ? (named(config.models, "balanced") ?? named(catalog.models, "balanced")) : undefined;
  const required = own?.["require-model"] ?? (config["require-model"] !== false && agent["require-model"]);
  return { tier, model, fallback, effort: own?.effort ?? agent.effort, required: required && model !== undefined };
}
