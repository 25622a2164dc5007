import type { ModelChoice } from "../catalog/models";
import type { Agent, Skill } from "../catalog/schema";
import type { HostId } from "../core/host-ids";
import type { Machine } from "../core/machine";
import type { Output, OwnFile, SharedFile } from "../core/output";
import type { Role } from "../core/roles";
import type { Headless } from "./headless";
import type { Inspection } from "./inspection";
import type { Policy } from "./policy";
import type { UsageLogs } from "./usage";

export const SCOPES = ["global", "project"] as const;
export type Scope = (typeof SCOPES)[number];

/** What a user has set in a host that our files must follow. */
export interface UserSettings {
  /** What their provider wants in front of a model's name. */
  modelPrefix?: string | undefined;
  /** Their own instructions, where a lead's would take their place. */
  instructions?: string | undefined;
}

/** Where a rendering goes. Only a global one may name an absolute path. */
export type RenderTarget =
  | ({ scope: "global"; folder: string; executable: string; platform: NodeJS.Platform } & UserSettings)
  /** `folder` is the repository's root, or the plugin's. */
  | { scope: "project" | "plugin"; folder: string };

export interface PreparedAgent extends Omit<Agent, "tier" | "effort" | "skills">, ModelChoice {
  prompt: string;
  role: Role;
  skills: Skill[];
}

/** A whole MCP server, or one of its tools. */
export interface McpGrant {
  server: string;
  tool?: string | undefined;
}

export interface Rendering {
  destination: RenderTarget;
  /** The host's own folder there. */
  folder: string;
  agents: PreparedAgent[];
  /** Those of the agents that lead a crew. */
  leads: PreparedAgent[];
  skills: Skill[];
  mcp: McpGrant[];
  /** The folder of scratches, if the user has agreed to approve edits there, and our reading commands, ahead. */
  preApproved: string | undefined;
  /** What stands in for the base prompt, on a host that lets one be set. */
  basePrompt: string;
  /** The lead to make the project's default agent, where the host has such a setting. */
  defaultAgent: string | undefined;
}

/** A config file that names MCP servers, and how to read their names from it. */
export interface McpSource {
  file: string;
  names(): string[];
}

/** A text is undefined where there is no file. */
export interface FileEdit {
  path: string;
  before: string | undefined;
  after: string | undefined;
}

/** All that is particular to one host, apart from its hook wire. */
export interface Host {
  id: HostId;
  title: string;
  /** The oldest version on which every hook that we write is known to work. */
  minimumVersion: string;
  /** The folder of the user's settings. */
  home(machine: Machine): string;
  /** The folder of a repository's settings. */
  projectFolder: string;
  /** The files, by their path in either folder, that others own too. */
  sharedFiles: string[];
  /** Where a companion's line of instructions goes, in the user's folder. */
  instructionsFile: string;
  /** The files of a repository that it loads as instructions. */
  projectInstructions: string[];
  /** TOML tables that the host writes into our files, such as its record of approved hooks. */
  addedTables: string[];
  /** Whether a project can name the agent that a conversation starts with. */
  hasDefaultAgent?: boolean;
  /** Whether it takes approvals ahead that are narrow enough. */
  hasPreApproval?: boolean;
  /** Undefined for a host that has no marketplaces. */
  marketplace?: Marketplace;
  /** The host's name for `npx skills`, where a companion comes as a skill and not as a plugin. */
  skillsAgent?: string;
  userSettings?(home: string): UserSettings;
  render(rendering: Rendering): Output[];
  usage: UsageLogs;
  inspection: Inspection;
  /** Undefined where no administrator's setting switches hooks off. */
  policy?: Policy;
  headless: Headless;
  /** The personal settings with which one clone hides a project's agents, on a host that has such. */
  hiding?(root: string, agents: string[]): SharedFile;
  /** The command that starts a lead. */
  start(lead: string, scope: Scope): string;
  /** What the user must approve before the hooks run. */
  trust(scope: Scope): string | undefined;
  /** The configs of MCP servers that lie outside a repository, for a start in any of these folders. */
  userMcpSources(machine: Machine, home: string, folders: string[]): McpSource[];
  /** Those that a folder of a repository may hold. */
  repositoryMcpSources(folder: string): McpSource[];
  /** The user's files, as they must be after our edit of a shared file for the user's own hooks to go on working. */
  followUps?(edit: FileEdit, home: string): OwnFile[];
}

export interface Marketplace {
  /** Whether a plugin can carry agents. */
  hasAgents: boolean;
  /** The word after `plugin` that installs one. */
  verb: string;
  /** A plugin's manifest, and the marketplace's that lists it, by their paths from the checkout's root. */
  manifests(plugin: PluginInfo): Record<string, unknown>;
}

export interface PluginInfo {
  name: string;
  version: string;
  description: string;
  /** The plugin's folder, from the checkout's root. */
  folder: string;
}
