import { join } from "node:path";
import { PROJECT_FOLDER } from "../../core/machine";
import type { Output, OwnFile } from "../../core/output";
import { quotePowerShell, quoteShell } from "../../core/quote";
import { PRODUCT } from "../../core/roles";
import type { Fields } from "../../core/values";
import type { PreparedAgent, Rendering, RenderTarget } from "../host";
import {
  agentArguments,
  executableLines,
  type HookGroup,
  hookEntries,
  instructionsOf,
  launcherLines,
  leadSkill,
  pluginHooks,
  type ShellLines,
  sharedArguments,
  skillFile,
} from "../rendering";
import { snakeEvents } from "../snake-wire";

const TOOL_MATCHER = "^(Bash|apply_patch|mcp__.*|.*spawn_agent)$";

const UNLISTED = "policy:\n  allow_implicit_invocation: false\n";

export const SEAT_GREETING = "You work alone, as";
export const LEAD_GREETING = "The user asks you to delegate, as";

/** Codex tells its model not to delegate unless asked, and its defaults would copy the history into every specialist. */
const delegation = (lead: PreparedAgent): string => `## On Codex

${LEAD_GREETING} ${lead.name}. Call \`spawn_agent\` with the specialist's name as \`agent_type\`, the hand-off as \`message\`, and \`fork_turns: "none"\`; then call \`wait_agent\` until its report arrives. \
If no such agent type exists, tell the user to run \`away-team install --target codex\`, and stop.`;

/** The default sandbox keeps `.git` read-only and the network off, so nobody could commit or push. */
export const sandbox = (opens: { commits: boolean; network: boolean; gitFolders: string[] }): Fields => ({
  extends: ":workspace",
  ...(opens.commits && {
    filesystem: {
      ":workspace_roots": { ".git": "write" },
      ...Object.fromEntries(opens.gitFolders.map((folder) => [folder, "write"])),
    },
  }),
  network: { enabled: opens.network },
});

/** Codex may hand a Windows hook to cmd.exe or to PowerShell. An encoded command means the same to both. */
const windowsLine = (script: string): string =>
  `powershell -NoProfile -EncodedCommand ${Buffer.from(script, "utf16le").toString("base64")}`;

function handler(destination: RenderTarget, args: string[], isTool: boolean): Fields {
  const top = "$(git rev-parse --show-toplevel)";
  const project = { posix: `${top}/${PROJECT_FOLDER}/hooks`, powershell: `${top}/${PROJECT_FOLDER}/hooks` };
  const plugin = { posix: "$PLUGIN_ROOT/hooks", powershell: "$env:PLUGIN_ROOT/hooks" };
  const lines: ShellLines =
    destination.scope === "global"
      ? executableLines(destination.executable, args, isTool)
      : launcherLines(destination.scope === "plugin" ? plugin : project, args);
  const needsWindows = destination.scope !== "global" || destination.platform === "win32";
  return {
    type: "command",
    command: lines.posix,
    ...(needsWindows && { commandWindows: windowsLine(lines.powershell) }),
  };
}

const toml = (fields: Fields): string => Bun.TOML.stringify(fields) ?? "";

const modelKeys = ({ model, effort }: PreparedAgent): Fields => ({
  ...(model && { model }),
  ...(effort && { model_reasoning_effort: effort }),
});

function agentFile(agent: PreparedAgent): string {
  const { name, description } = agent;
  // An effort that is not set is inherited, and the caller's may be one that this model lacks.
  const effort = agent.effort ?? (agent.model ? "medium" : undefined);
  const hasShell = agent.tools.some((tool) => tool === "execute" || tool === "read" || tool === "search");
  return toml({
    name,
    description,
    ...modelKeys({ ...agent, effort }),
    developer_instructions: instructionsOf(agent),
    // The list of the user's skills is the one part of Codex's own prompt that an agent file can drop.
    skills: { include_instructions: false },
    ...(!hasShell && { features: { shell_tool: false } }),
  });
}

export const basePromptFile = (folder: string): string => join(folder, "agents", `${PRODUCT}-base.md`);

/** What a crew does without. These reach its specialists too, and Codex's own base prompt is two fifths of a request. */
export const leanKeys = (folder: string): Fields => ({
  model_instructions_file: basePromptFile(folder),
  tools: { experimental_request_user_input: { enabled: false } },
  skills: { include_instructions: false },
  features: { sleep_tool: false, view_image: false, goals: false },
});

/** Codex has no `--agent`: a profile puts the lead on the main thread, with a hook that counts only there. */
function profile(lead: PreparedAgent, destination: RenderTarget & { scope: "global" }): OwnFile {
  const args = agentArguments("codex", lead.name);
  const command = [destination.executable, "guard", ...args].map(quoteShell).join(" ");
  const commandWindows = windowsLine(
    `& ${quotePowerShell(destination.executable)} guard ${args.join(" ")}; exit $LASTEXITCODE`,
  );
  const hook = {
    type: "command",
    command,
    ...(destination.platform === "win32" && { commandWindows }),
    onFailure: "block",
  };
  const content = toml({
    ...modelKeys({ ...lead, effort: lead.effort ?? "medium" }),
    ...leanKeys(destination.folder),
    default_permissions: PRODUCT,
    developer_instructions: [instructionsOf(lead), delegation(lead), destination.instructions ?? []]
      .flat()
      .join("\n\n"),
    permissions: { [PRODUCT]: sandbox({ commits: true, network: true, gitFolders: [] }) },
    hooks: { PreToolUse: [{ matcher: TOOL_MATCHER, hooks: [hook] }] },
  });
  return { path: join(destination.folder, `${lead.name}.config.toml`), content };
}

export function renderCodex({ destination, folder, agents, leads, skills, basePrompt }: Rendering): Output[] {
  const preloaded = new Set(agents.flatMap((agent) => agent.skills.map((skill) => skill.name)));
  const offered = [...skills, ...leads.map((lead) => leadSkill(lead, `${lead.prompt}\n\n${delegation(lead)}`))];
  // Unlisted skills cost no tokens, and `$name` still starts them.
  const isUnlisted = (name: string): boolean => preloaded.has(name) || leads.some((lead) => lead.name === name);
  const files: Output[] = offered.flatMap((skill) => {
    const policy = { path: join(folder, "skills", skill.name, "agents", "openai.yaml"), content: UNLISTED };
    return [skillFile(folder, skill), ...(isUnlisted(skill.name) ? [policy] : [])];
  });
  const groups = snakeEvents({ tool: TOOL_MATCHER, returned: ".*wait_agent" }).map(([event, matcher]): HookGroup => {
    const hooks = [handler(destination, sharedArguments("codex", destination), event === "PreToolUse")];
    return [event, { ...(matcher && { matcher }), hooks }];
  });
  if (destination.scope === "plugin") return [...files, pluginHooks(folder, groups)];
  return [
    ...agents
      .filter((agent) => !agent.role.members)
      .map((agent) => ({ path: join(folder, "agents", `${agent.name}.toml`), content: agentFile(agent) })),
    ...files,
    ...(leads.length > 0 ? [{ path: basePromptFile(folder), content: `${basePrompt}\n` }] : []),
    ...(destination.scope === "global" ? leads.map((lead) => profile(lead, destination)) : []),
    { path: join(folder, "hooks.json"), entries: hookEntries(groups) },
  ];
}
