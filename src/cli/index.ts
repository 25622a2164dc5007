import { startDebugging } from "../core/debug";
import { codeOf, messageOf, UsageError, UserError } from "../core/errors";
import { thisMachine } from "../core/machine";
import { VERSION } from "../core/release";
import { PRODUCT } from "../core/roles";
import { type Command, type Group, helpOf, parseInvocation, suggestion } from "./command";
import { ROOT } from "./commands";
import { fail, isInteractive, print } from "./terminal";

async function dispatch(entry: Command | Group, args: string[], path: string[]): Promise<number> {
  const [word = "", ...rest] = args;
  if ("commands" in entry && Object.hasOwn(entry.commands, word)) {
    const child = await entry.commands[word]?.();
    if (child) return dispatch(child, rest, [...path, word]);
  }
  const own = args.slice(0, args.includes("--") ? args.indexOf("--") : undefined);
  if (own.includes("--help") || own.includes("-h") || ("commands" in entry && args.length === 0)) {
    print(await helpOf(entry, path));
    return 0;
  }
  try {
    if ("commands" in entry)
      throw new UsageError(`Unknown command ${word}.${suggestion(word, Object.keys(entry.commands))}`);
    return (await entry.run(parseInvocation(entry, args, thisMachine()))) ?? 0;
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`${error.message}\nSee \`${path.join(" ")} --help\`.`) : error;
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
    else process.exitCode = await dispatch(ROOT, withDefaults(args), [PRODUCT]);
  } catch (error) {
    const isSystem = /^E[A-Z]+$/.test(codeOf(error) ?? "");
    if (!(error instanceof UserError || isSystem)) throw error;
    fail(isSystem ? `${messageOf(error)}\nPut that right, then run the same command again.` : messageOf(error));
    process.exitCode = error instanceof UserError ? error.exitCode : 1;
  }
}
