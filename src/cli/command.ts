import { parseArgs } from "node:util";
import { distance } from "fastest-levenshtein";
import { UsageError } from "../core/errors";
import type { Machine } from "../core/machine";
import { projectRoot } from "../core/read";

interface Flag {
  /** A count is a whole number. */
  type: "boolean" | "string" | "number" | "count" | "list";
  description: string;
  hint?: string;
  short?: string;
  /** Its value may be left out, and is then empty. */
  isOptional?: boolean;
  /** The values that are allowed, in any letter case. */
  choices?: readonly string[];
  /** A flag without which this one means nothing. */
  needs?: string;
  /** Flags that contradict it. */
  excludes?: readonly string[];
  /** What the guard must make of its value: a command that runs, or a file that is written. */
  effect?: "runs" | "writes";
}

type ValueOf<F extends Flag> = F extends { type: "boolean" }
  ? boolean
  : F extends { type: "number" | "count" }
    ? number | undefined
    : F extends { type: "list" }
      ? (F["choices"] extends readonly (infer Choice)[] ? Choice : string)[]
      : (F["choices"] extends readonly (infer Choice)[] ? Choice : string) | undefined;

export type Flags = Record<string, Flag>;

export interface Invocation<F extends Flags> {
  flags: { [Name in keyof F]: ValueOf<F[Name]> };
  operands: string[];
  machine: Machine;
  /** The top of the repository that the command was typed in, or else that folder. */
  root: string;
}

export interface Command<F extends Flags = Flags> {
  summary: string;
  /** As help shows them: `FILE`, `[TEXT]`, `TARGET...` or `-- COMMAND...`. Their shape sets how many are taken. */
  operands?: string;
  flags?: F;
  examples: string[];
  /** Returns the exit code; nothing means 0. */
  // biome-ignore lint/suspicious/noConfusingVoidType: most commands have no exit code to return
  run(invocation: Invocation<F>): Promise<number | void> | number | void;
}

export interface Group {
  summary: string;
  commands: Record<string, () => Promise<Command | Group>>;
  /** The heading that help puts before a command, and so over those that follow it. */
  headings?: Record<string, string>;
}

export const command = <const F extends Flags>(definition: Command<F>): Command => definition as unknown as Command;

export const JSON_FLAG = { json: { type: "boolean", description: "Print JSON" } } as const;
export const DRY_RUN = {
  "dry-run": { type: "boolean", description: "Show what would happen, and write nothing" },
} as const;
export const YES = { yes: { type: "boolean", short: "y", description: "Ask no questions" } } as const;

export function suggestion(typed: string, known: string[]): string {
  const [closest] = known
    .filter((name) => distance(typed.toLowerCase(), name) <= 2 || name.startsWith(typed))
    .sort((a, b) => distance(typed, a) - distance(typed, b));
  return closest ? ` Did you mean ${closest}?` : "";
}

function flagValue(name: string, flag: Flag, given: (string | undefined)[]): unknown {
  if (flag.type === "boolean") {
    if (given.some((value) => value !== undefined)) throw new UsageError(`--${name} takes no value.`);
    return given.length > 0;
  }
  if (flag.isOptional && given.length > 0 && given.every((value) => !value)) return "";
  if (given.some((value) => !value?.trim() || value.startsWith("--")))
    throw new UsageError(`--${name} needs a value${flag.choices ? `: ${flag.choices.join(", ")}` : ""}.`);
  const split = given.flatMap((value = "") =>
    flag.type === "list"
      ? value
          .split(",")
          .map((part) => part.trim())
          .filter(Boolean)
      : value,
  );
  const values = flag.choices ? split.map((value) => value.toLowerCase()) : split;
  const wrong = values.find((value) => flag.choices && !flag.choices.includes(value));
  if (wrong) throw new UsageError(`--${name} cannot be ${wrong}. Choose from ${flag.choices?.join(", ")}.`);
  if (flag.type === "list") return values;
  if (new Set(values).size > 1) throw new UsageError(`--${name} was given twice.`);
  if (flag.type === "string" || values.length === 0) return values[0];
  if (!(Number(values[0]) > 0 && Number.isFinite(Number(values[0]))))
    throw new UsageError(`--${name} needs a number above 0, not ${values[0]}.`);
  if (flag.type === "count" && !Number.isInteger(Number(values[0])))
    throw new UsageError(`--${name} needs a whole number, not ${values[0]}.`);
  return Number(values[0]);
}

function refuseContradictions(flags: Flags, given: string[]): void {
  for (const name of given) {
    const { needs, excludes } = flags[name] ?? {};
    if (needs && !given.includes(needs)) throw new UsageError(`--${name} needs --${needs}.`);
    const other = excludes?.find((each) => given.includes(each));
    if (other) throw new UsageError(`--${name} and --${other} cannot go together.`);
  }
}

