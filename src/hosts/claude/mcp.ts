import { dirname, join } from "node:path";
import { readJson } from "../../core/json-file";
import type { Machine } from "../../core/machine";
import { listFolder, projectRoot } from "../../core/read";
import { repositoryOf } from "../../core/repository";
import { fieldsOf, listOf, textOf } from "../../core/values";
import type { McpSource } from "../host";
import { foldersUpFrom, localPlugins, mcpFile, type Plugin, readPlugin } from "../mcp-sources";
import { managedFiles } from "./settings";
import { stateFile } from "./state";

function pluginServers(plugin: Plugin): string[] {
  const { name, servers } = readPlugin(plugin);
  return servers.map((server) => `plugin:${name}:${server}`);
}

/** The user's servers, those that they added in these folders, and the connectors of their account. */
function stateServers(file: string, folders: string[]): string[] {
  const state = readJson(file);
  const projects = folders.flatMap((folder) => [folder, projectRoot(folder), repositoryOf(projectRoot(folder))]);
  const local = projects.map((folder) => fieldsOf(state.projects)[folder.replaceAll("\\", "/")]);
  const added = [state, ...local].flatMap((each) => Object.keys(fieldsOf(fieldsOf(each).mcpServers)));
  return [...added, ...listOf(state.claudeAiMcpEverConnected).flatMap((name) => textOf(name) ?? [])];
}

function installedPlugins(registry: string): Plugin[] {
  return Object.entries(fieldsOf(readJson(registry).plugins)).flatMap(([id, installs]) =>
    [installs].flat().flatMap((install) => {
      const { installPath, entryDeclarations } = fieldsOf(install);
      const entry = { ...fieldsOf(entryDeclarations), name: id.split("@")[0] };
      return typeof installPath === "string" ? { folder: installPath, entry } : [];
    }),
  );
}

function pluginSources(machine: Machine, home: string): McpSource[] {
  const plugins = machine.env.CLAUDE_CODE_PLUGIN_CACHE_DIR || join(home, "plugins");
  const registry = join(plugins, "installed_plugins.json");
  const settings = join(home, "settings.json");
  const local = (): Plugin[] => localPlugins(readJson(settings), readJson(join(plugins, "known_marketplaces.json")));
  const dropped = listFolder(join(home, "skills")).map((name) => ({
    folder: join(home, "skills", name),
    entry: { name },
  }));
  return [
    { file: registry, names: () => installedPlugins(registry).flatMap(pluginServers) },
    { file: settings, names: () => local().flatMap(pluginServers) },
    ...dropped.map((plugin) => ({ file: plugin.folder, names: () => pluginServers(plugin) })),
  ];
}

function managedSources(machine: Machine): McpSource[] {
  const files = managedFiles(machine);
  return [
    ...files.map((file) => ({ file, names: () => Object.keys(fieldsOf(readJson(file).managedMcpServers)) })),
    mcpFile(join(dirname(files.at(-1) ?? ""), "managed-mcp.json")),
  ];
}

export function claudeMcpSources(machine: Machine, home: string, folders: string[]): McpSource[] {
  const state = stateFile(machine, home);
  const above = [machine.home, ...folders.flatMap(foldersUpFrom)];
  return [
    { file: state, names: () => stateServers(state, folders) },
    ...above.map((folder) => mcpFile(join(folder, ".mcp.json"))),
    ...pluginSources(machine, home),
    ...managedSources(machine),
  ];
}
