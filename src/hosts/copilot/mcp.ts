import { join } from "node:path";
import { readJson } from "../../core/json-file";
import { listFolder } from "../../core/read";
import type { McpSource } from "../host";
import { localPlugins, mcpFile, readPlugin } from "../mcp-sources";

/** Installed plugins lie in `installed-plugins/MARKETPLACE/NAME`. */
function pluginFolders(home: string): string[] {
  const folder = join(home, "installed-plugins");
  return listFolder(folder).flatMap((market) =>
    listFolder(join(folder, market)).map((name) => join(folder, market, name)),
  );
}

export function copilotMcpSources(home: string): McpSource[] {
  const settings = join(home, "settings.json");
  return [
    mcpFile(join(home, "mcp-config.json")),
    ...pluginFolders(home).map((folder) => ({ file: folder, names: () => readPlugin({ folder, entry: {} }).servers })),
    { file: settings, names: () => localPlugins(readJson(settings), {}).flatMap((each) => readPlugin(each).servers) },
  ];
}
