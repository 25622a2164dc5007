import { resolve } from "node:path";
import { type CommandNode, parse, type Statement } from "unbash";
import type { Denial, Tool } from "../core/event";
import { programName } from "./programs";
import { isOneOf } from "./programs/rules";
import { statOf } from "./zones";

const FILTERS = "grep head tail sed awk sort uniq wc cut tr nl";

/** A command's words, if it is a plain one with no substitution or wildcard. */
function plainWords(node: CommandNode): string[] | undefined {
  if (node.type !== "Command" || !node.name) return undefined;
  const words = [node.name, ...node.args].map((word) =>
    word.type === "Word" && !/[$`*?]/.test(word.text.replace(/'[^']*'|"[^"$`]*"/g, "")) ? word.value : undefined,
  );
  return words.every((word) => word !== undefined) ? words : undefined;
}

function isRedactedPipeline({ command }: Statement, cwd: string): boolean {
  if (command.type === "AndOr")
    return command.commands.every((each) => isRedactedPipeline({ command: each } as Statement, cwd));
  const [first, ...filters] = command.type === "Pipeline" ? command.commands : [command];
  const [program = "", verb] = (first && plainWords(first)) ?? [];
  const readsOnlyItsInput = (node: CommandNode): boolean => {
    const [name, ...args] = plainWords(node) ?? [];
    const opensFile =
      args.some((arg) => /^-[a-z]*[rR]/.test(arg) && name === "grep") ||
      args.some((arg) => statOf(resolve(cwd, arg))?.isFile());
    return (
      isOneOf(name, FILTERS) &&
      !opensFile &&
      node.type === "Command" &&
      node.redirects.every((redirect) => !redirect.operator.startsWith("<"))
    );
  };
  return programName(program) === "away-team" && verb === "redact" && filters.every(readsOnlyItsInput);
}

/** Holds an agent to text that has been through `away-team redact`. */
export function unredactedRead(tool: Tool, cwd: string): Denial | undefined {
  const isRead = tool.kind === "other" && /^(read|view|grep|rg)$/i.test(tool.name);
  const isRaw =
    tool.kind === "shell" && !parse(tool.command).commands.every((statement) => isRedactedPipeline(statement, cwd));
  const isRawOnWindows =
    tool.kind === "powershell" && !/^[^;|\n]*away-team(\.exe)?'? redact [^;\n]*$/.test(tool.command.trim());
  if (!isRead && !isRaw && !isRawOnWindows && tool.kind !== "mcp") return undefined;
  return {
    what: "this call may show text that is not redacted",
    why: "logs hold secrets",
    instead: "Use `away-team redact FILE`, piped into grep, head or tail.",
  };
}
