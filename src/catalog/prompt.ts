import { UserError } from "../core/errors";
import { MAX_REPORT_LENGTH, type ReportFormat } from "../core/roles";
import { agentsOf, type Catalog } from "./load";
import type { Agent } from "./schema";

export interface PromptSetting {
  catalog: Catalog;
  /** How to start away-team from a shell, when it may not be on PATH. */
  executable: string | undefined;
  /** The name by which the host calls an agent. */
  qualify(name: string): string;
}

function template({ heading, fields, unlessProven }: ReportFormat): string {
  const lines = Object.entries(fields).map(([name, hint]) => `${name}: ${hint}`);
  const spared = unlessProven.length > 0 ? [`With a proven patch, leave out ${unlessProven.join(", ")}.`] : [];
  return ["```", `## ${heading}`, ...lines, "```", ...spared].join("\n");
}

function routeTable(agent: Agent, { catalog, qualify }: PromptSetting): string {
  const crew = [...catalog.crews.values()].find(({ lead }) => lead === agent.name);
  const cell = (text: string): string => text.replaceAll("|", "\\|").replace(/\s+/g, " ");
  const rows = (crew?.routes ?? []).map(({ when, agents, note }) => {
    const steps = agents.map((name) => `\`${qualify(name)}\``).join(", then ") || "nobody";
    return `| ${cell(when)} | ${steps}${note ? `; ${cell(note)}` : ""} |`;
  });
  return ["| The user asks | Call |", "|---|---|", ...rows].join("\n");
}

const pathsOf = (agent: Agent): string => agent.writes.map((glob) => `\`${glob}\``).join(", ");

function colleagueList(agent: Agent, { catalog, qualify }: PromptSetting): string {
  const crews = [...catalog.crews.values()].filter((crew) => crew.members.includes(agent.name));
  return agentsOf(catalog, crews)
    .filter((other) => other !== agent && other.reports.includes("refused"))
    .map((other) => `- \`${qualify(other.name)}\`: ${pathsOf(other) || other.description}`)
    .join("\n");
}

const PLACEHOLDERS: Record<string, (agent: Agent, setting: PromptSetting) => string> = {
  routes: routeTable,
  colleagues: colleagueList,
  name: (agent) => agent.name,
  paths: (agent) => pathsOf(agent) || "what your hand-off covers",
  executable: (_agent, { executable }) =>
    executable ? `Run \`away-team\` as \`${executable}\`.` : "`away-team` is a program on PATH.",
};

function reportSection(agent: Agent, { catalog }: PromptSetting): string {
  const formats = [...agent.reports, "blocked"].flatMap((id) => catalog.reports[id] ?? []);
  const rule = `Answer with exactly one of these and nothing else, tersely, in under ${MAX_REPORT_LENGTH} characters, with paths from the repository's root and no code or logs. If you have a hand-back tool, send it through that.`;
  return ["## Report", rule, ...formats.map(template)].join("\n\n");
}

/** An agent's instructions, with partials, routes and report templates filled in. Other braces are left as text. */
export function promptOf(agent: Agent, setting: PromptSetting): string {
  const { catalog } = setting;
  const missing = (what: string, known: Iterable<string>): never => {
    throw new UserError(`${agent.file}: ${what} is not one of ${[...known].join(", ")}`);
  };
  const fill = (body: string): string =>
    body.replace(
      /\{\{(?:> *([\w-]+)|template ([\w-]+)|(routes|executable|name|paths|colleagues))\}\}/g,
      (_all, partial?: string, report?: string, word?: string) => {
        if (partial)
          return fill(catalog.partials.get(partial) ?? missing(`the partial ${partial}`, catalog.partials.keys()));
        if (report)
          return template(catalog.reports[report] ?? missing(`the report ${report}`, Object.keys(catalog.reports)));
        return PLACEHOLDERS[word ?? ""]?.(agent, setting) ?? "";
      },
    );
  return [fill(agent.body), ...(agent.reports.length > 0 ? [reportSection(agent, setting)] : [])].join("\n\n");
}

/** Fills in every prompt, so that a wrong placeholder is found before anything is written. */
export function checkPrompts(catalog: Catalog): Catalog {
  for (const agent of catalog.agents.values())
    promptOf(agent, { catalog, executable: undefined, qualify: (name) => name });
  return catalog;
}
