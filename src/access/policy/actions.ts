import { type Access, atLeast, PRODUCT } from "../../core/roles";
import type { Action, Effect } from "../effects";
import { type PolicyObjection, REPORT, type Standing } from "./standing";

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

/** A scratch is without the database's settings, and the checkout has them. */
function objectToRunningBesideDatabase(
  effect: Effect & { kind: "action" },
  { actor, zones }: Standing,
): PolicyObjection | undefined {
  if (effect.action !== "run" || effect.by.startsWith(PRODUCT) || !actor.workplace?.hidesDatabase()) return undefined;
  if (!effect.folder || zones.of(effect.folder, false).zone !== "repository") return undefined;
  return {
    what: "runs code in the checkout",
    why: "its settings name a database that the user has not opened to tests",
    instead: "Run it in your scratch, with `away-team check`.",
  };
}

export function objectToAction(effect: Effect & { kind: "action" }, standing: Standing): PolicyObjection | undefined {
  const { actor } = standing;
  const { needs, ...objection } = ACTIONS[effect.action];
  if (!needs) return { ...objection, why: "no crew agent may do that" };
  return atLeast(actor.access, needs) ? objectToRunningBesideDatabase(effect, standing) : objection;
}
