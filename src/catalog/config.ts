import * as v from "valibot";
import { configFile } from "../core/config-file";
import { readText } from "../core/read";
import { type HostId, TIERS, type Tier } from "../core/roles";
import { choice, count, flag, formatVersion, list, parseYaml, section, text } from "../core/yaml-file";
import type { Catalog } from "./load";
import { type Agent, EFFORTS, installedName, modelRow, modelsSchema } from "./schema";

const optionalSection = <const T extends v.ObjectEntries>(entries: T) => v.optional(section(entries), {});
const mapOf = <const K extends v.GenericSchema<string, string>, const T extends v.GenericSchema>(key: K, value: T) =>
  v.pipe(
    v.optional(v.unknown(), {}),
    v.transform((given) => given ?? {}),
    v.record(key, value, "must be a mapping"),
  );
const namedRules = optionalSection({ commands: list(text), tools: list(text) });
const price = v.pipe(v.number("must be a number: dollars per million tokens"), v.minValue(0, "must not be negative"));

const configSchema = section({
  version: formatVersion,
  models: v.optional(modelsSchema, {}),
  "max-tier": v.optional(choice(TIERS)),
  "require-model": v.optional(flag),
  agents: mapOf(
    installedName,
    section({
      tier: v.optional(choice([...TIERS, "inherit"] as const)),
      model: v.optional(modelRow),
      effort: v.optional(choice(EFFORTS)),
      "require-model": v.optional(flag),
      budget: v.optional(count),
    }),
  ),
  mcp: optionalSection({ add: list(text), exclude: list(text) }),
  guard: optionalSection({ allow: namedRules, deny: namedRules }),
  prices: mapOf(
    text,
    section({ input: price, output: price, cached: v.optional(price), "cache-write": v.optional(price) }),
  ),
});

export type Config = v.InferOutput<typeof configSchema>;

export const defaultConfig = (): Config => v.parse(configSchema, {});

/** The config in this folder. With `agents`, a name that is not among them is an error. */
export function loadConfig(folder: string, options: { isProject: boolean; agents?: string[] | undefined }): Config {
  const file = configFile(folder);
  const { value, problem } = parseYaml(readText(file) ?? "", file, configSchema);
  const { commands, tools } = value.guard.allow;
  if (options.isProject && commands.length + tools.length > 0) {
    throw problem(["guard", "allow"], "a repository's config may only deny; move this to your own config");
  }
  const unknown = Object.keys(value.agents).find((name) => options.agents && !options.agents.includes(name));
  if (unknown) throw problem(["agents", unknown], `is not one of ${options.agents?.join(", ")}`);
  return value;
}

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
