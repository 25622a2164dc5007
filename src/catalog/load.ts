import { join } from "node:path";
import type * as v from "valibot";
import { modelsSchema } from "../config/schema";
import { embedded } from "../core/embedded";
import { UserError } from "../core/errors";
import { PROJECT_FOLDER } from "../core/machine";
import { listFolder, listWritten, readText } from "../core/read";
import { atLeast, PRODUCT, type ReportFormat } from "../core/roles";
import { readWritten } from "../core/text";
import { unique } from "../core/values";
import { parseYaml, splitSettings, type YamlFile } from "../core/yaml-file";
import {
  type Agent,
  agentSchema,
  type Crew,
  crewSchema,
  type Models,
  reportsSchema,
  type Skill,
  skillSchema,
} from "./schema";

/** It belongs to every custom crew, listed or not. */
export const INTENT_CHECK = "away-team-intent-check";

export interface Catalog {
  agents: Map<string, Agent>;
  crews: Map<string, Crew>;
  skills: Map<string, Skill>;
  partials: Map<string, string>;
  reports: Record<string, ReportFormat>;
  models: Models;
}

export interface SourceFile {
  file: string;
  text: string;
}

/** The agent and crew files of one layer: the built-ins, a repository, or a snapshot. */
export interface Sources {
  agents: SourceFile[];
  crews: SourceFile[];
}

function readFolder(folder: string, ending: RegExp): SourceFile[] {
  const files = listWritten(folder)
    .filter((name) => ending.test(name))
    .map((name) => join(folder, name));
  return files.map((file) => ({ file, text: readWritten(file) }));
}

export const readSources = (folder: string): Sources => ({
  agents: readFolder(join(folder, "agents"), /(?<!^readme)\.md$/i),
  crews: readFolder(join(folder, "crews"), /\.ya?ml$/i),
});

export function parseMarkdown<S extends v.GenericSchema>(
  { file, text }: SourceFile,
  schema: S,
): YamlFile<v.InferOutput<S>> & { body: string } {
  const { head, body } = splitSettings(text);
  if (head === undefined) throw new UserError(`${file}:1: the file must start with settings between two lines of ---`);
  return { ...parseYaml(head, file, schema), body: body.trim() };
}

function requireKnown(parsed: YamlFile<unknown>, path: unknown[], names: string[], known: string[]): void {
  const index = names.findIndex((name) => !known.includes(name));
  if (index >= 0) throw parsed.problem([...path, index], `${names[index]} is not one of ${known.join(", ")}`);
}

function parseAgent(source: SourceFile, catalog: Catalog, base: Catalog): Agent {
  const parsed = parseMarkdown(source, agentSchema);
  const agent = { ...parsed.value, body: parsed.body, file: source.file, custom: base.agents.size > 0 };
  const builtIn = base.agents.get(agent.name);
  const twin = catalog.agents.get(agent.name);
  if (twin !== builtIn) throw parsed.problem(["name"], `${agent.name} is also defined in ${twin?.file}`);
  if (builtIn && !atLeast(builtIn.access, agent.access))
    throw parsed.problem(["access"], `a repository may not raise ${agent.name} above ${builtIn.access}`);
  const canEdit = atLeast(agent.access, "edit");
  if (agent.scratch && agent.access !== "probe" && agent.access !== "edit")
    throw parsed.problem(["scratch"], "needs probe or edit access");
  if (!canEdit && !agent.scratch && agent.tools.includes("edit"))
    throw parsed.problem(["tools"], "edit needs edit or publish access, or a scratch");
  if (!canEdit && agent.writes.length > 0) throw parsed.problem(["writes"], "needs edit or publish access");
  if (!agent.body) throw parsed.problem([], "the agent has no instructions below its settings");
  for (const key of ["reports", "input"] as const)
    requireKnown(parsed, [key], agent[key], Object.keys(catalog.reports));
  requireKnown(parsed, ["skills"], agent.skills, [...catalog.skills.keys()]);
  return agent;
}

