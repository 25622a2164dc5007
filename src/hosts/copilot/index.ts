import { join, resolve } from "node:path";
import { listFolder } from "../../core/read";
import type { Host } from "../host";
import { mcpFile } from "../rendering";
import { copilotHeadless } from "./headless";
import { copilotInspection } from "./inspection";
import { copilotPolicy } from "./policy";
import { renderCopilot } from "./render";
import { copilotUsage } from "./usage";

/** Installed plugins lie in `installed-plugins/MARKETPLACE/NAME`. */
function pluginFolders(home: string): string[] {
  const folder = join(home, "installed-plugins");
  return listFolder(folder).flatMap((market) =>
    listFolder(join(folder, market)).map((name) => join(folder, market, name)),
  );
}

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
  pluginAgents: true,
  pluginVerb: "install",
  skillsAgent: "github-copilot",
  render: renderCopilot,
  usage: copilotUsage,
  inspection: copilotInspection,
  policy: copilotPolicy,
  headless: copilotHeadless,
  pluginManifests: ({ folder, ...plugin }) => ({
    [`${folder}/plugin.json`]: { ...plugin, license: "MIT" },
    ".github/plugin/marketplace.json": {
      name: plugin.name,
      owner: { name: plugin.name },
      plugins: [{ ...plugin, source: `./${folder}` }],
    },
  }),
  start: (lead) => `copilot --agent ${lead}`,
  trust: (scope) => (scope === "project" ? "trust the folder, and choose to remember it" : undefined),
  userMcpSources: (_machine, home) =>
    [join(home, "mcp-config.json"), ...pluginFolders(home).map((folder) => join(folder, ".mcp.json"))].map(mcpFile),
  repositoryMcpSources: (root) => [join(root, ".github", "mcp.json"), join(root, ".vscode", "mcp.json")].map(mcpFile),
};
