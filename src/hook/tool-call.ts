import { checkAccess, type Denial, denialText } from "../access";
import { roleNamed } from "../config/roles";
import { rulesFor } from "../config/rules";
import type { Tool, Verdict } from "../core/event";
import { ACCESS_LEVELS, ACCESS_LIMIT, atLeast } from "../core/roles";
import type { Context } from "./context";
import { userWorkOf } from "./contracts/tree";

async function objection(tool: Tool, context: Context): Promise<Denial | Verdict | undefined> {
  const { role, run, machine, cwd, root, roots, source } = context;
  if (role?.members && run) {
    return {
      what: `${role.name} is running as a subagent`,
      why: "its gates need the user",
      instead: "Return Blocked: the lead must be the main agent.",
    };
  }
  if (tool.kind === "delegate") return (await import("./contracts/delegation")).onDelegation(tool, context);
  if (!role) return undefined;

  const { allow, deny, budget } = rulesFor(role, machine, root);
  run?.append(`calls.${source}`, tool.name || "?");
  if (run && budget && run.lines(`calls.${source}`).length > budget) {
    return {
      what: `all ${budget} tool calls are spent`,
      why: "the host will soon cut you off",
      instead: "Send your report if it is complete; otherwise return Blocked now.",
    };
  }
  const limit = ACCESS_LEVELS.find((level) => level === machine.env[ACCESS_LIMIT] && !atLeast(level, role.access));
  const actor = limit ? { ...role, access: limit, name: `${role.name}, in this unattended run,` } : role;
  const denial = checkAccess(tool, { machine, actor, cwd, roots, allow, deny, userWork: () => userWorkOf(run) });
  if (denial && limit)
    return { ...denial, instead: "Return Blocked if you cannot do without it; `away-team run --push` allows pushing." };
  return denial ?? (role.redacted ? (await import("../access/redacted")).unredactedRead(tool, cwd) : undefined);
}

export async function onToolCall(tool: Tool, context: Context): Promise<Verdict | undefined> {
  const { role, run, session, source } = context;
  // Never denied. It is checked when the agent stops, which is where a host can send it back.
  if (tool.kind === "handback") return void (role && run?.put("handback", tool.report));
  if (tool.kind === "skill" && !role && !run && roleNamed(tool.skill, context.root)?.members)
    session.put("lead", tool.skill);

  const found = await objection(tool, context);
  if (!found || "kind" in found) return found;
  if (role) run?.append(`denials.${source}`, found.what);
  return { kind: "deny", reason: denialText(found) };
}
