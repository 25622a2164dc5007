import { closeSync, openSync, readSync } from "node:fs";
import type { Option } from "../pipeline/parts";
import { progress } from "./progress";
import { colors } from "./terminal";

// Questions are read from the terminal itself, since standard input may have held the report.

const TERMINAL = process.platform === "win32" ? "CONIN$" : "/dev/tty";

const LINE_BYTES = 16_384;

function openTerminal(): number | undefined {
  try {
    return openSync(TERMINAL, "r");
  } catch {
    return undefined;
  }
}

export function hasTerminal(): boolean {
  const terminal = process.stdout.isTTY ? openTerminal() : undefined;
  if (terminal !== undefined) closeSync(terminal);
  return terminal !== undefined;
}

/** A key that was pressed before a question appeared answers nothing. Windows has no `stty`. */
function discardTypedAhead(): void {
  const terminal = Bun.which("stty") ? openTerminal() : undefined;
  if (terminal === undefined) return;
  const stty = (...args: string[]): string =>
    Bun.spawnSync(["stty", ...args], { stdin: terminal })
      .stdout.toString()
      .trim();
  const saved = stty("-g");
  if (saved) {
    // In this mode half a line can be read too, and a read does not wait.
    stty("-icanon", "min", "0", "time", "0");
    while (readSync(terminal, Buffer.alloc(LINE_BYTES)) > 0);
    stty(saved);
  }
  closeSync(terminal);
}

function readLine(prompt: string): string | undefined {
  const terminal = openTerminal();
  if (terminal === undefined) return undefined;
  process.stdout.write(`${prompt} `);
  const line = Buffer.alloc(LINE_BYTES);
  const size = readSync(terminal, line);
  closeSync(terminal);
  return size > 0 ? line.toString("utf8", 0, size).trim() : undefined;
}

/** One typed line. Undefined at the end of input. */
export function askLine(prompt: string): string | undefined {
  progress(undefined);
  discardTypedAhead();
  return readLine(prompt);
}

/** Asks until it gets one of the answers. `safe` stands for an empty line, and for the end of input. */
export function askChoice<T extends string>(question: string, answers: Option<T>[], safe: T): T {
  const menu = answers.map(({ key, label }) => `  ${colors.bold(key)}  ${label}`);
  progress(undefined);
  discardTypedAhead();
  process.stdout.write(`${[question, ...menu].join("\n")}\n`);
  for (;;) {
    const safeKey = answers.find(({ value }) => value === safe)?.key;
    const typed = readLine(`Your answer [${safeKey}]:`)?.toLowerCase();
    if (!typed) return safe;
    const chosen = answers.find(
      ({ value, key }) =>
        typed === key || typed === value || (typed === "yes" && key === "y") || (typed === "no" && key === "n"),
    );
    if (chosen) return chosen.value;
  }
}
