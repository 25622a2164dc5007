import { examine, judge, type Situation } from "../access";
import { type Effect, UNKNOWN } from "../access/effects";
import { roleNamed, strangerRole } from "../config/roles";
import { rulesFor } from "../config/rules";
import { UsageError } from "../core/errors";
import { denialText, type Tool } from "../core/event";
import { ACCESS_LEVELS, PRODUCT } from "../core/roles";
import { unique } from "../core/values";
import { protectedRoots } from "../hook/context";
import { command, JSON_FLAG } from "./command";
import { colors, print, printJson, textFrom, wrapped } from "./terminal";

function doingOf(effect: Effect): string {
  if (effect.kind === "write") return `${effect.how === "remove" ? "removes" : "writes"} ${effect.path}`;
  if (effect.kind === "land") return "lands a patch";
  return effect.action === "run" ? "runs code" : effect.action;
}

const describe = (effect: Effect): string => `${effect.by}: ${doingOf(effect)}`.replaceAll(UNKNOWN, "…");

export const explain = command({
  meta: { description: "Show what the guard makes of a command; exits 1 if it would deny it" },
  operands: "[COMMAND...]",
  args: {
    access: {
      type: "enum",
      options: ACCESS_LEVELS,
      valueHint: "LEVEL",
      description: "The level to judge at (default probe)",
    },
    agent: { type: "string", valueHint: "NAME", description: "Judge as this agent, with the paths that it owns" },
    powershell: { type: "boolean", description: "Read the command as PowerShell" },
    ...JSON_FLAG,
  },
  examples: ["away-team explain 'npm test > out.log'", "away-team explain --access edit 'git push'"],
  async run({ flags, operands, machine }) {
    const roots = protectedRoots(machine.cwd, undefined, machine);
    const root = roots[0] ?? machine.cwd;
    const known = flags.agent
      ? (roleNamed(flags.agent, root) ?? roleNamed(`${PRODUCT}-${flags.agent}`, root))
      : strangerRole("the agent");
    if (!known) throw new UsageError(`${flags.agent} is not a crew agent.`);
    const actor = { ...known, access: flags.access ?? known.access, lands: Boolean(known.members) };
    const tool: Tool = {
      name: "shell",
      kind: flags.powershell ? "powershell" : "shell",
      command: await textFrom(operands, "command", 1_000_000),
    };
    const situation: Situation = {
      machine,
      actor,
      cwd: machine.cwd,
      roots,
      ...rulesFor(actor, machine, root),
      userWork: () => undefined,
    };
    const { denial, isUnreadable } = judge(tool, situation);
    const findings = isUnreadable ? [] : [...examine(tool, situation)];
    const effects = findings.map((finding) => ({ effect: describe(finding.effect), allowed: !finding.denial }));
    if (flags.json)
      printJson({ access: actor.access, allowed: !denial, reason: denial ? denialText(denial) : null, effects });
    else {
      const lines = unique(
        effects.map(({ effect, allowed }) => `  ${allowed ? colors.green("ok") : colors.red("no")}  ${effect}`),
      );
      print(
        denial
          ? wrapped(denialText(denial))
          : `Allowed with ${actor.access} access${lines.length > 0 ? "." : ": it only reads, or your config allows it."}`,
        ...lines,
      );
    }
    return denial ? 1 : 0;
  },
});
