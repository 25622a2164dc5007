import type { Fields } from "../core/values";
import type { ShellFence } from "../fence/shell";
import type { McpGrant, PreparedAgent } from "./host";
import type { Installation } from "./inspection";

/** One message to a lead, with no terminal. The message itself goes on standard input. */
export interface HostTurn {
  place: Installation;
  lead: string;
  /** The specialist that takes the main thread in place of the lead. */
  specialist: PreparedAgent | undefined;
  /** The crew's agents. */
  agents: Pick<PreparedAgent, "name" | "redacted">[];
  /** Set when the specialist has a scratch, in which the instruments do all its reading and editing. */
  needsOnlyShell: boolean;
  /** Set when its report may come with its proof. */
  mayEndEarly: boolean;
  /** The walls around its agents' shells, which the hook puts up. */
  fence: ShellFence | undefined;
  model: string | undefined;
  /** What it may still cost. */
  dollarsLeft: number | undefined;
  /** Pictures that go with the message. */
  images: string[];
  /** Writes a private file that lasts as long as the turn, and returns its path. */
  fileWith(name: string, content: string): string;
  /** The conversation to go on with. */
  resume: string | undefined;
  /** The id for a new conversation, on a host that takes one. */
  id: string;
  edits: boolean;
  pushes: boolean;
  usesWeb: boolean;
  /** The servers that were found here, or that the user named. */
  mcp: McpGrant[];
  /** Folders outside the repository that the crew's commands use. */
  folders: string[];
  /** The folder that holds the scratches. */
  scratches: string;
  /** Where a commit writes. For a linked worktree, these lie outside it. */
  gitFolders: string[];
}

/** What one line of a host's stream says. `agent` is undefined on the main thread. */
export type Progress =
  | { kind: "conversation"; id: string }
  | { kind: "agent"; agent: string }
  | { kind: "step"; agent: string | undefined; tool: string; input: Fields }
  | { kind: "answer"; text: string }
  /** The host will try a failed request again. */
  | { kind: "waiting"; why: string }
  /** The host stopped at the cost that it was allowed. */
  | { kind: "capped" }
  | { kind: "failure"; message: string };

export interface Headless {
  arguments(turn: HostTurn): string[];
  environment?(turn: HostTurn): Record<string, string | undefined>;
  /** Has the host end the run after the tool call that is under way, with no further request. */
  endEarly?(turn: HostTurn): void;
  /** What must come before the user's words. */
  prefix?(turn: HostTurn): string;
  /** A reader for one stream, which may remember what earlier lines said. */
  reader(): (line: Fields) => Progress[];
  /** Set where the stream names the conversation only at its end, so that we choose the id. */
  takesId?: boolean;
  /** Set where no flag can add to the tools that an agent's file lists. */
  hasFixedTools?: boolean;
  /** Whether the stream shows what subagents do. */
  showsSubagents: boolean;
  /** Whether it knows what its models cost, with no price in our config. */
  knowsMoney?: boolean;
  /** A setting of the user's under which a run could do nothing. */
  obstacle?(place: Installation): string | undefined;
  login: string;
  /** The npm package, and the secret that it takes, for a workflow. Undefined where hooks need a person's approval. */
  unattended?: { package: string; secrets: string[] };
}
