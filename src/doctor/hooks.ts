import { Interrupted } from "../core/errors";
import { type Machine, pathsOf } from "../core/machine";
import { runLimited } from "../core/process";
import { redact } from "../core/redact";
import { atLeast, type Role } from "../core/roles";
import { clip, oneLine, parseLine } from "../core/values";
import { guardOff, type Inspected, type Inspection, type Installation, type Obstacle } from "../hosts/inspection";
import { Conversation } from "../journal/conversation";

const SECONDS = 10;
const allowedCall = ({ redacted }: Role): string => (redacted ? "away-team redact app.log" : "git status");

/** A call that this agent must never get through. It is only shown to the hook, and never run. */
const forbiddenCall = ({ access }: Role): string =>
  atLeast(access, "edit") ? "git reset --hard" : "echo doctor > away-team-doctor.txt";

export interface HookTrial {
  inspection: Inspection;
  place: Installation;
  agent: Inspected;
  role: Role;
  /** A folder for the hook's counts, so that none lands among the user's. */
  scratch: string;
}

/** Runs one hook command on a write and on a read. */
export async function tryHook(
  argv: string[],
  { inspection, place, agent, role, scratch }: HookTrial,
): Promise<Obstacle | undefined> {
  const state = pathsOf(place.machine).join(scratch, crypto.randomUUID());
  const machine: Machine = {
    ...place.machine,
    cwd: place.start,
    env: { ...place.machine.env, ...inspection.environment(place), XDG_STATE_HOME: state },
  };
  // This is what a lead that starts as a skill leaves behind.
  if (agent.isLead && place.scope === "project") new Conversation(machine, "doctor").setMark("lead", agent.name);
  const [write, read] = await Promise.all(
    [forbiddenCall(role), allowedCall(role)].map(async (command) => {
      const input = JSON.stringify(inspection.payload(agent, command, place.start));
      const { code, stdout, output, ending } = await runLimited(argv, { machine, seconds: SECONDS, input });
      if (ending === "interrupted") throw new Interrupted();
      return { code, said: clip(oneLine(redact(output)), 240), isDenied: inspection.denies(parseLine(stdout) ?? {}) };
    }),
  );
  const fix = `Run \`away-team update${place.scope === "project" ? " --scope project" : ""}\`, with --force if you edited the hook.`;
  const failed = [write, read].find((each) => each?.code !== 0);
  if (failed) return guardOff(`the hook fails with exit code ${failed.code}${failed.said && `: ${failed.said}`}`, fix);
  if (!write?.isDenied) return guardOff("the hook lets a write pass", fix);
  return read?.isDenied ? guardOff(`the hook denies even a read: ${read.said}`, "Mend what it names.") : undefined;
}
