import { parse } from "yaml";
import { CI_FILE } from "../core/ci-files";
import type { Fields } from "../core/values";
import { fieldsOf, textOf, words } from "../core/values";
import type { Command } from "../runners/command";
import { commandAt } from "../runners/command";
import type { Files } from "../runners/project";
import { folderFrom } from "../runners/project";
import { commandsIn, statementsIn } from "./shell";

const SCRIPT_KEYS = words("run script command commands");

export interface CiCommand {
  command: Command;
  /** False for one that needs a value of CI's, or that runs only at times or on another system. */
  isPlain: boolean;
}

const folderIn = (node: Fields): string | undefined =>
  textOf(node["working-directory"] ?? fieldsOf(fieldsOf(node.defaults).run)["working-directory"]);

function commandsBelow(node: unknown, outer: string, isPlain: boolean): CiCommand[] {
  if (Array.isArray(node)) return node.flatMap((each) => commandsBelow(each, outer, isPlain));
  const fields = fieldsOf(node);
  const folder = folderFrom("", folderIn(fields) ?? outer);
  const isElsewhere = /^(windows|macos)/.test(String(fields["runs-on"])) || /[$~]|^\.\.|^\//.test(folder);
  const isStillPlain =
    isPlain && !isElsewhere && !(("run" in fields && "if" in fields) || fields["continue-on-error"] === true);
  return Object.entries(fields).flatMap(([key, value]) => {
    const scripts = SCRIPT_KEYS.includes(key) ? [value].flat().filter((each) => typeof each === "string") : [];
    if (scripts.length === 0) return key === "with" ? [] : commandsBelow(value, folder, isStillPlain);
    // A `cd` holds for the lines after it.
    const lines = scripts.flatMap((script) => statementsIn(script.replace(/\$\{\{.*?\}\}/g, "$$VALUE")));
    const moves = (at: number): string[] => lines.slice(0, at).filter((line) => /^cd \S+$/.test(line));
    return lines
      .flatMap((line, at) => commandsIn([...moves(at), line].join(" && "), commandAt(folder, [])))
      .map((command) => ({ command, isPlain: isStillPlain && !command.argv.some((word) => word.includes("$")) }));
  });
}

/** A workflow that only a tag, a schedule or a person starts says nothing of what a pull request must pass. */
function runsOnChanges({ on }: Fields): boolean {
  const events = JSON.stringify(on ?? "push");
  const isOnlyForTags = "tags" in fieldsOf(fieldsOf(on).push) && !("branches" in fieldsOf(fieldsOf(on).push));
  return /pull_request|merge_group|workflow_call/.test(events) || (events.includes("push") && !isOnlyForTags);
}

/** A file that does not parse is CI's to complain of. */
function settingsIn(text: string): Fields {
  try {
    return fieldsOf(parse(text, { logLevel: "error", merge: true, maxAliasCount: 1000 }));
  } catch {
    return {};
  }
}

/** What a repository's CI runs on a change. */
export function ciCommands({ listed, read }: Files): CiCommand[] {
  return listed
    .filter((path) => CI_FILE.test(path) && /\.ya?ml$/.test(path))
    .flatMap((path) => {
      const settings = settingsIn(read(path));
      return runsOnChanges(settings) ? commandsBelow(settings, "", true) : [];
    });
}
