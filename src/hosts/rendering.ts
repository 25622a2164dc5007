import { join } from "node:path";
import { stringify } from "yaml";
import type { Skill } from "../catalog/schema";
import type { HostId } from "../core/host-ids";
import { jsonText } from "../core/json-file";
import type { Entry, OwnFile } from "../core/output";
import { quotePowerShell, quoteShell } from "../core/quote";
import { PRODUCT } from "../core/roles";
import { clip, type Fields } from "../core/values";
import type { PreparedAgent, RenderTarget } from "./host";

export const markdown = (settings: Fields, body: string): string =>
  `---\n${stringify(settings, { lineWidth: 0, aliasDuplicateObjects: false })}---\n${body}\n`;

export const skillFile = (folder: string, { name, description, body }: Skill, settings: Fields = {}): OwnFile => ({
  path: join(folder, "skills", name, "SKILL.md"),
  content: markdown({ name, description, ...settings }, body),
});

/** An agent's prompt with the text of its skills, for a host that has no key to preload one. */
export const instructionsOf = (agent: PreparedAgent): string =>
  [agent.prompt, ...agent.skills.map((skill) => `## Skill ${skill.name}\n\n${skill.body}`)].join("\n\n");

/** Copilot drops a skill whose whole description is over 1,024 characters. */
const MAX_SKILL_SUMMARY = 800;

/** A lead as a skill, for apps with no agent picker. */
export const leadSkill = (lead: PreparedAgent, prompt = lead.prompt): Skill => ({
  name: lead.name,
  description: `Use only when the user asks for ${lead.name} by name. ${clip(lead.description.split(". ")[0] ?? "", MAX_SKILL_SUMMARY)}.`,
  body: `${prompt}\n\nYou keep this role, and cannot edit files, until the conversation ends.`,
});

/** A plugin's agents go by a scoped name. */
export const qualify = (name: string, { scope }: RenderTarget): string =>
  scope === "plugin" ? `${PRODUCT}:${name}` : name;

export const agentArguments = (host: HostId, agent: string): string[] => ["--host", host, "--agent", agent];

export const sharedArguments = (host: HostId, { scope }: RenderTarget): string[] => ["--host", host, "--shared", scope];

/** By this, an entry in a shared file is known as ours even after someone has edited it. */
const HOOK_MARK = "--shared";

/** A hook's event, and its group of handlers, in the layout that Claude Code and Codex share. */
export type HookGroup = [event: string, group: Fields];

export const hookSettings = (groups: HookGroup[]): Fields =>
  Object.fromEntries(groups.map(([event, group]) => [event, [group]]));

export const hookEntries = (groups: HookGroup[]): Entry[] =>
  groups.map(([event, value]) => ({ kind: "item", at: ["hooks", event], value, mark: HOOK_MARK }));

export const pluginHooks = (folder: string, groups: HookGroup[]): OwnFile => ({
  path: join(folder, "hooks", "hooks.json"),
  content: jsonText({ hooks: hookSettings(groups) }),
});

export interface ShellLines {
  posix: string;
  powershell: string;
}

/**
 * A shared hook that names the installed executable. If that is gone, other agents' calls pass; with `failsClosed` a crew
 * agent's are refused. The POSIX line also runs in fish, since Codex uses the user's own shell.
 */
export function executableLines(executable: string, args: string[], failsClosed: boolean): ShellLines {
  const reason = "The away-team guard is missing. Return Blocked: the user must run away-team install.";
  const pattern = '"agent_type": *"away-team';
  const sh = quoteShell(executable);
  const ps = quotePowerShell(executable);
  const posixFallback = failsClosed ? `grep -q '${pattern}' || exit 0; echo '${reason}' >&2; exit 2` : "exit 0";
  const psFallback = failsClosed
    ? `if ([Console]::In.ReadToEnd() -match '${pattern}') { [Console]::Error.WriteLine('${reason}'); exit 2 }`
    : "exit 0";
  return {
    posix: `test -x ${sh} && exec ${sh} guard ${args.join(" ")}; ${posixFallback}`,
    powershell: `if (Test-Path -LiteralPath ${ps}) { & ${ps} guard ${args.join(" ")}; exit $LASTEXITCODE }; ${psFallback}`,
  };
}

/** A hook that goes through the launcher. `folder` is shell text for the folder that holds it, in each shell. */
export function launcherLines(folder: ShellLines, args: string[]): ShellLines {
  const sh = `"${folder.posix}/guard.sh"`;
  const ps = `"${folder.powershell}/guard.ps1"`;
  return {
    posix: `test -f ${sh} || exit 0; exec sh ${sh} ${args.join(" ")}`,
    powershell: `if (Test-Path -LiteralPath ${ps}) { Set-ExecutionPolicy -Scope Process Bypass -Force -ErrorAction Ignore; & ${ps} ${args.join(" ")} }`,
  };
}
