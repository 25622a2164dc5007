import { parseArgs } from "node:util";
import { type ArgsDef, renderUsage } from "citty";
import { UsageError } from "../core/errors";
import type { Machine } from "../core/machine";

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

function distance(a: string, b: string): number {
  let row = [...Array(b.length + 1).keys()];
  for (const [i, letter] of [...a].entries()) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++)
      next.push(Math.min((row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1, (row[j] ?? 0) + Number(letter !== b[j])));
    row = next;
  }
  return row.at(-1) ?? 0;
}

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

/** citty's own parser lets unknown flags pass and keeps only the last of a repeated one, so Node's tokens are used instead. */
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
    const hint = shape.startsWith("--")
      ? " Put -- before the command."
      : suggestion(
          `--${unknown.name}`,
          Object.keys(flags).map((name) => `--${name}`),
        );
    throw new UsageError(`Unknown flag ${unknown.rawName}.${hint}`);
  }
  const wanted = shape.replace("-- ", "").split(" ").filter(Boolean);
  const missing = wanted.filter((word) => !word.startsWith("["))[operands.length];
  if (missing) throw new UsageError(`${missing.replace("...", "")} is missing.`);
  if (operands.length > wanted.length && !shape.includes("..."))
    throw new UsageError(`Unexpected argument ${operands[wanted.length]}.`);
  const values = Object.entries(flags).map(([name, flag]) => [
    name,
    flagValue(
      name,
      flag,
      given.filter((token) => token.name === name).map((token) => token.value),
    ),
  ]);
  return { flags: Object.fromEntries(values), operands, machine };
}

/** Help, with citty's layout for flags and subcommands. */
export async function helpOf(entry: Command | Group, path: string[]): Promise<string> {
  const name = path.join(" ");
  const flags = Object.entries(("run" in entry && entry.flags) || {});
  const args: ArgsDef = Object.fromEntries(
    flags.map(([flag, { type, description, hint, short, choices }]) => [
      flag,
      {
        type: type === "boolean" ? "boolean" : "string",
        description: choices && hint ? `${description}: ${choices.join(", ")}` : description,
        valueHint: hint ?? choices?.join("|"),
        alias: short ?? [],
      },
    ]),
  );
  const loaded = await Promise.all(
    Object.entries("commands" in entry ? entry.commands : {}).map(
      async ([key, load]) => [key, { meta: { description: (await load()).summary } }] as const,
    ),
  );
  const rendered = Bun.stripANSI(
    await renderUsage({ meta: { name }, args, ...(loaded.length > 0 && { subCommands: Object.fromEntries(loaded) }) }),
  ).replaceAll("`", "");
  const rows = rendered.split("\n").flatMap((line) => {
    const [, label, text] = /^\s+(\S.*?)\s{2,}(\S.*?)\s*$/.exec(line) ?? [];
    return label && text ? [[label, text] as const] : [];
  });
  const width = Math.max(0, ...rows.map(([label]) => label.length)) + 4;
  const headings = ("commands" in entry && entry.headings) || {
    [rows[0]?.[0] ?? ""]: "run" in entry ? "Options" : "Commands",
  };
  const listing = rows.map(
    ([label, text]) =>
      `${headings[label] ? `\n${headings[label]}:\n` : ""}  ${label.padEnd(width - 2)}${Bun.wrapAnsi(text, 79 - width).replaceAll("\n", `\n${" ".repeat(width)}`)}`,
  );
  const usage = "run" in entry ? [name, flags.length > 0 ? "[OPTIONS]" : "", entry.operands ?? ""] : [name, "COMMAND"];
  const examples = "run" in entry ? entry.examples : [`${name} ${loaded[0]?.[0]} --help`];
  const sections = [
    Bun.wrapAnsi(entry.summary, 79),
    `Usage: ${usage.filter(Boolean).join(" ")}`,
    listing.join("\n").replace(/^\n/, ""),
    `Examples:\n${examples.map((example) => `  ${example}`).join("\n")}`,
  ];
  return sections.filter(Boolean).join("\n\n");
}
