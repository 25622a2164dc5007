import { parseArgs } from "node:util";
import { distance } from "fastest-levenshtein";
import { UsageError } from "../core/errors";
import { unique } from "../core/values";
import { type CliCommand, type Flag, flagsOf } from "./command";

// citty lets unknown and repeated flags pass, and takes any word with a dash for a flag. So it is given only what passed here.

export function suggestion(typed: string, known: string[]): string {
  const [closest] = known
    .filter((name) => distance(typed.toLowerCase(), name) <= 2 || name.startsWith(typed))
    .sort((a, b) => distance(typed, a) - distance(typed, b));
  return closest ? ` Did you mean ${closest}?` : "";
}

interface TypedFlag {
  name: string;
  rawName: string;
  value?: string | undefined;
}

function wordsOf(typed: string[], flags: Map<string, Flag>): { given: TypedFlag[]; operands: string[] } {
  const end = typed.includes("--") ? typed.indexOf("--") : typed.length;
  const lacksValue = (word: string, at: number): boolean =>
    at < end && Boolean(flags.get(word.replace(/^--/, ""))?.isOptional) && /^(--?\w\S*)?$/.test(typed[at + 1] ?? "");
  const words = typed.map((word, at) => (word.startsWith("--") && lacksValue(word, at) ? `${word}=` : word));
  const options = Object.fromEntries(
    [...flags].map(([name, { type, alias }]) => [
      name,
      { type: type === "boolean" ? type : ("string" as const), ...(alias && { short: alias }) },
    ]),
  );
  // A report may open with a list item, or with the flag that it is about. No flag has a space in its name.
  const isSentence = (word: string): boolean =>
    /^-[^=]*\s/.test(word) && !flags.values().some(({ type, alias }) => type !== "boolean" && alias === word[1]);
  const args = words.map((word) => (isSentence(word) ? "text" : word));
  const { tokens } = parseArgs({ args, options, strict: false, tokens: true, allowPositionals: true });
  return {
    operands: tokens.flatMap(({ kind, index }) => (kind === "positional" ? (words[index] ?? "") : [])),
    given: tokens
      .filter((token) => token.kind === "option")
      .map((token) => (token.inlineValue === false ? { ...token, value: words[token.index + 1] } : token)),
  };
}

function requireOperands(shape: string, operands: string[]): void {
  const wanted = shape.replace("-- ", "").split(" ").filter(Boolean);
  const missing = wanted.filter((word) => !word.startsWith("["))[operands.length];
  if (missing) throw new UsageError(`${missing.replace("...", "")} is missing.`);
  if (operands.length > wanted.length && !shape.includes("..."))
    throw new UsageError(`Unexpected argument ${operands[wanted.length]}.`);
}

function requireNumber(name: string, { holds }: Flag, value: string): void {
  const number = Number(value);
  if (!(number > 0 && Number.isFinite(number))) throw new UsageError(`--${name} needs a number above 0, not ${value}.`);
  if (holds === "count" && !Number.isInteger(number))
    throw new UsageError(`--${name} needs a whole number, not ${value}.`);
}

/** One word for all the times that a flag was given. */
function asOneWord(name: string, flag: Flag, given: (string | undefined)[]): string {
  const { type, holds, options } = flag;
  if (type === "boolean") {
    if (given.some((value) => value !== undefined)) throw new UsageError(`--${name} takes no value.`);
    return `--${name}`;
  }
  if (flag.isOptional && given.every((value) => !value)) return `--${name}=`;
  if (given.some((value) => !value?.trim() || value.startsWith("--")))
    throw new UsageError(`--${name} needs a value${options ? `: ${options.join(", ")}` : ""}.`);
  const parts = given.flatMap((value = "") => (holds === "list" ? value.split(",").map((part) => part.trim()) : value));
  const values = unique(parts.filter(Boolean).map((value) => (options ? value.toLowerCase() : value)));
  const wrong = values.find((value) => options && !options.includes(value));
  if (wrong) throw new UsageError(`--${name} cannot be ${wrong}. Choose from ${options?.join(", ")}.`);
  if (holds !== "list" && values.length > 1) throw new UsageError(`--${name} was given twice.`);
  if (holds === "number" || holds === "count") requireNumber(name, flag, values.join());
  return `--${name}=${values.join(",")}`;
}

function refuseContradictions([name, { needs, excludes }]: [string, Flag], given: string[]): void {
  if (needs && !given.includes(needs)) throw new UsageError(`--${name} needs --${needs}.`);
  const other = excludes?.find((each) => given.includes(each));
  if (other) throw new UsageError(`--${name} and --${other} cannot go together.`);
}

/** What was typed, in a form that has one meaning: `--flag=value ... -- operands`. */
export function strictArguments(command: CliCommand, typed: string[]): string[] {
  const { operands: shape = "" } = command;
  const flags = new Map(flagsOf(command));
  const { given, operands } = wordsOf(typed, flags);
  const unknown = given.find(({ name }) => !flags.has(name));
  if (unknown) {
    const known = [...flags.keys()].map((name) => `--${name}`);
    const hint = shape.startsWith("--") ? " Put -- before the command." : suggestion(`--${unknown.name}`, known);
    throw new UsageError(`Unknown flag ${unknown.rawName}.${hint}`);
  }
  requireOperands(shape, operands);
  const byName = Map.groupBy(given, ({ name }) => name);
  const used = [...flags].filter(([name]) => byName.has(name));
  const valuesOf = (name: string): TypedFlag["value"][] => byName.get(name)?.map(({ value }) => value) ?? [];
  const words = used.map(([name, flag]) => asOneWord(name, flag, valuesOf(name)));
  for (const each of used) refuseContradictions(each, [...byName.keys()]);
  return [...words, "--", ...operands];
}
