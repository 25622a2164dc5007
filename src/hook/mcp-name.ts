import { join } from "node:path";
import type { Tool } from "../core/event";
import { type Machine, ownFolder, PROJECT_FOLDER } from "../core/machine";
import { readText } from "../core/read";
import { fieldsOf, listOf, parseLine } from "../core/values";

/** The servers that the installs here have found, or were given. */
function knownServers(machine: Machine, root: string): string[] {
  return [ownFolder(machine, "data"), join(root, PROJECT_FOLDER)].flatMap((folder) => {
    const manifest = parseLine(readText(join(folder, "manifest.json")) ?? "");
    return [...listOf(manifest?.servers), ...listOf(fieldsOf(manifest?.choices).mcp)].map(String);
  });
}

const folded = (name: string): string => name.replace(/[^a-z\d]/gi, "-");

/** The tool's own part of `SERVER-TOOL` or `SERVER_TOOL`. Only the server's name can tell where that begins. */
export function toolPartOf(name: string, servers: string[]): string | undefined {
  const fitting = servers.filter((server) => folded(name).startsWith(`${folded(server)}-`));
  const longest = Math.max(0, ...fitting.map((server) => server.length));
  return longest > 0 ? name.slice(longest + 1) : undefined;
}

/** A verb in a server's name says nothing of what its tool does. */
export const withoutServerName = (tool: Tool & { kind: "mcp" }, machine: Machine, root: string): Tool => ({
  ...tool,
  tool: toolPartOf(tool.name, knownServers(machine, root)) ?? tool.tool,
});
