import { closeSync, openSync, readSync } from "node:fs";
import type { Option } from "../pipeline/parts";
import { colors } from "./terminal";

// Questions are read from the terminal itself, since standard input may have held the report.

const TERMINAL = process.platform === "win32" ? "CONIN$" : "/dev/tty";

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

/** One typed line. Undefined at the end of input. */
export function askLine(prompt: string): string | undefined {
  const terminal = openTerminal();
  if (terminal === undefined) return undefined;
  process.stdout.write(`${prompt} `);
  const line = Buffer.alloc(16_384);
  const size = readSync(terminal, line);
  closeSync(terminal);
  return size > 0 ? line.toString("utf8", 0, size).trim() : undefined;
}

/** Asks until it gets one of the answers. `safe` stands for an empty line, and for the end of input. */
export function askChoice<T extends string>(question: string, answers: Option<T>[], safe: T): T {
  const menu = answers.map(({ key, label }) => `  ${colors.bold(key)}  ${label}`);
  process.stdout.write(`${[question, ...menu].join("\n")}\n`);
  for (;;) {
    const safeKey = answers.find(({ value }) => value === safe)?.key;
    const typed = askLine(`Your answer [${safeKey}]:`)?.toLowerCase();
    if (!typed) return safe;
    const chosen = answers.find(
      ({ value, key }) =>
        typed === key || typed === value || (typed === "yes" && key === "y") || (typed === "no" && key === "n"),
    );
    if (chosen) return chosen.value;
  }
}
