import { join } from "node:path";
import type { ToolAlias } from "../../catalog/schema";
import { PROJECT_FOLDER } from "../../core/machine";
import type { Entry, Output } from "../../core/output";
import { quoteShell } from "../../core/quote";
import { PRODUCT } from "../../core/roles";
import { type Fields, unique } from "../../core/values";
import type { McpGrant, PreparedAgent, Rendering, RenderTarget } from "../host";
import {
  agentArguments,
  type HookGroup,
  hookEntries,
  hookSettings,
  launcherLines,
  leadSkill,
  markdown,
  pluginHooks,
  qualify,
  type ShellLines,
  sharedArguments,
  skillFile,
} from "../rendering";
import { snakeEvents } from "../snake-wire";

/** Grep and Glob vanish from an agent that has Bash, and PowerShell from a machine that has none; listing them is harmless. */
const TOOLS: Record<Exclude<ToolAlias, "delegate">, string[]> = {
  read: ["Read"],
  search: ["Grep", "Glob"],
  execute: ["Bash", "PowerShell"],
  edit: ["Edit", "Write"],
  ask: ["AskUserQuestion"],
  web: ["WebFetch", "WebSearch"],
};

/** Turns beyond the budget, for the denied call, the report and its retries. At the cap itself the report would be lost. */
const SPARE_TURNS = 8;

function normalise(name: string): string {
  const plain = name.replace(/[^\w-]/g, "_");
  const isConnector = name.startsWith("claude.ai ");
  return isConnector ? plain.replace(/_+/g, "_").replace(/_$/, "") : plain;
}

export const mcpTool = ({ server, tool }: McpGrant): string =>
  `mcp__${normalise(server)}__${tool ? normalise(tool) : "*"}`;

/** The permission to edit all in a folder, by its absolute path. */
export const editRule = (folder: string): string =>
  `Edit(/${folder.replace(/^([a-z]):/i, (_all, drive: string) => `/${drive.toLowerCase()}`).replaceAll("\\", "/")}/**)`;

/** Windows hands a hook to PowerShell where there is no Git Bash. Each shell takes the other's half of this for a comment. */
const forEitherShell = ({ posix, powershell }: ShellLines): string =>
  `echo \`# <#\` >/dev/null; ${posix} #> >$null; ${powershell}`;

/** `CLAUDE_PROJECT_DIR` is the folder that the host was started in, so the launcher is looked for from there upwards. */
function projectLines(args: string[]): ShellLines {
  const hooks = `${PROJECT_FOLDER}/hooks`;
  const { posix, powershell } = launcherLines({ posix: `$d/${hooks}`, powershell: `$d/${hooks}` }, args);
  return {
    posix: `d="\${CLAUDE_PROJECT_DIR}"; until test -d "$d/${hooks}" -o "$d" = "\${d%/*}"; do d="\${d%/*}"; done; ${posix}`,
    powershell: `$d = $env:CLAUDE_PROJECT_DIR; while ($d -and -not (Test-Path -LiteralPath "$d/${hooks}")) { $d = Split-Path $d }; ${powershell}`,
  };
}

function handler(destination: RenderTarget, args: string[]): Fields {
  if (destination.scope === "global")
    return { type: "command", command: destination.executable, args: ["guard", ...args] };
  const plugin = { posix: "${CLAUDE_PLUGIN_ROOT}/hooks", powershell: "$env:CLAUDE_PLUGIN_ROOT/hooks" };
  // Shell form, because Copilot runs a repository's Claude hooks too, and drops `args`.
  const lines = destination.scope === "plugin" ? launcherLines(plugin, args) : projectLines(args);
  return { type: "command", command: forEitherShell(lines) };
}

/** The hook that all agents share, with the event of each of its groups. */
function sharedGroups(destination: RenderTarget): HookGroup[] {
  const hooks = [handler(destination, sharedArguments("claude", destination))];
  const events = snakeEvents({ returned: "Agent|Task", ...(destination.scope === "global" && { tool: "Agent|Task" }) });
  return events.map(([event, matcher]) => [event, { ...(matcher && { matcher }), hooks }]);
}

