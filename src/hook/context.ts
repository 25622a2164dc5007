import { isAbsolute } from "node:path";
import { roleNamed, strangerRole } from "../config/roles";
import type { HookEvent, Wire } from "../core/event";
import { type Machine, tempFolder } from "../core/machine";
import { findRepository, realPath } from "../core/read";
import { ACCESS_LEVELS, type Role } from "../core/roles";
import { shortHash, unique } from "../core/values";
import type { HostId } from "../hosts/registry";
import { type Shelf, sessionShelf } from "../journal/shelf";
import type { HookArguments } from "./arguments";

/** All that is known about one hook event. */
export interface Context {
  event: HookEvent;
  machine: Machine;
  host: HostId;
  wire: Wire;
  cwd: string;
  /** The repository that the conversation is about. */
  root: string;
  /** The folders that a read-only agent may not change. */
  roots: string[];
  /** The caller's role; undefined for an agent that is not ours. */
  role: Role | undefined;
  session: Shelf;
  /** The caller's own shelf; only a subagent has one. */
  run: Shelf | undefined;
  /** Several hook lines may see one event. Each keeps its own counts, under this name, so nothing is counted twice. */
  source: string;
}

export function protectedRoots(cwd: string, started: string | undefined, machine: Machine): string[] {
  const repositories = [started && (findRepository(started) ?? realPath(started)), findRepository(cwd)];
  const known = unique(repositories.flatMap((folder) => folder || []));
  const isTempItself = realPath(cwd) === realPath(tempFolder(machine));
  return known.length > 0 || isTempItself ? known : [realPath(cwd)];
}

function callerOf(event: HookEvent, args: HookArguments, session: Shelf, root: string): Role | undefined {
  if (event.agent) return roleNamed(event.agent, root);
  const named = args.shared && !event.agentId ? session.lines("lead") : args.agents;
  const roles = named.map((name) => roleNamed(name, root) ?? strangerRole(name));
  const [strictest] = roles.sort((a, b) => ACCESS_LEVELS.indexOf(a.access) - ACCESS_LEVELS.indexOf(b.access));
  return strictest ?? (args.shared ? undefined : strangerRole("this agent"));
}

export function contextOf(
  event: HookEvent,
  args: HookArguments,
  machine: Machine,
  sender: { host: HostId; wire: Wire },
): Context {
  const cwd = event.cwd && isAbsolute(event.cwd) ? event.cwd : machine.cwd;
  const session = sessionShelf(machine, event.session ?? "unnamed");
  const started = machine.env[sender.wire.projectVariable ?? ""] || session.read("root");
  const roots = protectedRoots(cwd, started, machine);
  const root = roots[0] ?? cwd;
  const run = event.agentId ? session.within("runs", event.agentId) : undefined;
  const source = shortHash(JSON.stringify(args));
  return {
    event,
    machine,
    ...sender,
    cwd,
    root,
    roots,
    role: callerOf(event, args, session, root),
    session,
    run,
    source,
  };
}
