import { join } from "node:path";
import type { ToolAlias } from "../../catalog/schema";
import { embedded } from "../../core/embedded";
import type { Entry, Output } from "../../core/output";
import { readText } from "../../core/read";
import { PRODUCT } from "../../core/roles";
import type { Fields } from "../../core/values";
import type { PreparedAgent, Rendering } from "../host";
import { instructionsOf, leadSkill, markdown, skillFile } from "../rendering";

const PERMISSIONS: Record<ToolAlias, string[]> = {
  read: ["read"],
  search: ["grep", "glob"],
  execute: ["bash"],
  edit: ["edit"],
  delegate: ["task"],
  ask: ["question"],
  web: ["webfetch", "websearch"],
};

/** Turns beyond the budget, for the denied call and the report. */
const SPARE_STEPS = 8;

/** An MCP tool is SERVER_TOOL. Two permissions have such names too, and asking is their default. */
const NO_MCP = { "*_*": "deny", doom_loop: "ask", external_directory: "ask" };

export const denying = (...names: string[]): Fields => Object.fromEntries(names.map((name) => [name, "deny"]));

/** Only what an agent lacks is named, so it has every MCP server, and the user's own rules hold for the rest. */
function permissionsOf({ tools, role, redacted }: PreparedAgent): Fields {
  const lacking = Object.entries(PERMISSIONS).flatMap(([alias, names]) =>
    tools.includes(alias as ToolAlias) ? [] : names,
  );
  const members = role.members?.map((name) => [name, "allow"]);
  return {
    ...(redacted && NO_MCP),
    ...denying(...lacking, "todowrite", ...(members ? [] : ["skill"])),
    ...(members && { task: { "*": "deny", ...Object.fromEntries(members) } }),
    ...(role.scratch && { external_directory: { [`*/${PRODUCT}-*/scratch/*`]: "allow" } }),
  };
}

function agentFile(agent: PreparedAgent): string {
  const { description, model, role } = agent;
  const steps = role.budget && role.budget + SPARE_STEPS;
  const settings = {
    description,
    mode: role.members ? "primary" : "subagent",
    model,
    steps,
    permission: permissionsOf(agent),
  };
  return markdown({ name: agent.name, ...settings }, instructionsOf(agent));
}

const NO_RETRIES: Entry = { kind: "line", value: `fetch-retries=0 ; ${PRODUCT}` };

export const pluginFile = (folder: string): string => join(folder, "plugins", `${PRODUCT}.js`);

export const pluginText = (executable: string | undefined): string =>
  (readText(embedded("hooks", "opencode.js")) ?? "").replace(
    "const EXECUTABLE = null;",
    () => `const EXECUTABLE = ${JSON.stringify(executable ?? null)};`,
  );

export function renderOpencode({ destination, folder, agents, leads, skills }: Rendering): Output[] {
  return [
    ...agents.map((agent) => ({ path: join(folder, "agents", `${agent.name}.md`), content: agentFile(agent) })),
    // OpenCode reads Claude Code's skills too. It keeps either one of a name, so both must have the same text.
    ...[...skills, ...leads.map((lead) => leadSkill(lead))].map((skill) => skillFile(folder, skill)),
    {
      path: pluginFile(folder),
      content: pluginText(destination.scope === "global" ? destination.executable : undefined),
    },
    // Before it loads any plugin it tries to fetch a package of its own. Offline, npm's retries take 70 s at each start.
    // In a repository npm would read the project's own .npmrc instead, which is not ours to change.
    ...(destination.scope === "global" ? [{ path: join(folder, ".npmrc"), entries: [NO_RETRIES] }] : []),
  ];
}
