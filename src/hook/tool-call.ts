import { existsSync } from "node:fs";
import { judge, type Situation } from "../access";
import type { Workplace } from "../access/policy/standing";
import { roleNamed } from "../config/roles";
import { rulesFor } from "../config/rules";
import { messageOf } from "../core/errors";
import { type Denial, denialText, type HookVerdict, type Tool } from "../core/event";
import { quoteShell } from "../core/quote";
import { isInside } from "../core/read";
import { ACCESS_LEVELS, ACCESS_LIMIT, atLeast, FENCE_FILE, OWN_SCRATCH, type Role } from "../core/roles";
import type { JournalEvent } from "../journal/events";
import type { Context } from "./context";

const record = (context: Context, event: JournalEvent): void =>
  (require("../journal/file") as typeof import("../journal/file")).append(context.conversation, event);

function userWorkIn({ conversation, run }: Context): Situation["userWork"] {
  return (checkout) => {
    const { baselineFor } = require("../contracts/facts/baselines") as typeof import("../contracts/facts/baselines");
    const baseline = run === undefined ? undefined : baselineFor(conversation, run, checkout);
    return baseline && { changed: Object.keys(baseline.uncommitted), staged: baseline.staged, since: baseline.time };
  };
}

function workplaceOf(role: Role, { conversation, machine, run = "" }: Context): Workplace {
  const holder = role.access === "edit" ? conversation.scratchHolder : run;
  return {
    holder,
    scratch() {
      const { allScratches, leaseOf } = require("../scratch/records") as typeof import("../scratch/records");
      return allScratches(machine).find((each) => leaseOf(each) === holder)?.path;
    },
    hidesDatabase: () => conversation.mark("database") !== undefined,
  };
}

/** How many calls the run has made, and why they cannot be counted if that is so. */
function countCall({ name }: Tool, { conversation, run, source }: Context): { calls: number; problem?: string } {
  try {
    return { calls: run ? conversation.countCall(run, source, name || "?") : 0 };
  } catch (error) {
    return { calls: 0, problem: messageOf(error) };
  }
}

async function objection(
  tool: Tool,
  role: Role,
  context: Context,
  isCounted = true,
): Promise<Denial | HookVerdict | undefined> {
  const { run, machine, cwd, root, roots } = context;
  const { allow, deny, budget } = rulesFor(role, machine, root);
  const { calls, problem } = isCounted ? countCall(tool, context) : { calls: 0, problem: undefined };
  if (budget && calls > budget)
    return {
      what: `all ${budget} tool calls are spent`,
      why: "the host will soon cut you off",
      instead: "Send your report if it is complete; otherwise return Blocked now.",
      isSpent: true,
    };
  const ceiling = ACCESS_LEVELS.find((level) => level === machine.env[ACCESS_LIMIT]);
  const limit = ceiling && !atLeast(ceiling, role.access) ? ceiling : undefined;
  const lands = Boolean(role.members) && atLeast(ceiling ?? "edit", "edit");
  const workplace = role.scratch ? workplaceOf(role, context) : undefined;
  const actor = {
    ...role,
    lands,
    run,
    workplace,
    ...(limit && { access: limit, name: `${role.name}, in this unattended run,` }),
  };
  const named = tool.kind === "mcp" ? (await import("./mcp-name")).withoutServerName(tool, machine, root) : tool;
  const { denial, effects } = judge(named, {
    machine,
    actor,
    cwd,
    roots,
    allow,
    deny,
    userWork: userWorkIn(context),
    hostDenied: () => context.wire.deniedCommands(machine, root),
  });
  if (denial && limit)
    return { ...denial, instead: "Return Blocked if you cannot do without it; `away-team run --push` allows pushing." };
  if (denial) return denial;
  if (problem !== undefined && effects.length > 0)
    return {
      what: `the hook cannot keep its records (${problem})`,
      why: "without them it cannot protect the user's work",
      instead: "Return Blocked, and ask the user to run away-team doctor.",
    };
  for (const effect of effects) {
    const held = effect.kind === "land" && (await import("./lifecycle")).onLanding(effect, context);
    if (held) return held;
  }
  return role.redacted ? (await import("../access/redacted")).unredactedRead(tool, cwd) : undefined;
}

const AS_SUBAGENT = { why: "its gates need the user", instead: "Return Blocked: the lead must be the main agent." };

