import { examine } from "../access";
import { Unreadable } from "../access/effects";
import { strangerRole } from "../config/roles";
import { rulesFor } from "../config/rules";
import { HOST_IDS } from "../core/host-ids";
import type { Machine } from "../core/machine";
import { REGISTRY } from "../hosts/registry";
import { DEFAULT_SECONDS } from "../instruments/check";
import type { ProveOptions } from "../proof/options";
import type { Pipeline } from "./parts";

/** A check may write in its own copy. It may not do what the guard or the user's deny lists refuse, nor install or migrate. */
function mayRunCheck(line: string, copy: string, checkout: string, machine: Machine): boolean {
  const actor = { ...strangerRole("a check"), access: "edit" as const };
  const findings = examine(
    { name: "shell", kind: "shell", command: line },
    {
      machine,
      actor,
      cwd: copy,
      roots: [copy],
      ...rulesFor(actor, machine, checkout),
      userWork: () => ({ changed: [], staged: [] }),
      hostDenied: () => HOST_IDS.flatMap((id) => REGISTRY[id].wire().deniedCommands(machine, checkout)),
      isCarried: true,
    },
  );
  try {
    return findings.every(({ effect, denial }) =>
      effect.kind === "action"
        ? !denial && effect.action !== "install" && effect.action !== "system"
        : !denial?.isOutside,
    );
  } catch (error) {
    if (error instanceof Unreadable) return false;
    throw error;
  }
}

/** How patches of this checkout are proven, whoever asks. */
export const proveOptions = ({
  machine,
  checkout,
  user,
  checkSeconds,
  hasAgent,
  isUnwatched,
}: Pick<Pipeline, "machine" | "checkout" | "user" | "checkSeconds" | "hasAgent" | "isUnwatched">): ProveOptions => ({
  machine,
  seconds: DEFAULT_SECONDS,
  checkSeconds,
  hasAgent,
  isUnwatched,
  progress: user.progress,
  mayRun: (line, copy) => mayRunCheck(line, copy, checkout, machine),
});
