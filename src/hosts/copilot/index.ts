import { join, resolve } from "node:path";
import type { Host } from "../host";
import { mcpFile } from "../mcp-sources";
import { copilotHeadless } from "./headless";
import { copilotInspection } from "./inspection";
import { copilotMcpSources } from "./mcp";
import { copilotPolicy } from "./policy";
import { renderCopilot } from "./render";
import { copilotUsage } from "./usage";

export const copilot: Host = {
  id: "copilot",
  title: "Copilot CLI",
  minimumVersion: "1.0.97",
  home: (machine) => resolve(machine.cwd, machine.env.COPILOT_HOME || join(machine.home, ".copilot")),
  projectFolder: ".github",
  sharedFiles: [],
  instructionsFile: "copilot-instructions.md",
  projectInstructions: ["AGENTS.md", ".github/copilot-instructions.md"],
  addedTables: [],
  skillsAgent: "github-copilot",
  render: renderCopilot,
  usage: copilotUsage,
  inspection: copilotInspection,
  policy: copilotPolicy,
  headless: copilotHeadless,
  marketplace: {
    hasAgents: true,
    verb: "install",
    manifests: ({ folder, ...plugin }) => ({
      [`${folder}/plugin.json`]: { ...plugin, license: "MIT" },
      ".github/plugin/marketplace.json": {
        name: plugin.name,
        owner: { name: plugin.name },
        plugins: [{ ...plugin, source: `./${folder}` }],
      },
    }),
  },
  start: (lead) => `copilot --agent ${lead}`,
  trust: (scope) => (scope === "project" ? "trust the folder, and choose to remember it" : undefined),
  userMcpSources: (_machine, home) => copilotMcpSources(home),
  repositoryMcpSources: (folder) =>
    [".mcp.json", ".github/mcp.json", ".vscode/mcp.json"].map((name) => mcpFile(join(folder, name))),
};
