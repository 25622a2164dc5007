import type { Denial, Tool } from "../core/event";
import { commonFolderOf } from "../core/repository";
import type { Role } from "../core/roles";
import { atLeast } from "../core/roles";
import { fencedLine } from "../fence/shell";
import type { Area } from "../fence/walls";
import { areasAt } from "../fence/walls";
import { scratchAreas } from "../scratch/areas";
import { scratchAround } from "../scratch/records";
import type { Context } from "./context";

const OTHER_SHELL: Denial = {
  what: "this shell cannot be fenced",
  why: "an unattended agent's commands run behind the fence",
  instead: "Give the whole command to the bash tool, in one call.",
};

/** What this agent may write besides its temp folder: its scratch, or the checkout if its role is to edit that. */
function ownAreas(role: Role, scratchPath: string | undefined, { machine, root }: Context): Area[] {
  const scratch = scratchPath ? scratchAround(machine, scratchPath) : undefined;
  if (scratch) return scratchAreas(scratch);
  return atLeast(role.access, "edit") ? areasAt("write", [root, commonFolderOf(root)]) : [];
}

/** A shell call's command as it runs behind the fence. */
export function behindFence(
  tool: Tool,
  prelude: string,
  file: string,
  role: Role,
  scratch: string | undefined,
  context: Context,
): string | Denial {
  const startsShell = tool.kind === "shell" && /^(bash|monitor)$/i.test(tool.name);
  return startsShell ? fencedLine(tool.command, prelude, file, ownAreas(role, scratch, context)) : OTHER_SHELL;
}
