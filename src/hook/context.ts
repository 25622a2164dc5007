import { basename, isAbsolute } from "node:path";
import { roleNamed, strangerRole } from "../config/roles";
import type { RunContext } from "../contracts/runs";
import type { HookEvent, Wire } from "../core/event";
import { type Machine, ownTempFolder, tempFolder } from "../core/machine";
import { findRepository, realPath } from "../core/read";
import { ACCESS_LEVELS, MAIN_RUN, type Role } from "../core/roles";
import { lowestFirst, shortHash, unique } from "../core/values";
import { Conversation } from "../journal/conversation";
import type { HookArguments } from "./arguments";

/** What needs the whole executable. The script that stands in for a missing one has none of it. */
export type Instruments = typeof import("../contracts/welcome");

/** The mark of a conversation that is the user's own again. The hook line of a lead's skill outlives the skill. */
export const NO_LEAD = "-";

/** All that is known about one hook event. */
export interface Context extends RunContext {
  event: HookEvent;
  wire: Wire;
  /** The folders that a read-only agent may not change. */
  roots: string[];
  /** The caller's role; undefined for an agent that is not ours. */
  role: Role | undefined;
  /** The caller's run. A lead has none. */
  run: string | undefined;
  instruments: (() => Promise<Instruments>) | undefined;
}

export function protectedRoots(cwd: string, started: string | undefined, machine: Machine): string[] {
  const repositories = [started && (findRepository(started) ?? realPath(started)), findRepository(cwd)];
  const known = unique(repositories.flatMap((folder) => (folder ? (originOf(folder, machine) ?? folder) : [])));
  const isTempItself = realPath(cwd) === realPath(tempFolder(machine));
  return known.length > 0 || isTempItself ? known : [realPath(cwd)];
}

/** A scratch is there to be changed. What is protected is the checkout that it copies. */
function originOf(folder: string, machine: Machine): string | undefined {
  if (!folder.includes(basename(ownTempFolder(machine)))) return undefined;
  return (require("../scratch/records") as typeof import("../scratch/records")).scratchAround(machine, folder)
    ?.checkout;
}

function callerOf(event: HookEvent, args: HookArguments, conversation: Conversation, root: string): Role | undefined {
  if (event.agent) return roleNamed(event.agent, root);
  if (!event.agentId && conversation.mark("lead") === NO_LEAD) return undefined;
  const named = args.shared && !event.agentId ? [conversation.mark("lead") ?? []].flat() : args.agents;
  const roles = named.map((name) => roleNamed(name, root) ?? strangerRole(name));
  const [strictest] = lowestFirst(roles, ({ access }) => ACCESS_LEVELS.indexOf(access));
  return strictest ?? (args.shared ? undefined : strangerRole("this agent"));
}

export function contextOf(
  event: HookEvent,
  args: HookArguments,
  given: Pick<Context, "machine" | "host" | "wire" | "instruments">,
): Context {
  const { machine, wire } = given;
  const cwd = event.cwd && isAbsolute(event.cwd) ? event.cwd : machine.cwd;
  const conversation = new Conversation(machine, event.session ?? "unnamed");
  const started = machine.env[wire.projectVariable ?? ""] || conversation.mark("root");
  const roots = protectedRoots(cwd, started, machine);
  const root = roots[0] ?? cwd;
  const [agent = event.agent, run = event.agentId] = (!event.agentId && machine.env[MAIN_RUN]?.split(" ")) || [];
  const role = callerOf({ ...event, agent }, args, conversation, root);
  return { ...given, event, cwd, root, roots, role, conversation, run, source: shortHash(JSON.stringify(args)) };
}
