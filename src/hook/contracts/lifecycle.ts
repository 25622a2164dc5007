import { roleNamed } from "../../config/roles";
import type { Verdict } from "../../core/event";
import { findRepository } from "../../core/read";
import type { Role } from "../../core/roles";
import { pruneSessions, type Shelf } from "../../journal/shelf";
import { memoryFor } from "../../memory/notes";
import { takeBaseline } from "../../patch/baseline";
import { noteOpenRun } from "../../patch/open-runs";
import type { Context } from "../context";
import { takeNotes, takeWarnings } from "./inbox";
import { runsOf } from "./runs";
import { takeSnapshot } from "./tree";

/** `/away-team` or `$away-team`, with or without a plugin's prefix, at the start of a prompt. */
const SKILL_CALL = /^\s*[/$]((?:away-team:)?away-team[\w-]*)(?=\s|$)/;

function say(...notes: (string | undefined)[]): Verdict | undefined {
  const text = notes.filter(Boolean).join("\n\n");
  return text ? { kind: "context", text } : undefined;
}

/** Records a run's start. True for the one hook line that gets there first. */
export const openRun = (run: Shelf, role: Role): boolean =>
  run.claim("start", JSON.stringify({ agent: role.name, pool: role.pool?.name, time: Date.now() }));

function onStart(role: Role, run: Shelf, { session, root, cwd, machine, source }: Context): Verdict | undefined {
  session.claim("root", root);
  if (!openRun(run, role)) return undefined;
  run.put("tree", JSON.stringify(takeSnapshot(root) ?? null));
  const checkout = findRepository(cwd);
  if (checkout && role.access === "edit")
    noteOpenRun(machine, run.folder, {
      checkout,
      baseline: takeBaseline(checkout),
      pulse: `${run.folder}/calls.${source}`,
    });
  return say(session.take(`supply.${role.name}`), memoryFor(root, role.name));
}

function onPrompt(text: string, { role, session, root }: Context): Verdict | undefined {
  const invoked = roleNamed(SKILL_CALL.exec(text)?.[1] ?? "", root);
  // No host says in a tool call that a skill is active, so the conversation is marked here.
  if (invoked?.members) session.put("lead", invoked.name);
  const lead = [invoked, role].find((each) => each?.members);
  if (lead) session.claim("root", root);
  return say(takeNotes(session), lead && session.claim("greeted") ? memoryFor(root, lead.name) : undefined);
}

/** Closes the runs that ended with no stop event, as one does when the host's turn cap cuts it off. */
async function closeCutOff(context: Context, only?: string): Promise<void> {
  const open = runsOf(context.session).filter((run) => run.isOpen && (only === undefined || run.id === only));
  if (open.length === 0) return;
  const { closeRun } = await import("./ending");
  for (const run of open) closeRun(run, { outcome: "cut-off" }, context);
}

export async function onLifecycle(context: Context): Promise<Verdict | undefined> {
  const { event, role, run, session } = context;
  if (event.kind === "start") return role && run && onStart(role, run, context);
  if (event.kind === "stop") {
    if (!role || !run) return undefined;
    openRun(run, role);
    return (await import("./ending")).onStop(event.report, role, run, context);
  }
  if (run) return undefined;
  if (event.kind === "prompt") return onPrompt(event.text, context);
  if (event.kind === "returned") {
    if (event.finished) await closeCutOff(context, event.finished);
    return say(takeNotes(session));
  }
  if (event.kind === "session-end" && session.has("root")) {
    await closeCutOff(context);
    pruneSessions(context.machine);
  }
  const warnings = event.kind === "turn-end" ? takeWarnings(session) : undefined;
  return warnings ? { kind: "block", reason: `${warnings}\nTell the user this before you stop.` } : undefined;
}
