import * as v from "valibot";
import { EFFORTS, installedName, lowerName, type modelsSchema } from "../config/schema";
import { ACCESS_LEVELS, TIERS } from "../core/roles";
import { choice, count, flag, formatVersion, list, section, text } from "../core/yaml-file";

export const TOOLS = ["read", "search", "execute", "edit", "delegate", "ask", "web"] as const;
export type ToolAlias = (typeof TOOLS)[number];

export const crewName = v.pipe(
  lowerName,
  v.regex(/^[a-z][a-z0-9]*(-[a-z0-9]+)*$/, "must be letters, digits and hyphens, starting with a letter"),
);

const glob = v.pipe(
  text,
  v.transform((pattern) => pattern.replace(/^\.\//, "").replace(/\/$/, "/**")),
  v.check((pattern) => !/^([/~!]|[a-z]:)|(^|\/)\.\.(\/|$)/i.test(pattern), "must be a glob inside the repository"),
);

export const agentSchema = section({
  version: formatVersion,
  name: installedName,
  description: text,
  tier: choice([...TIERS, "inherit"] as const),
  effort: v.optional(choice(EFFORTS)),
  "require-model": v.optional(flag, false),
  access: choice(ACCESS_LEVELS),
  writes: list(glob),
  redacted: v.optional(flag),
  scratch: v.optional(flag),
  tools: v.pipe(list(choice(TOOLS)), v.minLength(1, `must name at least one of ${TOOLS.join(", ")}`)),
  instructions: v.optional(flag, false),
  budget: v.optional(count),
  input: list(lowerName),
  reports: list(lowerName),
  skills: list(installedName),
});

export const crewSchema = section({
  version: formatVersion,
  name: crewName,
  description: text,
  "made-with": v.optional(text),
  lead: v.optional(installedName),
  members: v.pipe(list(installedName), v.minLength(1, "must name at least one agent")),
  parallel: v.optional(count),
  skills: list(installedName),
  routes: list(
    section({
      when: text,
      agents: list(installedName),
      note: v.optional(text),
      labels: list(v.pipe(text, v.toLowerCase())),
    }),
  ),
});

export const skillSchema = section({ name: installedName, description: text });

export const reportsSchema = v.record(
  v.string(),
  section({
    heading: text,
    fields: v.record(v.string(), text),
    cites: list(text),
    optional: list(text),
    "unless-proven": list(text),
    "must-cite": v.optional(flag, false),
    choices: v.optional(v.record(v.string(), list(text)), {}),
  }),
);

export type Agent = v.InferOutput<typeof agentSchema> & { body: string; file: string; custom: boolean };
export type Crew = v.InferOutput<typeof crewSchema> & { file: string; custom: boolean };
export type Skill = v.InferOutput<typeof skillSchema> & { body: string };
export type Models = v.InferOutput<typeof modelsSchema>;
