import { posix } from "node:path";
import type { Denial } from "../../core/event";
import { globMatcher } from "../../core/glob";
import type { Access } from "../../core/roles";
import { holds, nativePath, type Zones } from "../zones";

// Who acts and where, and the objections that writes and git have in common.

export interface Actor {
  name: string;
  access: Access;
  writes?: string[] | undefined;
  /** Whether it may land a proven patch, as a lead may. */
  lands?: boolean | undefined;
  run?: string | undefined;
  workplace?: Workplace | undefined;
}

/** Where an agent with a scratch works. The functions read the disk, so they are asked only when it matters. */
export interface Workplace {
  /** The name under which its scratch is leased. */
  holder: string;
  /** Undefined where the checkout could not be copied. */
  scratch(): string | undefined;
  /** Whether the checkout's settings name a database that tests may not use. */
  hidesDatabase(): boolean;
}

/** What was uncommitted when the agent started, as paths from the repository's root. */
export interface UserWork {
  changed: string[];
  staged: string[];
  /** When that was. */
  since?: number | undefined;
}

export interface Standing {
  actor: Actor;
  zones: Zones;
  /** Undefined when the agent's start was not seen. */
  userWork(checkout: string): UserWork | undefined;
}

export type PolicyObjection = Partial<Denial> & Pick<Denial, "what" | "instead">;

export const REPORT = "Say in your report what should be done; the user can run it, or allow it in the config.";

const matchesGlob = (path: string, globs: string | string[]): boolean => globMatcher(globs)(path);

export function outsideOwnPaths({ actor }: Standing, relative: string, isFolder = false): PolicyObjection | undefined {
  const { name, writes } = actor;
  if (!writes) return undefined;
  const leadsToOwn = isFolder && writes.some((glob) => glob.startsWith(`${relative}/`));
  if (!relative.startsWith("/") && (leadsToOwn || matchesGlob(relative, writes))) return undefined;
  return {
    what: `changes ${relative}`,
    why: `${name} may write only ${writes.join(", ")}`,
    instead: "Name the change and its owner in your report.",
  };
}

export const covers = (relative: string, file: string): boolean =>
  relative === "." || holds(relative, file) || holds(file, relative) || matchesGlob(file, relative);

export const workAt = ({ zones, userWork }: Standing, path: string): UserWork | undefined =>
  userWork(nativePath(zones.rootOf(path) ?? zones.roots[0] ?? path));

/** In our temp folder an agent may change a scratch that no other run has. The rest holds the proofs. */
export function objectInScratches(path: string, { actor, zones }: Standing): PolicyObjection | undefined {
  const [, id] = /^scratch\/([\w-]+)\/./.exec(posix.relative(zones.scratches, path)) ?? [];
  const { leaseOf } = require("../../scratch/records") as typeof import("../../scratch/records");
  const holder = id && leaseOf({ records: nativePath(`${zones.scratches}/records/${id}`) });
  if (id && (!holder || [actor.run, actor.workplace?.holder, id].includes(holder))) return undefined;
  return {
    what: `changes ${path}`,
    why: id ? "that is another run's scratch" : "only the executable keeps scratches and proofs",
    instead: "Work in your own scratch, or in a folder from mktemp -d.",
  };
}

export function keepToScratch(what: string, { actor }: Standing): PolicyObjection | undefined {
  const scratch = actor.workplace?.scratch();
  return scratch
    ? { what, why: "the checkout is the user's", instead: `Work in your scratch, ${scratch}.` }
    : undefined;
}
