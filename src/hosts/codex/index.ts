import { join, resolve } from "node:path";
import { readToml } from "../../core/json-file";
import { fieldsOf } from "../../core/values";
import type { Host, McpSource } from "../host";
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
  home: (machine) => resolve(machine.cwd, machine.env.CODEX_HOME || join(machine.home, ".codex")),
  projectFolder: ".codex",
  sharedFiles: ["hooks.json"],
  instructionsFile: "AGENTS.md",
  projectInstructions: ["AGENTS.md"],
  addedTables: ["hooks.state", "projects", "notice", "tui"],
  pluginAgents: false,
  pluginVerb: "add",
  skillsAgent: "codex",
  modelPrefix: bedrockPrefix,
  render: renderCodex,
  usage: codexUsage,
  inspection: codexInspection,
  policy: codexPolicy,
  headless: codexHeadless,
  pluginManifests: ({ folder, ...plugin }) => ({
    [`${folder}/.codex-plugin/plugin.json`]: plugin,
    ".agents/plugins/marketplace.json": {
      name: plugin.name,
      plugins: [{ name: plugin.name, source: { source: "local", path: `./${folder}` } }],
    },
  }),
  // A profile can live only in the user's own folder.
  start: (lead, scope) => (scope === "global" ? `codex -p ${lead}` : `codex '$${lead} REQUEST'`),
  trust: (scope) =>
    scope === "global"
      ? "approve the hooks when Codex asks (/hooks); until then nothing is guarded"
      : "trust the project, approve its hooks (/hooks), and approve each commit and push",
  userMcpSources: (_machine, home) => serversIn(home),
  repositoryMcpSources: (root) => serversIn(join(root, ".codex")),
};
