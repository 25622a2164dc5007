import { type CommandDef, defineCommand, type ParsedArgs } from "citty";
import { type Machine, thisMachine } from "../core/machine";
import { projectRoot } from "../core/read";

// Commands are citty's definitions. The few fields that we add to them are read by strict.ts, help.ts and the guard.

export interface Flag {
  type: "boolean" | "string" | "enum";
  description: string;
  valueHint?: string;
  alias?: string;
  /** The values that are allowed, in any letter case. */
  options?: readonly string[];
  /** What a string stands for. A count is a whole number, and a list may be given in several parts. */
  holds?: "number" | "count" | "list";
  /** Its value may be left out, and is then empty. */
  isOptional?: boolean;
  /** A flag without which this one means nothing. */
  needs?: string;
  /** Flags that contradict it. */
  excludes?: readonly string[];
  /** What the guard must make of its value: a command that runs, or a file that is written. */
  effect?: "runs" | "writes";
}

type WordOf<F extends Flag> = F["options"] extends readonly (infer Option)[] ? Option : string;

type ValueOf<F extends Flag> = F extends { type: "boolean" }
  ? boolean
  : F extends { holds: "number" | "count" }
    ? number | undefined
    : F extends { holds: "list" }
      ? WordOf<F>[]
      : WordOf<F> | undefined;

export type Flags = Record<string, Flag>;

export interface Invocation<F extends Flags> {
  flags: { [Name in keyof F]: ValueOf<F[Name]> };
  operands: string[];
  machine: Machine;
  /** The top of the repository that the command was typed in, or else that folder. */
  root: string;
}

interface Declared<F extends Flags> {
  meta: { description: string };
  args?: F;
  /** As help shows them: `FILE`, `[TEXT]`, `TARGET...` or `-- COMMAND...`. Their shape sets how many are taken. */
  operands?: string;
  examples: string[];
}

interface Handler<F extends Flags> {
  /** Returns the exit code; nothing means 0. */
  // biome-ignore lint/suspicious/noConfusingVoidType: most commands have no exit code to return
  run(invocation: Invocation<F>): Promise<number | void> | number | void;
}

export type CliCommand = CommandDef & Declared<Flags>;

export interface Group extends CommandDef {
  meta: { description: string };
  subCommands: Record<string, () => Promise<CliCommand | Group>>;
  /** The heading that help puts before a command, and so over those that follow it. */
  headings?: Record<string, string>;
  /** From this command on, help gives only the names. */
  inOneLine?: string;
}

export const isGroup = (entry: CliCommand | Group): entry is Group => entry.subCommands !== undefined;

export const flagsOf = (entry: CliCommand | Group): [string, Flag][] =>
  isGroup(entry) ? [] : Object.entries<Flag>((entry as Declared<Flags>).args ?? {});

/** The command that the first words name, and the words after them. */
export async function commandNamed(
  entry: CliCommand | Group,
  words: string[],
): Promise<{ entry: CliCommand | Group; rest: string[] }> {
  const [word = "", ...rest] = words;
  const load = isGroup(entry) && Object.hasOwn(entry.subCommands, word) ? entry.subCommands[word] : undefined;
  return load ? commandNamed(await load(), rest) : { entry, rest: words };
}

function valueOfFlag(name: string, { type, holds }: Flag, parsed: ParsedArgs): unknown {
  const value: unknown = parsed[name];
  // citty takes `--no-land` for `land` switched off.
  if (type === "boolean") return name.startsWith("no-") ? parsed[name.slice("no-".length)] === false : value === true;
  if (typeof value !== "string") return holds === "list" ? [] : undefined;
  if (holds === "list") return value.split(",").filter(Boolean);
  return holds ? Number(value) : value;
}

export function command<const F extends Flags>({ run, ...declared }: Declared<F> & Handler<F>): CliCommand {
  const flags = Object.entries<Flag>(declared.args ?? {});
  return defineCommand({
    ...(declared as CommandDef),
    run({ args }) {
      const values = Object.fromEntries(flags.map(([name, flag]) => [name, valueOfFlag(name, flag, args)]));
      const machine = thisMachine();
      return run({
        flags: values as Invocation<F>["flags"],
        operands: args._,
        machine,
        root: projectRoot(machine.cwd),
      });
    },
  }) as CliCommand;
}

export const JSON_FLAG = { json: { type: "boolean", description: "Print JSON" } } as const;
export const DRY_RUN = {
  "dry-run": { type: "boolean", description: "Show what would happen, and write nothing" },
} as const;
export const YES = { yes: { type: "boolean", alias: "y", description: "Ask no questions" } } as const;
