import { join, resolve } from "node:path";
import { readToml } from "../../core/json-file";
import { realPath } from "../../core/read";
import { fieldsOf, textOf } from "../../core/values";
import type { Host, McpSource } from "../host";
import { approvalEdits } from "./approvals";
import { codexHeadless } from "./headless";
import { codexInspection } from "./inspection";
import { codexPolicy } from "./policy";
import { bedrockPrefix } from "./provider";
import { renderCodex } from "./render";
import { codexUsage } from "./usage";

function serversIn(folder: string): McpSource[] {
  const file = join(folder, "config.toml");
  const names = (): string[] =>
    Object.entries(fieldsOf(readToml(file).mcp_servers)).flatMap(([name, server]) =>
      fieldsOf(server).enabled === false ? [] : name,
    );
  return [{ file, names }];
}

export const codex: Host = {
  id: "codex",
  title: "Codex CLI",
  minimumVersion: "0.177.0",
  // Codex follows links in the variable, though not in its default folder, and files approvals under that spelling.
  home: ({ cwd, env, home }) => (env.CODEX_HOME ? realPath(resolve(cwd, env.CODEX_HOME)) : join(home, ".codex")),
  projectFolder: ".codex",
  sharedFiles: ["hooks.json"],
  instructionsFile: "AGENTS.md",
  projectInstructions: ["AGENTS.md"],
  addedTables: ["hooks.state", "projects", "notice", "tui"],
  skillsAgent: "codex",
  userSettings: (home) => ({
    modelPrefix: bedrockPrefix(home),
    instructions: textOf(readToml(join(home, "config.toml")).developer_instructions),
  }),
  render: renderCodex,
  usage: codexUsage,
  inspection: codexInspection,
  policy: codexPolicy,
  headless: codexHeadless,
  marketplace: {
    hasAgents: false,
    verb: "add",
    manifests: ({ folder, ...plugin }) => ({
      [`${folder}/.codex-plugin/plugin.json`]: plugin,
      ".agents/plugins/marketplace.json": {
        name: plugin.name,
        plugins: [{ name: plugin.name, source: { source: "local", path: `./${folder}` } }],
      },
    }),
  },
  // A profile can live only in the user's own folder.
  start: (lead, scope) => (scope === "global" ? `codex -p ${lead}` : `codex '$${lead} REQUEST'`),
  trust: (scope) =>
    scope === "global"
      ? "approve the hooks when Codex asks (/hooks); until then nothing is guarded"
      : "trust the project, approve its hooks (/hooks), and approve each commit and push",
  userMcpSources: (_machine, home) => serversIn(home),
  repositoryMcpSources: (folder) => serversIn(join(folder, ".codex")),
  followUps: approvalEdits,
};
