import { join } from "node:path";
import type { Host } from "../host";
import { mcpFile } from "../mcp-sources";
import { claudeHeadless } from "./headless";
import { claudeInspection } from "./inspection";
import { claudeMcpSources } from "./mcp";
import { claudePolicy } from "./policy";
import { renderClaude } from "./render";
import { claudeHome } from "./settings";
import { claudeUsage } from "./usage";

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
  render: renderClaude,
  usage: claudeUsage,
  inspection: claudeInspection,
  policy: claudePolicy,
  headless: claudeHeadless,
  marketplace: {
    hasAgents: true,
    verb: "install",
    manifests: ({ folder, ...plugin }) => ({
      [`${folder}/.claude-plugin/plugin.json`]: { ...plugin, author: { name: plugin.name }, license: "MIT" },
      ".claude-plugin/marketplace.json": {
        name: plugin.name,
        description: plugin.description,
        owner: { name: plugin.name },
        plugins: [{ ...plugin, source: `./${folder}` }],
      },
    }),
  },
  hiding: (root, agents) => ({
    path: join(root, ".claude", "settings.local.json"),
    entries: agents.map((name) => ({ kind: "item", at: ["permissions", "deny"], value: `Agent(${name})` })),
  }),
  start: (lead) => `claude --agent ${lead}`,
  trust: (scope) => (scope === "project" ? "accept the folder's trust dialog" : undefined),
  userMcpSources: claudeMcpSources,
  repositoryMcpSources: (folder) => [mcpFile(join(folder, ".mcp.json"))],
};
