import { posix } from "node:path";
import type { Denial } from "../core/event";
import { globMatcher } from "../core/glob";
import { type Access, atLeast, PRODUCT } from "../core/roles";
import { clip, oneLine } from "../core/values";
import type { WriteKind } from "./effects";
import { type Action, type Effect, UNKNOWN } from "./effects";
import { isSetupFile } from "./setup-files";
import { holds, nativePath, statOf, type Zones } from "./zones";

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

const REPORT = "Say in your report what should be done; the user can run it, or allow it in the config.";

/** The least access that each action needs. An action with none is for the user alone. */
const ACTIONS: Record<Action, { needs?: Access; what: string; instead: string }> = {
  run: {
    needs: "probe",
    what: "runs code",
    instead: "Read and search only, or hand this to an agent that may run it.",
  },
  install: {
    needs: "edit",
    what: "installs or removes software",
    instead: "Use what is installed, or install under the temp folder.",
  },
  system: { needs: "edit", what: "changes a database or a service", instead: REPORT },
  machine: {
    what: "changes this machine's settings",
    instead: `Pass the setting to the one command that needs it. ${REPORT}`,
  },
  destroy: {
    what: "destroys data that git cannot bring back",
    instead: `Use a test database, or a new one under the temp folder. ${REPORT}`,
  },
  kill: {
    what: "ends processes by name or pattern, the user's among them",
    instead: "End only what you started, by its id: `CMD & echo $!`, then `kill ID`.",
  },
  push: {
    needs: "publish",
    what: "pushes",
    instead: "Leave the commit local: the pr-writer pushes, once the user agrees.",
  },
  "pull-request": {
    needs: "publish",
    what: "writes to a pull request or a discussion",
    instead: "Put the text in your report.",
  },
  "force-push": { what: "overwrites or deletes remote history", instead: "Add a commit and push that." },
  merge: {
    what: "merges, approves, closes, or pushes to the main branch",
    instead: "Push a branch of its own, and leave the merge to the user.",
  },
  remote: {
    what: "deploys, publishes or changes something on a server",
    instead: `Reads, plans, dry runs and a new issue are allowed there. ${REPORT}`,
  },
  setup: { what: "changes the crew's own setup", instead: "Ask the user to run it." },
  "user-only": { what: "lands or drops a patch that only the user can answer for", instead: "Ask the user to run it." },
  unreadable: {
    what: "runs commands that cannot be checked first",
    instead:
      "Name the program and its arguments in plain words, or save the script to a file in one call and run that file in the next.",
  },
  forbidden: { what: "is denied by the away-team config", instead: "Do without it, or return Blocked." },
  "host-forbidden": { what: "is denied by the user's rules in the host", instead: "Do without it, or return Blocked." },
};

type Objection = Partial<Denial> & Pick<Denial, "what" | "instead">;

const matchesGlob = (path: string, globs: string | string[]): boolean => globMatcher(globs)(path);

function outsideOwnPaths({ actor }: Standing, relative: string, isFolder: boolean): Objection | undefined {
  if (!actor.writes) return undefined;
  if (
    !relative.startsWith("/") &&
    (matchesGlob(relative, actor.writes) || (isFolder && actor.writes.some((glob) => glob.startsWith(`${relative}/`))))
  )
    return undefined;
  return {
    what: `changes ${relative}`,
    why: `${actor.name} may write only ${actor.writes.join(", ")}`,
    instead: "Name the change and its owner in your report.",
  };
}

const covers = (relative: string, file: string): boolean =>
  relative === "." || holds(relative, file) || holds(file, relative) || matchesGlob(file, relative);

/** Where builds and package managers keep what they fetch. */
const CACHE =
  /\/(\.(cache|npm|pnpm-store|m2\/repository|gradle\/caches|cargo\/(registry|git)|nuget\/packages|virtualenvs|venvs?|pyenv\/versions)|go\/pkg|Library\/Caches|envs)(\/|$)/;

const workAt = ({ zones, userWork }: Standing, path: string): UserWork | undefined =>
  userWork(nativePath(zones.rootOf(path) ?? zones.roots[0] ?? path));