/** Node's tokens are read one by one, so that an unknown or a repeated flag is an error. */
export function parseInvocation(
  { flags = {}, operands: shape = "" }: Command,
  typed: string[],
  machine: Machine,
): Invocation<Flags> {
  const lacksValue = (arg: string, at: number): boolean =>
    arg.startsWith("--") && Boolean(flags[arg.slice(2)]?.isOptional) && /^(--?\w\S*)?$/.test(typed[at + 1] ?? "");
  const args = typed.map((arg, at) => (lacksValue(arg, at) ? `${arg}=` : arg));
  const options = Object.fromEntries(
    Object.entries(flags).map(([name, { type, short }]) => [
      name,
      { type: type === "boolean" ? ("boolean" as const) : ("string" as const), ...(short && { short }) },
    ]),
  );
  // A report may open with a list item, or with the flag that it is about. No flag has a space in its name.
  const isSentence = (arg: string): boolean =>
    /^-[^=]*\s/.test(arg) && !Object.values(flags).some(({ type, short }) => type === "string" && short === arg[1]);
  const { tokens } = parseArgs({
    args: args.map((arg) => (isSentence(arg) ? "text" : arg)),
    options,
    strict: false,
    tokens: true,
    allowPositionals: true,
  });
  const operands = tokens.flatMap(({ kind, index }) => (kind === "positional" ? (args[index] ?? "") : []));
  const given = tokens
    .filter((token) => token.kind === "option")
    .map((token) => (token.inlineValue === false ? { ...token, value: args[token.index + 1] } : token));
  const unknown = given.find((token) => !Object.hasOwn(flags, token.name));
  if (unknown) {
    const known = Object.keys(flags).map((name) => `--${name}`);
    const hint = shape.startsWith("--") ? " Put -- before the command." : suggestion(`--${unknown.name}`, known);
    throw new UsageError(`Unknown flag ${unknown.rawName}.${hint}`);
  }
  const wanted = shape.replace("-- ", "").split(" ").filter(Boolean);
  const missing = wanted.filter((word) => !word.startsWith("["))[operands.length];
  if (missing) throw new UsageError(`${missing.replace("...", "")} is missing.`);
  if (operands.length > wanted.length && !shape.includes("..."))
    throw new UsageError(`Unexpected argument ${operands[wanted.length]}.`);
  const valuesOf = (name: string): (string | undefined)[] =>
    given.filter((token) => token.name === name).map((token) => token.value);
  const values = Object.entries(flags).map(([name, flag]) => [name, flagValue(name, flag, valuesOf(name))]);
  const names = given.map(({ name }) => name);
  refuseContradictions(flags, names);
  return { flags: Object.fromEntries(values), operands, machine, root: projectRoot(machine.cwd) };
}

type Row = [label: string, text: string];

function flagRow([name, { type, description, hint, short, choices }]: [string, Flag]): Row {
  const value = type === "boolean" ? "" : `=<${hint ?? choices?.join("|")}>`;
  const text = choices && hint ? `${description}: ${choices.join(", ")}` : description;
  return [`${short ? `-${short}, ` : ""}--${name}${value}`, text];
}

const commandRows = ({ commands }: Group): Promise<Row[]> =>
  Promise.all(Object.entries(commands).map(async ([name, load]): Promise<Row> => [name, (await load()).summary]));

/** Two columns. `headings` go before the rows that they name. */
function listingOf(rows: Row[], headings: Record<string, string>): string {
  const width = Math.max(0, ...rows.map(([label]) => label.length)) + 4;
  const lines = rows.flatMap(([label, text]) => {
    const wrapped = Bun.wrapAnsi(text.replaceAll("`", ""), 79 - width).replaceAll("\n", `\n${" ".repeat(width)}`);
    return [...(headings[label] ? ["", `${headings[label]}:`] : []), `  ${label.padEnd(width - 2)}${wrapped}`];
  });
  return lines.join("\n").trimStart();
}

export async function helpOf(entry: Command | Group, path: string[]): Promise<string> {
  const name = path.join(" ");
  const isGroup = "commands" in entry;
  const rows = isGroup ? await commandRows(entry) : Object.entries(entry.flags ?? {}).map(flagRow);
  const first = rows[0]?.[0] ?? "";
  const headings = isGroup ? (entry.headings ?? { [first]: "Commands" }) : { [first]: "Options" };
  const usage = isGroup ? [name, "COMMAND"] : [name, first && "[OPTIONS]", entry.operands];
  const examples = isGroup
    ? [`${name} ${first} --help`, `${name} ${first} --debug   # shows each program that is run`]
    : entry.examples;
  const sections = [
    Bun.wrapAnsi(entry.summary, 79),
    `Usage: ${usage.filter(Boolean).join(" ")}`,
    listingOf(rows, headings),
    `Examples:\n${examples.map((example) => `  ${example}`).join("\n")}`,
  ];
  return sections.filter(Boolean).join("\n\n");
}
