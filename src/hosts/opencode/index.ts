import type { Host } from "../host";
import { opencodeHeadless } from "./headless";
import { opencodeInspection } from "./inspection";
import { repositoryMcpSources, userMcpSources } from "./mcp";
import { renderOpencode } from "./render";
import { opencodeHome } from "./settings";
import { opencodeUsage } from "./usage";

export const opencode: Host = {
  id: "opencode",
  title: "OpenCode",
  minimumVersion: "1.19.5",
  home: opencodeHome,
  projectFolder: ".opencode",
  sharedFiles: [".npmrc"],
  instructionsFile: "AGENTS.md",
  projectInstructions: ["AGENTS.md", "CLAUDE.md"],
  addedTables: [],
  skillsAgent: "opencode",
  render: renderOpencode,
  usage: opencodeUsage,
  inspection: opencodeInspection,
  headless: opencodeHeadless,
  start: (lead) => `opencode --agent ${lead}`,
  trust: () => undefined,
  userMcpSources,
  repositoryMcpSources,
};
