import type { Machine } from "./machine";
import type { Fields } from "./values";

/** A tool call, with nothing left in it that is particular to a host. `name` is the host's own. */
export type Tool = { name: string } & (
  | { kind: "shell" | "powershell"; command: string }
  | { kind: "edit"; path: string }
  | { kind: "patch"; patch: string }
  | { kind: "mcp"; tool: string; input: Fields }
  | Delegation
  | { kind: "handback"; report: string }
  | { kind: "skill"; skill: string }
  /** Starts work that no hook would see. */
  | { kind: "escape" }
  | { kind: "broken"; problem: string }
  | { kind: "other" }
);

export interface Delegation {
  kind: "delegate";
  agent: string;
  /** Undefined when the host hands the hook encrypted text. */
  handOff: string | undefined;
  task?: string | undefined;
  overridesModel: boolean;
  /** What to change so that the child starts without the caller's history, if it would not. */
  inheritsHistory?: string | undefined;
}

export type Happening =
  | { kind: "tool"; tool: Tool }
  /** `task` is the name that the delegating call gave, where the host tells it. */
  | { kind: "start"; task?: string | undefined }
  | { kind: "stop"; report: string }
  /** A delegating call returned. `finished` is the agent that it ran to the end. */
  | { kind: "returned"; finished?: string | undefined }
  | { kind: "prompt"; text: string }
  | { kind: "turn-end" }
  | { kind: "session-end" }
  | { kind: "other" };

export type HookEvent = Happening & {
  /** The id of the whole conversation. */
  session: string | undefined;
  cwd: string | undefined;
  agent: string | undefined;
  /** Set only in a subagent. */
  agentId: string | undefined;
};

export interface Denial {
  /** Set where the run may make no more calls of any kind. */
  isSpent?: boolean;
  what: string;
  why: string;
  instead: string;
  /** Set for a write beyond the repository, the temp folder and the scratches. */
  isOutside?: boolean;
}

export const denialText = ({ what, why, instead }: Denial): string => `Denied: ${what}, and ${why}.\n${instead}`;

/** There is no verdict that allows: that would skip the user's own approval. */
export type HookVerdict =
  | { kind: "deny"; reason: string }
  /** Sends an agent that wants to stop back to work. */
  | { kind: "block"; reason: string }
  | { kind: "context"; text: string }
  /** The call goes ahead with these of its arguments changed. */
  | { kind: "rewrite"; changes: { prompt: string } | { command: string } };

/** How one host talks to its hooks. */
export interface Wire {
  read(payload: Fields): HookEvent;
  write(verdict: HookVerdict, payload: Fields): Fields;
  /** Whether a hook can change a call's input without also approving the call. */
  rewrites: boolean;
  /** Set where a payload names the agent that the host was started with, so that one with none has only a skill. */
  namesMainAgent?: boolean;
  /** The variable that holds the folder where the conversation started. */
  projectVariable?: string;
  /** The variable that moves the folder of its settings. */
  homeVariable: string;
  /** The folders of its settings, from a home or a repository. */
  settingsFolders: string[];
  /** The files there that can switch the guard off, besides our own. One that starts with `/` lies beside the folder. */
  setupFiles: string[];
  /** The shell commands that its own settings deny. */
  deniedCommands(machine: Machine, root: string): RegExp[];
  /** Whether it sent this payload, to a hook that was written for another host. */
  hasSent?(payload: Fields): boolean;
}