/** In our temp folder an agent may change a scratch that no other run has. The rest holds the proofs. */
function objectInScratches(path: string, { actor, zones }: Standing): Objection | undefined {
  const [, id] = /^scratch\/([\w-]+)\/./.exec(posix.relative(zones.scratches, path)) ?? [];
  const { leaseOf } = require("../patch/scratch/store") as typeof import("../patch/scratch/store");
  const holder = id && leaseOf({ records: nativePath(`${zones.scratches}/records/${id}`) });
  if (id && (!holder || [actor.run, actor.workplace?.holder, id].includes(holder))) return undefined;
  return {
    what: `changes ${path}`,
    why: id ? "that is another run's scratch" : "only the executable keeps scratches and proofs",
    instead: "Work in your own scratch, or in a folder from mktemp -d.",
  };
}

/** A path in a scratch, from the top of the copy. */
const pathInScratch = (path: string, { zones }: Standing): string =>
  posix.relative(zones.scratches, path).split("/").slice(3).join("/") || ".";

function keepToScratch(what: string, { actor }: Standing): Objection | undefined {
  const scratch = actor.workplace?.scratch();
  return scratch
    ? { what, why: "the checkout is the user's", instead: `Work in your scratch, ${scratch}.` }
    : undefined;
}

function objectToWrite(effect: Effect & { kind: "write" }, standing: Standing): Objection | undefined {
  const { actor, zones } = standing;
  const removes = effect.how === "remove";
  const { zone, path } = zones.of(effect.path, removes || effect.how === "tree", !removes);
  if (zone === "device" || (zone === "temp" && atLeast(actor.access, "probe"))) return undefined;
  if (zone === "scratches" && atLeast(actor.access, "probe"))
    return (
      objectInScratches(path, standing) ??
      outsideOwnPaths(standing, pathInScratch(path, standing), effect.how === "folder")
    );
  const relative = zones.relative(path);
  const shown =
    zone === "unknown"
      ? "a path that is not known until it runs"
      : relative === "."
        ? "files in the repository"
        : relative;
  const what = `${removes ? "removes" : "writes"} ${shown}`;
  if (actor.access === "look")
    return { what, instead: "Print the result, or hand the change to an agent that may edit." };
  if (actor.access === "probe") return { what, instead: "Work in your scratch, or in a folder from mktemp -d." };

  if (zone === "settings" || isSetupFile(relative, removes))
    return { what, why: "that is the crew's own setup", instead: "Ask the user to change it." };
  if (zone === "elsewhere" && (removes || !CACHE.test(path)))
    return {
      what,
      why: "that is outside the repository",
      instead: `Work in the repository, or in a folder from mktemp -d. ${REPORT}`,
    };
  const strays = zone === "repository" ? keepToScratch(what, standing) : undefined;
  if (strays) return strays;
  const loss = zone === "repository" ? lossAt(path, effect.how, standing) : undefined;
  return loss ? { what, ...loss } : outsideOwnPaths(standing, relative, effect.how === "folder");
}

/** What of the user's a change in the repository would destroy. */
function lossAt(path: string, how: WriteKind, standing: Standing): Pick<Denial, "why" | "instead"> | undefined {
  const relative = standing.zones.relative(path);
  const removes = how === "remove";
  // In another worktree this takes its baseline, before the agent's first write there.
  const work = workAt(standing, path);
  if (removes && (/^(\.|\*|\.git(\/.*)?|\/.*)$/.test(relative) || work?.changed.some((file) => covers(relative, file))))
    return {
      why: "that would destroy the user's uncommitted work",
      instead: "Remove only files that you made, by name.",
    };
  const root = standing.zones.rootOf(path);
  const { keepsakeAt } = require("./ignored") as typeof import("./ignored");
  const kept = root && (removes || how === "file") && keepsakeAt(root, relative, removes, work?.since);
  return kept
    ? {
        why: `git ignores ${kept}, and cannot bring it back`,
        instead: `Work on a copy under the temp folder. ${REPORT}`,
      }
    : undefined;
}

const KEEP_WORK = "that would take the user's uncommitted work with it";

