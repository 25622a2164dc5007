import { join } from "node:path";
import type { ToolAlias } from "../../catalog/schema";
import { jsonText } from "../../core/json-file";
import { PROJECT_FOLDER } from "../../core/machine";
import type { Output } from "../../core/output";
import { PRODUCT } from "../../core/roles";
import { type Fields, unique } from "../../core/values";
import type { McpGrant, PreparedAgent, Rendering, RenderTarget } from "../host";
import {
  agentArguments,
  executableLines,
  launcherLines,
  leadSkill,
  markdown,
  sharedArguments,
  skillFile,
} from "../rendering";

const TOOLS: Record<ToolAlias, string> = {
  read: "read",
  search: "search",
  execute: "execute",
  edit: "edit",
  delegate: "agent",
  ask: "ask_user",
  web: "web",
};

const EVENTS = [
  "preToolUse",
  "postToolUse",
  "subagentStart",
  "subagentStop",
  "userPromptSubmitted",
  "agentStop",
  "sessionEnd",
];

/** Copilot's own GitHub server goes by a longer name. */
export const mcpTools = ({ server, tool = "*" }: McpGrant): string[] =>
  (server === "github" ? [server, "github-mcp-server"] : [server.replace(/^plugin:[^:]+:/, "")]).map(
    (name) => `${name}/${tool}`,
  );

/** A shell line, which passes when the program is missing. Copilot denies on any other failure. */
function shellHandler(destination: RenderTarget, args: string[]): Fields {
  // The cloud agent starts hooks in the repository's root, and may not set the variable.
  const project = {
    posix: `\${COPILOT_PROJECT_DIR:-.}/${PROJECT_FOLDER}/hooks`,
    powershell: `$(if ($env:COPILOT_PROJECT_DIR) { $env:COPILOT_PROJECT_DIR } else { '.' })/${PROJECT_FOLDER}/hooks`,
  };
  const plugin = { posix: "${PLUGIN_ROOT}/hooks", powershell: "$env:PLUGIN_ROOT/hooks" };
  const lines =
    destination.scope === "global"
      ? executableLines(destination.executable, args, false)
      : launcherLines(destination.scope === "plugin" ? plugin : project, args);
  return { type: "command", bash: lines.posix, powershell: lines.powershell };
}

function agentFile(agent: PreparedAgent, { destination, mcp }: Rendering): string {
  const isLead = agent.role.members !== undefined;
  const args = agentArguments("copilot", agent.name);
  // A main thread's payload names no agent, so a lead is guarded by this hook alone. `exec` fails closed.
  const hook =
    destination.scope === "global"
      ? { type: "command", exec: destination.executable, args: ["guard", ...args] }
      : shellHandler(destination, args);
  const settings = {
    name: agent.name,
    description: agent.description,
    model: agent.fallback ? [agent.model, agent.fallback] : agent.model,
    "model-policy": agent.required ? "required" : undefined,
    "reasoning-effort": agent.effort,
    tools: unique([...agent.tools.map((alias) => TOOLS[alias]), ...(agent.redacted ? [] : mcp.flatMap(mcpTools))]),
    "disable-model-invocation": isLead || undefined,
    "include-custom-instructions": (!isLead && agent.instructions) || undefined,
    skills: agent.skills.length > 0 ? agent.skills.map((skill) => skill.name) : undefined,
    hooks: { preToolUse: [hook] },
  };
  return markdown(settings, agent.prompt);
}

export function renderCopilot(rendering: Rendering): Output[] {
  const { destination, folder, agents, leads, skills } = rendering;
  const shared = shellHandler(destination, sharedArguments("copilot", destination));
  const hooks = Object.fromEntries(
    EVENTS.map((event) => [event, [event === "postToolUse" ? { ...shared, matcher: "task|read_agent" } : shared]]),
  );
  return [
    ...agents.map((agent) => ({
      path: join(folder, "agents", `${agent.name}.agent.md`),
      content: agentFile(agent, rendering),
    })),
    ...skills.map((skill) => skillFile(folder, skill)),
    ...leads.map((lead) => skillFile(folder, leadSkill(lead))),
    {
      path: join(folder, "hooks", destination.scope === "plugin" ? "hooks.json" : `${PRODUCT}.json`),
      content: jsonText({ version: 1, hooks }),
    },
  ];
}
