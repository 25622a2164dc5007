import { join, resolve } from "node:path";
import type { Machine } from "../../core/machine";
import { listFolder } from "../../core/read";

const MANAGED: Partial<Record<NodeJS.Platform, string>> = {
  darwin: "/Library/Application Support/ClaudeCode",
  win32: "C:\\Program Files\\ClaudeCode",
};

export const claudeHome = (machine: Machine): string =>
  resolve(machine.cwd, machine.env.CLAUDE_CONFIG_DIR || join(machine.home, ".claude"));

/** The files that an administrator sets, the one with most say first. */
export function managedFiles({ platform }: Machine): string[] {
  const folder = MANAGED[platform] ?? "/etc/claude-code";
  const parts = listFolder(join(folder, "managed-settings.d")).filter((name) => /^[^.].*\.json$/.test(name));
  return [
    ...parts.reverse().map((name) => join(folder, "managed-settings.d", name)),
    join(folder, "managed-settings.json"),
  ];
}

/** All the settings that apply in a repository, in the same order. */
export const settingsFiles = (machine: Machine, root: string, home = claudeHome(machine)): string[] => [
  ...managedFiles(machine),
  ...["settings.local.json", "settings.json"].map((name) => join(root, ".claude", name)),
  join(home, "settings.json"),
];
