import { runCommand } from "citty";
import { startDebugging } from "../core/debug";
import { codeOf, messageOf, UsageError, UserError } from "../core/errors";
import { VERSION } from "../core/release";
import { PRODUCT } from "../core/roles";
import { commandNamed, isGroup } from "./command";
import { ROOT } from "./commands";
import { helpOf } from "./help";
import { strictArguments, suggestion } from "./strict";
import { fail, isInteractive, print } from "./terminal";

async function dispatch(args: string[]): Promise<number> {
  const { entry, rest } = await commandNamed(ROOT, args);
  const name = [PRODUCT, ...args.slice(0, args.length - rest.length)].join(" ");
  const own = rest.slice(0, rest.includes("--") ? rest.indexOf("--") : undefined);
  if (own.includes("--help") || own.includes("-h") || (isGroup(entry) && rest.length === 0)) {
    print(await helpOf(entry, name));
    return 0;
  }
  try {
    const [word = ""] = rest;
    if (isGroup(entry))
      throw new UsageError(`Unknown command ${word}.${suggestion(word, Object.keys(entry.subCommands))}`);
    const { result } = await runCommand(entry, { rawArgs: strictArguments(entry, rest) });
    return typeof result === "number" ? result : 0;
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`${error.message}\nSee \`${name} --help\`.`) : error;
  }
}

/** `install` is the default, but with no arguments only on a terminal: Copilot starts some hooks with theirs dropped. */
function withDefaults(args: string[]): string[] {
  const [first] = args;
  if (first === "help") return [...args.slice(1), "--help"];
  const installs =
    first === undefined ? isInteractive() : first.startsWith("-") && first !== "--help" && first !== "-h";
  return installs ? ["install", ...args] : args;
}

/** `--debug` goes with any command. After `--` it is a word of the command that is to be run. */
async function withoutDebugFlag(args: string[]): Promise<string[]> {
  const at = args.indexOf("--debug");
  if (at < 0 || args.slice(0, at).includes("--")) return args;
  startDebugging((await import("../core/redact")).redact);
  return args.toSpliced(at, 1);
}

export async function main(given: string[]): Promise<void> {
  const args = await withoutDebugFlag(given);
  // A reader that stops early, as `head` does, is no error. A command with children to end hears of it as a hang-up,
  // and any other goes on to its own exit code.
  process.stdout.on("error", (error) => {
    if (codeOf(error) !== "EPIPE") {
      fail(`The output was lost: ${messageOf(error)}`);
      process.on("exit", () => process.exit(1));
    }
    process.emit("SIGHUP");
  });
  try {
    if (args[0] === "--version" || args[0] === "-v") print(VERSION);
    // Setting the code, rather than exiting, lets a slow pipe take all of the output.
    else process.exitCode = await dispatch(withDefaults(args));
  } catch (error) {
    const isSystem = /^E[A-Z]+$/.test(codeOf(error) ?? "");
    if (!(error instanceof UserError || isSystem)) throw error;
    fail(isSystem ? `${messageOf(error)}\nPut that right, then run the same command again.` : messageOf(error));
    process.exitCode = error instanceof UserError ? error.exitCode : 1;
  }
}
