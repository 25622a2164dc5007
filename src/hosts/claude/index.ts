import { join, resolve } from "node:path";
import { readJson } from "../../core/json-file";
import type { Machine } from "../../core/machine";
import { listFolder } from "../../core/read";
import { fieldsOf, listOf, textOf } from "../../core/values";
import type { Host, McpSource } from "../host";
import { mcpFile, serverNames } from "../rendering";
import { claudeHeadless } from "./headless";
import { claudeInspection } from "./inspection";
import { claudePolicy } from "./policy";
import { renderClaude } from "./render";
import { claudeHome } from "./settings";
import { stateFile } from "./state";
import { claudeUsage } from "./usage";

function pluginServers(name: string, folder: string): string[] {
  const declared = readJson(join(folder, ".claude-plugin", "plugin.json")).mcpServers;
  const configs = [".mcp.json", declared ?? []]
    .flat()
    .map((config) => (typeof config === "string" ? readJson(resolve(folder, config)) : { mcpServers: config }));
  return configs.flatMap(serverNames).map((server) => `plugin:${name}:${server}`);
}

function userMcpSources(machine: Machine, home: string): McpSource[] {
  const state = stateFile(machine, home);
  const registry = join(home, "plugins", "installed_plugins.json");
  const userAndLocal = (): string[] => {
    const config = readJson(state);
    return [config, ...Object.values(fieldsOf(config.projects))].flatMap((each) =>
      Object.keys(fieldsOf(fieldsOf(each).mcpServers)),
    );
  };
  const installed = (): string[] =>
    Object.entries(fieldsOf(readJson(registry).plugins)).flatMap(([id, installs]) =>
      listOf([installs].flat())
        .flatMap((install) => textOf(fieldsOf(install).installPath) ?? [])
        .flatMap((folder) => pluginServers(id.split("@")[0] ?? id, folder)),
    );
  const dropped = listFolder(join(home, "skills")).map((name) => ({
    file: join(home, "skills", name),
    names: () => pluginServers(name, join(home, "skills", name)),
  }));
  return [
    { file: state, names: userAndLocal },
    mcpFile(join(machine.home, ".mcp.json")),
    { file: registry, names: installed },
    ...dropped,
  ];
}

export const claude: Host = {
  id: "claude",
  title: "Claude Code",
  minimumVersion: "2.1.295",
  home: claudeHome,
  projectFolder: ".claude",
  sharedFiles: ["settings.json"],
  instructionsFile: "CLAUDE.md",
  projectInstructions: ["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"],
  addedTables: [],
  hasDefaultAgent: true,
  hasPreApproval: true,
  pluginAgents: true,
  pluginVerb: "install",
  render: renderClaude,
  usage: claudeUsage,
  inspection: claudeInspection,
  policy: claudePolicy,
  headless: claudeHeadless,
  pluginManifests: ({ folder, ...plugin }) => ({
    [`${folder}/.claude-plugin/plugin.json`]: { ...plugin, author: { name: plugin.name }, license: "MIT" },
    ".claude-plugin/marketplace.json": {
      name: plugin.name,
      description: plugin.description,
      owner: { name: plugin.name },
      plugins: [{ ...plugin, source: `./${folder}` }],
    },
  }),
  start: (lead) => `claude --agent ${lead}`,
  trust: (scope) => (scope === "project" ? "accept the folder's trust dialog" : undefined),
  userMcpSources,
  repositoryMcpSources: (root) => [mcpFile(join(root, ".mcp.json"))],
};
