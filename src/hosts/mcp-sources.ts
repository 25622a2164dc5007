import { dirname, join, resolve } from "node:path";
import { readJson } from "../core/json-file";
import { type Fields, fieldsOf, isFields, recordsIn, textOf } from "../core/values";
import type { McpSource } from "./host";

/** The servers in an MCP config: under `mcpServers`, under VS Code's `servers`, or with no wrapper at all. */
function serverNames(config: Fields): string[] {
  const wrapped = config.mcpServers ?? config.servers;
  const servers = Object.entries(fieldsOf(wrapped ?? config));
  return servers
    .filter(([, server]) => isFields(server) && (wrapped || "command" in server || "url" in server))
    .map(([name]) => name);
}

export const mcpFile = (file: string): McpSource => ({ file, names: () => serverNames(readJson(file)) });

/** A folder and each one above it. */
export const foldersUpFrom = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...foldersUpFrom(dirname(folder))];

const MANIFEST_FOLDERS = [".", ".claude-plugin", ".plugin", ".github/plugin"];

const manifestIn = (folder: string, name: string): Fields =>
  Object.assign({}, ...MANIFEST_FOLDERS.map((each) => readJson(join(folder, each, name))).reverse());

export interface Plugin {
  folder: string;
  /** What its marketplace says of it, which may declare servers too. */
  entry: Fields;
}

/** A plugin's own name for itself, and its servers: in its usual files, or declared inline or by path. */
export function readPlugin({ folder, entry }: Plugin): { name: string | undefined; servers: string[] } {
  const manifest = manifestIn(folder, "plugin.json");
  const configs = [".mcp.json", "mcp.json", manifest.mcpServers ?? [], entry.mcpServers ?? []]
    .flat()
    .map((config) => (typeof config === "string" ? readJson(resolve(folder, config)) : { mcpServers: config }));
  return { name: textOf(manifest.name) ?? textOf(entry.name), servers: configs.flatMap(serverNames) };
}

/** The enabled plugins of marketplaces that are folders on this machine. A host runs those from their source. */
export function localPlugins(settings: Fields, marketplaces: Fields): Plugin[] {
  const enabled = Object.entries(fieldsOf(settings.enabledPlugins)).flatMap(([id, isOn]) => (isOn ? id : []));
  return Object.entries({ ...marketplaces, ...fieldsOf(settings.extraKnownMarketplaces) }).flatMap(
    ([market, known]) => {
      const { source, path } = fieldsOf(fieldsOf(known).source);
      if (source !== "directory" || typeof path !== "string") return [];
      return recordsIn(manifestIn(path, "marketplace.json").plugins)
        .filter((entry) => enabled.includes(`${entry.name}@${market}`) && typeof entry.source === "string")
        .map((entry) => ({ folder: resolve(path, String(entry.source)), entry }));
    },
  );
}