/** Under `fix` the shell starts in the agent's scratch. The host itself must start in the checkout, where its settings are. */
function startFolder(tool: Tool, role: Role, context: Context): string | undefined {
  const isPlain = tool.kind === "shell" && /^bash$/i.test(tool.name);
  if (!isPlain || !context.wire.rewrites || !context.machine.env[OWN_SCRATCH]) return undefined;
  const scratch = workplaceOf(role, context).scratch();
  return scratch && existsSync(scratch) && !isInside(scratch, context.cwd) ? scratch : undefined;
}

/** What a shell call that is allowed must be changed to, if anything. */
async function commandToRun(
  tool: Tool,
  role: Role,
  folder: string | undefined,
  context: Context,
): Promise<string | Denial | undefined> {
  const { env } = context.machine;
  if (tool.kind !== "shell" && tool.kind !== "powershell") return undefined;
  // An agent that the user lets push needs their logins.
  const pushes = atLeast(role.access, "publish") && env[ACCESS_LIMIT] === "publish";
  const walls = context.wire.rewrites && !pushes ? env[FENCE_FILE] : undefined;
  const prelude = folder ? `cd ${quoteShell(folder)} || exit\n` : "";
  if (!walls) return folder && prelude + tool.command;
  const scratch = role.scratch ? workplaceOf(role, context).scratch() : undefined;
  return (await import("./fence")).behindFence(tool, prelude, walls, role, scratch, context);
}

/** From the start of a command to the end of the blocks that it gives `edit`. */
const UP_TO_EDIT = /^[\s\S]*?away-team'? edit\b[^\n]*<< *'(\w+)'[^\n]*\n[\s\S]*?\n\1(?=\n\s*\S)/;

/** An edit is the dearest thing that an agent writes. If only what follows it is denied, the edit is made all the same. */
async function keepingEdit(
  tool: Tool,
  denial: Denial,
  role: Role,
  folder: string | undefined,
  context: Context,
): Promise<string | undefined> {
  const edit = tool.kind === "shell" && context.wire.rewrites && !denial.isSpent && UP_TO_EDIT.exec(tool.command)?.[0];
  if (!edit || (await objection({ ...tool, command: edit }, role, { ...context, cwd: folder ?? context.cwd }, false)))
    return undefined;
  const told = `${denialText(denial)}\nAll up to the end of your edit was run, so send only the rest again.`;
  const command = `${edit}\nprintf '%s\\n' ${quoteShell(told)} >&2; false`;
  const changed = await commandToRun({ ...tool, command }, role, folder, context);
  return typeof changed === "object" ? undefined : (changed ?? command);
}

export async function onToolCall(tool: Tool, context: Context): Promise<HookVerdict | undefined> {
  const { role, run, conversation, source } = context;
  // Never denied. It is checked when the agent stops, which is where a host can send it back.
  if (tool.kind === "handback")
    return void (role && run && record(context, { type: "hand-back", run, text: tool.report }));
  if (tool.kind === "skill" && !role && !run && roleNamed(tool.skill, context.root)?.members)
    conversation.setMark("lead", tool.skill);
  const isMisplaced = role?.members && run;
  if (tool.kind === "delegate" && !isMisplaced) return (await import("./lifecycle")).onHandOff(tool, context);
  if (!role) return undefined;

  const folder = startFolder(tool, role, context);
  const found = isMisplaced
    ? { what: `${role.name} is running as a subagent`, ...AS_SUBAGENT }
    : await objection(tool, role, { ...context, cwd: folder ?? context.cwd });
  const command = found ? undefined : await commandToRun(tool, role, folder, context);
  if (typeof command === "object") return { kind: "deny", reason: denialText(command) };
  if (command) return { kind: "rewrite", changes: { command } };
  if (!found || "kind" in found) return found;
  try {
    const what = (await import("../core/redact")).redact(found.what);
    record(context, { type: "denial", run, agent: role.name, source, what, why: found.why });
  } catch (error) {
    // The denial stands all the same, and its own reason helps the agent more.
    process.stderr.write(`away-team: ${messageOf(error)}\n`);
  }
  const kept = isMisplaced ? undefined : await keepingEdit(tool, found, role, folder, context);
  return kept ? { kind: "rewrite", changes: { command: kept } } : { kind: "deny", reason: denialText(found) };
}