/**
 * One agent's own hooks. That for tool calls fails closed, which a hook that all agents share must not. Below a
 * repository's root its settings are not read, so a project's lead brings the shared hook along.
 */
function ownHooks({ name, role }: PreparedAgent, destination: RenderTarget): Fields {
  const bringsShared = destination.scope === "project" && role.members;
  return {
    ...(bringsShared && hookSettings(sharedGroups(destination))),
    PreToolUse: [{ hooks: [{ ...handler(destination, agentArguments("claude", name)), onFailure: "block" }] }],
  };
}

function agentFile(agent: PreparedAgent, { destination, mcp }: Rendering): string {
  const { members, budget } = agent.role;
  const delegation = `Agent(${members?.map((name) => qualify(name, destination)).join(", ")})`;
  const remote = mcp.length > 0 && !agent.redacted ? ["ToolSearch", ...mcp.map(mcpTool)] : [];
  const tools = unique([
    ...agent.tools.flatMap((alias) => (alias === "delegate" ? delegation : TOOLS[alias])),
    ...remote,
  ]);
  const subagent = {
    effort: agent.effort,
    maxTurns: budget && budget + SPARE_TURNS,
    omitClaudeMd: agent.instructions ? undefined : true,
    skills: agent.skills.length > 0 ? agent.skills.map((skill) => skill.name) : undefined,
  };
  // An agent's own hooks are ignored in a plugin, and skipped in an untrusted project. There the shared hook guards.
  const hooks = destination.scope === "plugin" ? undefined : ownHooks(agent, destination);
  const { name, description, model = "inherit" } = agent;
  return markdown(
    { name, description, model, tools: tools.join(", "), ...(members ? {} : subagent), hooks },
    agent.prompt,
  );
}

/** None of these runs another command, which would get around the user's own rules. */
const PRE_APPROVED = ["brief", "show", "find", "map", "scratch", "edit", "reports"];

function approvals({ destination, preApproved }: Rendering): Entry[] {
  if (!preApproved || destination.scope !== "global") return [];
  const programs = [PRODUCT, quoteShell(destination.executable)].filter((program) => !/[*()]/.test(program));
  const rules = [
    ...programs.flatMap((program) => PRE_APPROVED.map((verb) => `Bash(${program} ${verb} *)`)),
    editRule(preApproved),
  ];
  return [
    ...rules.map((value): Entry => ({ kind: "item", at: ["permissions", "allow"], value })),
    { kind: "item", at: ["permissions", "additionalDirectories"], value: preApproved },
  ];
}

export function renderClaude(rendering: Rendering): Output[] {
  const { destination, folder, agents, leads, skills, defaultAgent } = rendering;
  const files = [
    ...agents.map((agent) => ({
      path: join(folder, "agents", `${agent.name}.md`),
      content: agentFile(agent, rendering),
    })),
    ...skills.map((skill) => skillFile(folder, skill)),
    // A skill's `disallowed-tools` would reach the specialists too, so a hook holds the lead instead.
    ...leads.map((lead) =>
      skillFile(folder, leadSkill(lead), { "disable-model-invocation": true, hooks: ownHooks(lead, destination) }),
    ),
  ];

  const groups = sharedGroups(destination);
  if (destination.scope === "plugin") return [...files, pluginHooks(folder, groups)];
  const noDelegation = leads.map(({ name }) => `Agent(${name})`);
  const entries: Entry[] = [
    ...hookEntries(groups),
    ...noDelegation.map((value): Entry => ({ kind: "item", at: ["permissions", "deny"], value, mark: value })),
  ];
  if (defaultAgent) entries.push({ kind: "key", at: ["agent"], value: defaultAgent });
  return [...files, { path: join(folder, "settings.json"), entries: [...entries, ...approvals(rendering)] }];
}
