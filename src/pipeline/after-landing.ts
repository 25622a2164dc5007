import { spawnSync } from "node:child_process";
import type { Landed } from "../api/events";
import { branchOf } from "../core/git";
import { printable } from "../core/values";
import { shellArgv } from "../instruments/check";
import type { WaitingPatch } from "../store/stories";
import type { Pipeline } from "./parts";
import { agrees } from "./parts";

/** Names the steps that the checkout needs now, and offers to run them. They are the project's code, and so run only on the user's word. */
export async function offerSetUp(
  { proof }: WaitingPatch,
  landed: Landed,
  { checkout, machine, user }: Pipeline,
): Promise<void> {
  const line = proof.setUp.map((step) => (step.startsWith("cd ") ? `(${step})` : step)).join(" && ");
  const isHere = landed.inWorkingFiles || landed.branch === branchOf(checkout);
  if (!line || !isHere) return;
  const note = `Your checkout now needs: ${printable(line)}`;
  landed.notes.push(note);
  user.say(note);
  if (!agrees(user, "Run that now?")) return;
  const [program = "", ...args] = shellArgv(line, machine);
  const { status } = spawnSync(program, args, { cwd: checkout, env: machine.env, stdio: "inherit" });
  if (status !== 0) user.tell("That failed. The patch has landed all the same.");
}