function objectToGit(effect: Effect & { kind: "git" }, standing: Standing): Objection | undefined {
  const { actor, zones } = standing;
  const folder = zones.of(effect.folder, false);
  if (atLeast(actor.access, "probe") && folder.zone === "temp") return undefined;
  if (atLeast(actor.access, "probe") && folder.zone === "scratches") return objectInScratches(folder.path, standing);
  if (!atLeast(actor.access, "edit")) {
    const instead =
      actor.access === "probe"
        ? "Read old versions with git show, or work in a clone under the temp folder."
        : "Hand it to an agent that may edit.";
    return { what: "changes the repository", instead };
  }
  const strays = keepToScratch("changes the repository", standing);
  if (strays) return strays;
  const paths = effect.paths.map((path) => zones.of(path, false, false).path);
  const work = workAt(standing, folder.path);
  const touchesWork = (path: string): boolean =>
    work?.changed.some((file) => covers(zones.relative(path), file)) ?? true;
  if (effect.action === "discard" || (effect.action === "restore" && paths.some(touchesWork))) {
    return {
      what: "discards changes",
      why: KEEP_WORK,
      instead: "Undo your own edits by editing; `away-team verify` tests without the fix.",
    };
  }
  if (effect.action === "stage-all" || paths.some((path) => statOf(path)?.isDirectory() && touchesWork(path))) {
    return { what: "stages files that you did not name", why: KEEP_WORK, instead: "Name each of your own files." };
  }
  if (folder.zone === "elsewhere" || folder.zone === "settings")
    return {
      what: `changes ${folder.path}`,
      why: "that is outside the repository",
      instead: `Work in a clone under the temp folder. ${REPORT}`,
    };
  const mixed =
    effect.action === "stage" || effect.action === "commit"
      ? paths.find((path) => work && touchesWork(path))
      : undefined;
  if (mixed)
    return {
      what: `takes all of ${zones.relative(mixed)}`,
      why: "the user has unfinished work in that file",
      instead: "Leave your change there uncommitted, and say so in your report.",
    };
  if (effect.action === "commit" && paths.length === 0 && work?.staged.length) {
    return {
      what: `would also commit ${work.staged[0]}`,
      why: "the user staged that",
      instead: "Use `git commit -m MESSAGE -- YOUR_FILES`.",
    };
  }
  return paths.map((path) => outsideOwnPaths(standing, zones.relative(path), false)).find(Boolean);
}

/** A scratch is without the database's settings, and the checkout has them. */
function objectToRunningBesideDatabase(
  effect: Effect & { kind: "action" },
  { actor, zones }: Standing,
): Objection | undefined {
  if (effect.action !== "run" || effect.by.startsWith(PRODUCT) || !actor.workplace?.hidesDatabase()) return undefined;
  if (!effect.folder || zones.of(effect.folder, false).zone !== "repository") return undefined;
  return {
    what: "runs code in the checkout",
    why: "its settings name a database that the user has not opened to tests",
    instead: "Run it in your scratch, with `away-team check`.",
  };
}

function objectToAction(effect: Effect & { kind: "action" }, standing: Standing): Objection | undefined {
  const { actor } = standing;
  const { needs, ...objection } = ACTIONS[effect.action];
  if (!needs) return { ...objection, why: "no crew agent may do that" };
  return atLeast(actor.access, needs) ? objectToRunningBesideDatabase(effect, standing) : objection;
}

function objectionTo(effect: Effect, standing: Standing): Objection | undefined {
  switch (effect.kind) {
    case "write":
      return objectToWrite(effect, standing);
    case "git":
      return objectToGit(effect, standing);
    case "action":
      return objectToAction(effect, standing);
    case "land":
      return standing.actor.lands || (effect.publishes && standing.actor.access === "publish")
        ? undefined
        : {
            what: "commits a patch",
            why: "only a lead may do that, in a run that may edit",
            instead: "Leave the patch waiting, and report.",
          };
  }
}

/** Why this agent may not have this effect, or undefined when it may. */
export function objectTo(effect: Effect, standing: Standing): Denial | undefined {
  const objection = objectionTo(effect, standing);
  if (!objection) return undefined;
  const { name, access } = standing.actor;
  const subject = effect.by.startsWith("a ") ? effect.by : `\`${clip(effect.by, 60)}\``;
  const what = oneLine(`${subject} ${clip(objection.what, 160)}`).replaceAll(UNKNOWN, "…");
  return { why: `${name} has ${access} access`, ...objection, what };
}
