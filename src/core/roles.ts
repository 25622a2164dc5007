export const ACCESS_LEVELS = ["look", "probe", "edit", "publish"] as const;
export type Access = (typeof ACCESS_LEVELS)[number];

export const atLeast = (access: Access, needed: Access): boolean =>
  ACCESS_LEVELS.indexOf(access) >= ACCESS_LEVELS.indexOf(needed);

export const TIERS = ["cheap", "balanced", "strong"] as const;
export type Tier = (typeof TIERS)[number];

export const PRODUCT = "away-team";

/** Plugin agents are `away-team:NAME`. */
export const bareName = (agent: string): string => agent.replace(`${PRODUCT}:`, "");

/** An agent's name without the prefix that all of ours share. */
export const shortName = (agent: string): string => agent.replace(`${PRODUCT}-`, "");

/** The roles of a repository's installed agents, in its `.away-team` folder. Installs write it, and the hook reads it. */
export const ROSTER_FILE = "roster.json";

/** What the hook needs to know of an agent. */
export interface Role {
  name: string;
  access: Access;
  writes?: string[] | undefined;
  /** Tool calls per run. A lead has none. */
  budget?: number | undefined;
  /** The reports that it may answer with, besides Blocked. */
  reports: string[];
  /** The reports of which its brief must hold one. */
  input: string[];
  /** Set on a lead: the agents that it may call. */
  members?: string[] | undefined;
  /** Set on a member of a crew that limits how many of them run at once. */
  pool?: { name: string; size: number } | undefined;
  /** It works in a scratch, and gets the brief for its hand-off. Those that may edit share their conversation's scratch. */
  scratch?: boolean | undefined;
  /** It may read files only through `away-team redact`. */
  redacted?: boolean | undefined;
}

export interface ReportFormat {
  heading: string;
  fields: Record<string, string>;
  cites: string[];
  optional: string[];
  /** The fields that a recorded proof makes needless. */
  unlessProven: string[];
  mustCite: boolean;
  choices: Record<string, string[]>;
}

export const MAX_REPORT_LENGTH = 4000;

export interface Roster {
  roles: Record<string, Role>;
  reports: Record<string, ReportFormat>;
}

/** The variable by which `run` and `triage` lower every agent's access. A host hands it on to its hooks. */
export const ACCESS_LIMIT = "AWAY_TEAM_ACCESS_LIMIT";

/** The variable by which `fix` tells the hook whose run the main thread is, as `AGENT RUN`. */
export const MAIN_RUN = "AWAY_TEAM_RUN";

/** The variable by which `fix` names the scratch that the instruments work in when they are given no --in. */
export const OWN_SCRATCH = "AWAY_TEAM_SCRATCH";

/** The variable that names the folder in which an agent's instruments can ask the pipeline that started it. */
export const MAILBOX = "AWAY_TEAM_MAILBOX";

/** The variable that names the file with the walls for an agent's shell, and the one that is set behind any. */
export const FENCE_FILE = "AWAY_TEAM_FENCE";
export const IN_FENCE = "AWAY_TEAM_IN_FENCE";