function parseCrew({ file, text }: SourceFile, catalog: Catalog, base: Catalog): Crew {
  const parsed = parseYaml(text, file, crewSchema);
  const { name, lead, members, routes, skills } = parsed.value;
  const twin = catalog.crews.get(name);
  if (twin !== base.crews.get(name)) throw parsed.problem(["name"], `${name} is also defined in ${twin?.file}`);
  const namesOf = (leads: boolean): string[] =>
    [...catalog.agents.values()]
      .filter((agent) => agent.tools.includes("delegate") === leads)
      .map((agent) => agent.name);
  requireKnown(parsed, ["lead"], lead ? [lead] : [], namesOf(true));
  requireKnown(parsed, ["members"], members, namesOf(false));
  requireKnown(parsed, ["skills"], skills, [...catalog.skills.keys()]);
  for (const [index, route] of routes.entries())
    requireKnown(parsed, ["routes", index, "agents"], route.agents, [...members, INTENT_CHECK]);
  const rival = [...catalog.crews.values()].find((crew) => lead && crew.lead === lead && crew.name !== name);
  if (rival) throw parsed.problem(["lead"], `${lead} already leads the ${rival.name} crew`);
  const custom = base.crews.size > 0;
  const checker = custom && lead && !base.crews.has(name) ? [INTENT_CHECK] : [];
  return { ...parsed.value, members: unique([...members, ...checker]), file, custom };
}

/** A catalog with these sources validated and laid over `base`. */
export function layer(base: Catalog, sources: Sources): Catalog {
  const catalog = { ...base, agents: new Map(base.agents), crews: new Map(base.crews) };
  for (const source of sources.agents) {
    const agent = parseAgent(source, catalog, base);
    catalog.agents.set(agent.name, agent);
  }
  for (const source of sources.crews) {
    const crew = parseCrew(source, catalog, base);
    catalog.crews.set(crew.name, crew);
  }
  return catalog;
}

export function builtInCatalog(): Catalog {
  const asset = (...parts: string[]): SourceFile => ({
    file: join("assets", ...parts),
    text: readText(embedded("assets", ...parts)) ?? "",
  });
  const reports = asset("reports.yaml");
  const models = asset("models.yaml");
  const formats = Object.entries(parseYaml(reports.text, reports.file, reportsSchema, true).value);
  const skills = listFolder(embedded("assets", "skills")).map((name) =>
    parseMarkdown(asset("skills", name, "SKILL.md"), skillSchema),
  );
  const empty: Catalog = {
    agents: new Map(),
    crews: new Map(),
    skills: new Map(skills.map(({ value, body }) => [value.name, { ...value, body }])),
    partials: new Map(
      listFolder(embedded("assets", "partials")).map((name) => [
        name.replace(".md", ""),
        asset("partials", name).text.trim(),
      ]),
    ),
    reports: Object.fromEntries(
      formats.map(([id, { "must-cite": mustCite, "unless-proven": unlessProven, ...format }]) => [
        id,
        { ...format, mustCite, unlessProven },
      ]),
    ),
    models: parseYaml(models.text, models.file, modelsSchema).value,
  };
  return layer(empty, readSources(embedded("assets")));
}

/** The built-ins, under a repository's own crews and agents. */
export const projectCatalog = (root: string): Catalog =>
  layer(builtInCatalog(), readSources(join(root, PROJECT_FOLDER)));

export function crewNamed(catalog: Catalog, name: string): Crew {
  const crew = catalog.crews.get(name.toLowerCase());
  if (!crew)
    throw new UserError(`There is no crew named ${name}. The crews are ${[...catalog.crews.keys()].join(", ")}.`);
  return crew;
}

/** The agents of these crews, each once, and a lead before its members. */
export const agentsOf = (catalog: Catalog, crews: Crew[]): Agent[] =>
  unique(crews.flatMap((crew) => [crew.lead ?? "", ...crew.members])).flatMap((name) => catalog.agents.get(name) ?? []);

/** An agent by its whole name, or by an ending that only one of `agents` has: `basher` for `away-team-basher`. */
export function agentNamed(agents: Agent[], given: string): Agent {
  const name = given.toLowerCase();
  const exact = agents.filter((agent) => agent.name === name || agent.name === `${PRODUCT}-${name}`);
  const [agent, rival] = exact.length > 0 ? exact : agents.filter((each) => each.name.endsWith(`-${name}`));
  if (agent && rival) throw new UserError(`${given} could be ${agent.name} or ${rival.name}.`);
  if (!agent)
    throw new UserError(
      `There is no agent named ${given}. The agents are ${agents.map((each) => each.name).join(", ")}.`,
    );
  return agent;
}
