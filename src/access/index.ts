import { wordsOfRule } from "../config/command-rule";
import type { NamedRules } from "../config/rules";
import type { Denial, Tool } from "../core/event";
import { type Machine, scratchFolder, tempFolder } from "../core/machine";
import { escapeRegExp } from "../core/quote";
import { OWN_SCRATCH } from "../core/roles";
import { uniqueBy } from "../core/values";
import { Analysis, portablePath } from "./analysis";
import { Call } from "./call";
import { type Effect, Unreadable } from "./effects";
import { interpreters } from "./interpret";
import type { Actor, Standing } from "./policy/standing";
import { physicalPath, settingsVariables, Zones } from "./zones";

export interface Situation {
  machine: Machine;
  actor: Actor;
  cwd: string;
  /** The folders to protect, the main repository first. */
  roots: string[];
  allow: NamedRules;
  deny: NamedRules;
  hostDenied?: (() => RegExp[]) | undefined;
  userWork: Standing["userWork"];
  /** For a command that we would run ourselves, where no host applies its own rules. */
  isCarried?: boolean;
}

export interface Finding {
  effect: Effect;
  denial: Denial | undefined;
}

/** One entry matches a tool in every host's spelling: `mcp__a__b`, `a-b` and `a/b`. `*` is a wildcard. */
function namesTool(entry: string, name: string): boolean {
  const plain = (text: string): string =>
    text
      .toLowerCase()
      .replace(/^mcp__/, "")
      .replace(/[-_/. ]+/g, "_");
  return new RegExp(`^${plain(entry).split("*").map(escapeRegExp).join(".*")}$`).test(plain(name));
}

function follow(call: Call, tool: Tool, { allow, deny }: Situation): void {
  if (deny.tools.some((entry) => namesTool(entry, tool.name))) return call.does("forbidden");
  if (allow.tools.some((entry) => namesTool(entry, tool.name))) return;
  switch (tool.kind) {
    case "shell":
      return void call.shell(tool.command);
    case "powershell":
      return call.powershell(tool.command);
    case "edit":
      return call.write(tool.path);
    case "patch":
      return (require("./programs/editors") as typeof import("./programs/editors")).followPatch(call, tool.patch);
    case "mcp":
      return (require("./mcp") as typeof import("./mcp")).followMcp(call, tool.tool, tool.input);
    case "escape":
      return call.does("unreadable");
    case "broken":
      throw new Unreadable(tool.problem);
  }
}

/** Everything that a tool call would do, each with the policy's answer. Lazy, so the first denial ends the work. */
export function* examine(tool: Tool, situation: Situation): Generator<Finding> {
  const { machine, actor, userWork } = situation;
  const [cwd = "/", home = "/", temp = "/tmp"] = [situation.cwd, machine.home, tempFolder(machine)].map((path) =>
    portablePath(path).replace(/(?<=.)\/$/, ""),
  );
  const roots = situation.roots.map((root) => physicalPath(portablePath(root)));
  const [allowed = [], denied = []] = [situation.allow, situation.deny].map((rules) => rules.commands.map(wordsOfRule));
  let hostDenied: RegExp[] | undefined;
  const analysis = new Analysis({
    cwd,
    home,
    temp,
    scratches: portablePath(scratchFolder(machine)),
    ownScratch: machine.env[OWN_SCRATCH],
    root: roots[0] ?? cwd,
    variables: settingsVariables(machine),
    hostDenied: () => {
      hostDenied ??= situation.hostDenied?.() ?? [];
      return hostDenied;
    },
    allowed,
    denied,
  });
  analysis.isCarrying = situation.isCarried ?? false;
  follow(new Call(tool.name, [], { analysis, cwd }, interpreters), tool, situation);

  // Most calls only read, and what they do not need is not loaded.
  if (analysis.effects.length === 0) return;
  const { objectTo } = require("./policy") as typeof import("./policy");
  const standing = { actor, zones: new Zones(roots, temp, home, machine), userWork };
  // What a call would change says more than that it runs code, so that comes last.
  const isRun = (effect: Effect): boolean => effect.kind === "action" && effect.action === "run";
  const effects = [...analysis.effects.filter((effect) => !isRun(effect)), ...analysis.effects.filter(isRun)];
  for (const effect of uniqueBy(effects, (each) => JSON.stringify(each))) {
    analysis.checkTime();
    yield { effect, denial: objectTo(effect, standing) };
  }
}

/** The first denial of a call, or all that it would do. */
export function judge(tool: Tool, situation: Situation): { denial?: Denial; effects: Effect[]; isUnreadable?: true } {
  const effects: Effect[] = [];
  try {
    for (const { effect, denial } of examine(tool, situation)) {
      if (denial) return { denial, effects };
      effects.push(effect);
    }
    return { effects };
  } catch (error) {
    if (!(error instanceof Unreadable || error instanceof RangeError)) throw error;
    const why = error instanceof Unreadable ? error.message : "it is nested too deeply";
    const denial = { what: "this call cannot be checked", why, instead: "Send it as simpler, separate calls." };
    return { denial, effects, isUnreadable: true };
  }
}
