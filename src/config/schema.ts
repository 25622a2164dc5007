import { existsSync } from "node:fs";
import * as v from "valibot";
import { UserError } from "../core/errors";
import { HOST_IDS } from "../core/host-ids";
import { statOf } from "../core/read";
import { TIERS } from "../core/roles";
import { readWritten } from "../core/text";
import { choice, count, flag, formatVersion, list, parseYaml, section, text } from "../core/yaml-file";
import { mistakeIn } from "./command-rule";
import { configFile } from "./file";

export const EFFORTS = ["low", "medium", "high"] as const;

export const lowerName = v.pipe(text, v.toLowerCase(), v.maxLength(64, "must be at most 64 characters"));

export const installedName = v.pipe(
  lowerName,
  v.regex(/^away-team(-[a-z0-9]+)*$/, "must be away-team-NAME, in letters, digits and hyphens"),
);

const modelRow = section(v.entriesFromList(HOST_IDS, v.optional(text)));
export const modelsSchema = section(v.entriesFromList(TIERS, list(modelRow)));

const optionalSection = <const T extends v.ObjectEntries>(entries: T) => v.optional(section(entries), {});
const mapOf = <const K extends v.GenericSchema<string, string>, const T extends v.GenericSchema>(key: K, value: T) =>
  v.pipe(
    v.optional(v.unknown(), {}),
    v.transform((given) => given ?? {}),
    v.record(key, value, "must be a mapping"),
  );
const commandRule = v.pipe(
  text,
  v.check(
    (rule) => mistakeIn(rule) === undefined,
    ({ input }) => mistakeIn(input) ?? "",
  ),
);
const toolRule = v.pipe(
  text,
  v.regex(/^[^\s,"'“”()-][^\s,"'“”()]*$/, "must be one tool's name. Write them as a list: [WebFetch, mcp__jira__*]"),
);
const namedRules = optionalSection({ commands: list(commandRule), tools: list(toolRule) });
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
    section({
      input: price,
      output: price,
      cached: v.optional(price),
      "cache-write": v.optional(price),
      "cache-write-hour": v.optional(price),
    }),
  ),
});

export type Config = v.InferOutput<typeof configSchema>;

export const defaultConfig = (): Config => v.parse(configSchema, {});

/** The config in this folder. With `agents`, a name that is not among them is an error. */
export function loadConfig(folder: string, options: { isProject: boolean; agents?: string[] | undefined }): Config {
  const file = configFile(folder);
  if (statOf(file) && !existsSync(file)) throw new UserError(`${file} is a link to a file that is not there.`);
  const { value, problem } = parseYaml(readWritten(file), file, configSchema);
  const { commands, tools } = value.guard.allow;
  if (options.isProject && commands.length + tools.length > 0) {
    throw problem(["guard", "allow"], "a repository's config may only deny; move this to your own config");
  }
  const unknown = Object.keys(value.agents).find((name) => options.agents && !options.agents.includes(name));
  if (unknown) throw problem(["agents", unknown], `is not one of ${options.agents?.join(", ")}`);
  return value;
}
