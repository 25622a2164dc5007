import { parse, type Command as Simple, type Statement, type Word } from "unbash";
import { isShellLine } from "../core/quote";
import { toolOf } from "../runners";
import { type Command, commandAt, shellCommand } from "../runners/command";
import { folderFrom } from "../runners/project";

/** These change the shell itself, so the line that holds one stays whole. */
const SHELL_BUILTIN = /^(\.|source|set|unset|eval|exec|exit|trap|ulimit|umask|command|pushd|popd)$/;
const SETS_VARIABLES = /^(env|cross-env|export)$/;
const ASSIGNMENT = /^(\w+)=(.*)$/s;

const isLiteral = ({ parts = [], text }: Word): boolean =>
  !text.startsWith("~") &&
  parts.every(
    (part) =>
      /Literal|SingleQuoted/.test(part.type) ||
      (part.type === "DoubleQuoted" && part.parts.every(({ type }) => type === "Literal")),
  );

/** A simple command's words, with its assignments first. Undefined for one that only a shell can run. */
function wordsOf({ name, prefix, args, redirects }: Simple): Pick<Command, "argv" | "unquoted"> | undefined {
  const keepsOutput = redirects.every((each) => each.operator === ">&");
  if (!keepsOutput || SHELL_BUILTIN.test(name?.value ?? "")) return undefined;
  const unquoted: string[] = [];
  const argv = [...prefix.filter((each) => each.type === "Assignment"), ...(name ? [name] : []), ...args].map(
    (each) => {
      const word = each.type === "Word" ? each : each.value;
      if (word.type === "Word" && isLiteral(word))
        return each.type === "Word" ? word.value : `${each.name}=${word.value}`;
      unquoted.push(each.text);
      return each.text;
    },
  );
  return { argv, unquoted };
}

/** The simple commands of `A && B`, and of a runner that is piped into something that only shows its output. */
function simpleCommands(node: Statement["command"]): Simple[] | undefined {
  if (node.type === "Command") return [node];
  if (node.type === "Pipeline" && node.prefixes.length === 0) {
    const [first] = node.commands;
    const words = first?.type === "Command" ? wordsOf(first) : undefined;
    return first && words && toolOf(withVariables({ folder: "", env: {}, ...words }))
      ? simpleCommands(first)
      : undefined;
  }
  if (node.type !== "AndOr" || node.operators.includes("||")) return undefined;
  const each = node.commands.map(simpleCommands);
  return each.every((found) => found !== undefined) ? each.flat() : undefined;
}

/** Moves the assignments before a program into its environment. */
function withVariables(command: Command): Command {
  const { argv, env, unquoted } = command;
  const [first = "", second = "", ...rest] = argv;
  if (SETS_VARIABLES.test(first) && ASSIGNMENT.test(second))
    return withVariables({ ...command, argv: [second, ...rest] });
  const [, name, value = ""] = ASSIGNMENT.exec(first) ?? [];
  if (!name) return command;
  if (unquoted?.includes(first)) return { ...command, argv: ["env", ...argv] };
  return withVariables({ ...command, argv: argv.slice(1), env: { ...env, [name]: value } });
}

function commandsOfChain(simples: Simple[], start: Command): Command[] | undefined {
  const commands: Command[] = [];
  let { folder, env } = start;
  for (const simple of simples) {
    const words = wordsOf(simple);
    const command = words && withVariables({ ...start, folder, env, ...words });
    const [program, target = ""] = command?.argv ?? [];
    if (!command || (/^(cd|export)$/.test(words.argv[0] ?? "") && words.unquoted?.length)) return undefined;
    if (program === "cd") folder = folderFrom(folder, target);
    else if (program === undefined) env = command.env;
    else commands.push(command);
    if (folder.startsWith("..") || (program === "cd" && !/^[^/-]/.test(target))) return undefined;
  }
  return commands;
}

/**
 * The commands of a shell line, each of which runs if the last has passed. A line of any other shape is one command.
 * `start` gives the folder and the environment.
 */
export function commandsIn(line: string, start: Command): Command[] {
  const { commands: statements, errors } = parse(line);
  const [only, other] = statements;
  if (!only) return [];
  const simples = other || errors || only.background ? undefined : simpleCommands(only.command);
  return (
    (simples && commandsOfChain(simples, start)) ?? [{ ...start, ...shellCommand(start.folder, line), env: start.env }]
  );
}

/** The statements of a script with several lines. */
export const statementsIn = (script: string): string[] =>
  parse(script).commands.map(({ pos, end }) => script.slice(pos, end));

/** The commands of what was typed after `--`, where one word that holds a space is a shell line. */
export const typedCommands = (typed: string[], folder: string): Command[] =>
  isShellLine(typed) ? commandsIn(typed.join(""), commandAt(folder, [])) : [withVariables(commandAt(folder, typed))];
