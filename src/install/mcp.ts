import { messageOf, UsageError, UserError } from "../core/errors";
import { unique, uniqueBy } from "../core/values";
import type { McpGrant, McpSource } from "../hosts/host";

/** Named even when no config has them: a hosted run may add them, and an absent server costs nothing. */
export const ALWAYS_NAMED = ["github", "ado", "azure-devops"];

/** Reads server names from config files. No server is started, and nothing but the names is kept. */
export function discoverServers(sources: McpSource[]): { names: string[]; warnings: string[] } {
  const warnings: string[] = [];
  const names = uniqueBy(sources, ({ file }) => file).flatMap((source) => {
    try {
      return source.names();
    } catch (error) {
      warnings.push(
        `${error instanceof UserError ? error.message : `${source.file}: ${messageOf(error)}`}; its MCP servers are left out.`,
      );
      return [];
    }
  });
  return { names: unique(names).sort(), warnings };
}

/** `server`, `server/tool`, `mcp__server` or `mcp__server__tool`. */
export function parseGrant(text: string): McpGrant {
  // An address may hold a key, so it is not repeated.
  if (/:\/\/|[?=]/.test(text))
    throw new UsageError(
      "An MCP server is given by its name, not by its address. Add it to your host, and name it here.",
    );
  const [server = "", ...rest] = text.startsWith("mcp__")
    ? text.slice(5).split(/__(?!.*__)/)
    : text.split(/\/(?!.*\/)/);
  const tool = rest[0] === "*" ? undefined : rest[0];
  if (!server || tool === "" || /[*\p{Cc}]/u.test(server + (tool ?? ""))) {
    throw new UsageError(
      `${JSON.stringify(text)} is not an MCP server or tool. Write SERVER, SERVER/TOOL or mcp__SERVER__TOOL.`,
    );
  }
  return { server: server === "github-mcp-server" ? "github" : server, tool };
}

export function grantsOf(servers: string[], added: string[], excluded: string[]): McpGrant[] {
  const isExcluded = (server: string): boolean =>
    excluded.some((name) => parseGrant(name).server.toLowerCase() === server.toLowerCase());
  return [...servers.filter((server) => !isExcluded(server)).map((server) => ({ server })), ...added.map(parseGrant)];
}
