import { expect, test } from "bun:test";
import { world } from "../support/world";

// The places in which each host keeps its MCP servers. Every row declares one, named `wiki`.

const SERVERS = { mcpServers: { wiki: { command: "true" } } };
const REGISTRY = "~/.claude/plugins/installed_plugins.json";
const installed = (place, more) => ({ plugins: { "docs@shelf": [{ installPath: place.path("~/cached"), ...more }] } });
const fromShelf = (place) => ({
  extraKnownMarketplaces: { shelf: { source: { source: "directory", path: place.path("~/shelf") } } },
  enabledPlugins: { "docs@shelf": true },
});
const SHELF = { name: "shelf", plugins: [{ name: "docs", source: "./docs" }] };

async function basherAfterInstall(host, filesFor) {
  const place = world();
  for (const [path, content] of Object.entries(filesFor(place))) place.put(path, content);
  await place.ok(`install --target ${host} --yes`);
  return place.read(`~/.${host}/agents/away-team-basher${host === "copilot" ? ".agent" : ""}.md`);
}

test.each([
  [
    "a connector of the account",
    () => ({ "~/.claude.json": { claudeAiMcpEverConnected: ["claude.ai Wiki (EU)"] } }),
    "mcp__claude_ai_Wiki_EU__*",
  ],
  [
    "a plugin that names itself",
    (place) => ({ [REGISTRY]: installed(place), "~/cached/.claude-plugin/plugin.json": { name: "Own", ...SERVERS } }),
    "mcp__plugin_Own_wiki__*",
  ],
  [
    "a marketplace's entry",
    (place) => ({ [REGISTRY]: installed(place, { entryDeclarations: SERVERS }) }),
    "mcp__plugin_docs_wiki__*",
  ],
  [
    "a local marketplace",
    (place) => ({
      "~/.claude/settings.json": fromShelf(place),
      "~/shelf/.claude-plugin/marketplace.json": SHELF,
      "~/shelf/docs/.mcp.json": SERVERS,
    }),
    "mcp__plugin_docs_wiki__*",
  ],
])("on Claude Code the agents get the server of %s", async (_where, filesFor, tool) => {
  expect(await basherAfterInstall("claude", filesFor)).toContain(tool);
});

const PLUGIN = "~/.copilot/installed-plugins/_direct/docs";

test.each([
  ["plugin.json", () => ({ [`${PLUGIN}/plugin.json`]: SERVERS })],
  [
    "a file that it names",
    () => ({ [`${PLUGIN}/plugin.json`]: { mcpServers: "./a.json" }, [`${PLUGIN}/a.json`]: SERVERS }),
  ],
  ["mcp.json", () => ({ [`${PLUGIN}/plugin.json`]: {}, [`${PLUGIN}/mcp.json`]: SERVERS })],
  [
    "a local marketplace",
    (place) => ({
      "~/.copilot/settings.json": fromShelf(place),
      "~/shelf/.github/plugin/marketplace.json": SHELF,
      "~/shelf/docs/.mcp.json": SERVERS,
    }),
  ],
])("on Copilot the agents get a plugin's server from %s", async (_where, filesFor) => {
  expect(await basherAfterInstall("copilot", filesFor)).toContain("wiki/*");
});

test("a server that only another project has is not named", async () => {
  const text = await basherAfterInstall("claude", () => ({
    "~/.claude.json": { projects: { "/srv/other": SERVERS } },
  }));
  expect(text).not.toContain("wiki");
});

test("an address in place of a server's name is refused, and its key is saved nowhere", async () => {
  const place = world();
  expect((await place.cli("install --target claude --yes --mcp https://wiki.example/?key=abc")).code).toBe(2);
  expect(place.snapshot()).toEqual({});
});
