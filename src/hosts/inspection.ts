import type { Machine } from "../core/machine";
import { type Fields, fieldsOf, listOf, textOf } from "../core/values";
import type { Scope } from "./host";

/** One host's part of one install. */
export interface Installation {
  machine: Machine;
  scope: Scope;
  /** The repository that the host would start in. */
  root: string;
  /** The folder of it that the host would start in. */
  start: string;
  /** The host's settings folder for this user. */
  home: string;
  /** Where the install's files are: `home`, or the host's folder in the repository. */
  folder: string;
}

export interface Inspected {
  name: string;
  isLead: boolean;
  /** The lead of its crew, if that has one. */
  lead: string | undefined;
}

/** Something that keeps the guard from working. With `advisory`, it still works in part. */
export interface Obstacle {
  state: "advisory" | "off";
  problem: string;
  fix: string;
}

export const guardOff = (problem: string, fix: string): Obstacle => ({ state: "off", problem, fix });
export const guardPartial = (problem: string, fix: string): Obstacle => ({ state: "advisory", problem, fix });

/** A host's file, parsed. A missing one has no fields, and a script has its `text`. */
export type Opener = (path: string) => Fields;

/** What `doctor` needs to know of a host. */
export interface Inspection {
  /** The folders that agents load from. The first to define a name wins. */
  agentFolders(place: Installation): string[];
  /** The files in those folders that define agents. */
  agentGlob: string;
  agentFile(agent: Inspected, place: Installation): string;
  /** The commands that run before a tool call of this agent, as the host would start them. */
  hooks(agent: Inspected, place: Installation, open: Opener): string[][];
  /** What the host sends them when this agent calls the shell. */
  payload(agent: Inspected, command: string, cwd: string): Fields;
  /** The variables that the host sets for them. */
  environment(place: Installation): Record<string, string>;
  /** Whether the host would read this output as a denial. */
  denies(output: Fields): boolean;
  /** What stands in the way of all agents. */
  obstacles?(place: Installation): Obstacle[];
  /** What may stand in the way of one and not another. */
  obstaclesTo?(agent: Inspected, place: Installation): Obstacle[];
}

export interface Handler {
  handler: Fields;
  matcher: string | undefined;
  /** Its group's index and its own. */
  position: [number, number];
}

/** Our handlers for one event, in the layout that Claude Code and Codex share. */
export const ourHandlers = (settings: Fields, event: string): Handler[] =>
  listOf(fieldsOf(settings.hooks)[event]).flatMap((group, at) =>
    listOf(fieldsOf(group).hooks).flatMap((handler, index): Handler[] =>
      isOurs(handler)
        ? [{ handler: fieldsOf(handler), matcher: textOf(fieldsOf(group).matcher), position: [at, index] }]
        : [],
    ),
  );

export const isOurs = (handler: unknown): boolean => /guard.*--host/.test(JSON.stringify(handler));

export function seesShell({ matcher }: Handler): boolean {
  try {
    return !matcher || matcher === "*" || new RegExp(matcher).test("Bash");
  } catch {
    return false;
  }
}

export const snakePayload = (agent: Fields, command: string, cwd: string): Fields => ({
  session_id: "doctor",
  cwd,
  hook_event_name: "PreToolUse",
  tool_name: "Bash",
  tool_input: { command },
  tool_use_id: "doctor",
  ...agent,
});

export const snakeDenies = (output: Fields): boolean =>
  fieldsOf(output.hookSpecificOutput).permissionDecision === "deny";

/** The first of these files, the one with most say first, that sets `disableAllHooks`. */
export function hooksDisabledBy(files: string[], open: Opener): Obstacle[] {
  const file = files.find((each) => typeof open(each).disableAllHooks === "boolean");
  return file && open(file).disableAllHooks ? [guardOff(`${file} sets disableAllHooks`, "Remove that setting.")] : [];
}
