import { consola } from "consola";
import { createColors } from "picocolors";
import { UsageError, UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { decodeText } from "../core/text";
import { eraseProgress } from "./progress";

// Left to itself, picocolors would colour pipes under CI.
export const colors = createColors(
  Boolean(process.stdout.isTTY) && !process.env.NO_COLOR && process.env.TERM !== "dumb",
);

export const isInteractive = (): boolean => Boolean(process.stdin.isTTY && process.stdout.isTTY);

export function print(...lines: string[]): void {
  eraseProgress();
  process.stdout.write(`${lines.join("\n")}\n`);
}

export const printJson = (value: unknown): void => print(JSON.stringify(value, null, 2));

export function note(...lines: string[]): void {
  eraseProgress();
  process.stderr.write(lines.map((line) => `${line}\n`).join(""));
}

export const warn = (message: string): void => note(`${colors.yellow("warning")}: ${message}`);

export const fail = (message: string): void => note(`${colors.red("error")}: ${message}`);

export const terminalWidth = (): number => process.stdout.columns || 80;

/** Prose, wrapped to the terminal. In a pipe it stays on one line, where it can be searched. */
export function wrapped(text: string, indent = ""): string {
  const lines = process.stdout.isTTY ? Bun.wrapAnsi(text, terminalWidth() - 1 - indent.length) : text;
  return indent + lines.replaceAll("\n", `\n${indent}`);
}

export const printProse = (text: string, indent = ""): void => print(wrapped(text, indent));

export const localTime = (iso: string): string => {
  const time = new Date(iso);
  return new Date(time.getTime() - time.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 16).replace("T", " ") ?? "";
};

type Cell = string | number | { figure: string };

/** A cell that is set right, as a number is. */
export const figure = (text: string): Cell => ({ figure: text });

const cellText = (cell: Cell): string => (typeof cell === "object" ? cell.figure : cell.toLocaleString("en"));

/** Columns that fit the terminal: numbers are set right, and the last column wraps. */
export function table(heading: string[], rows: Cell[][]): string {
  const cells = [heading, ...rows].map((row) => row.map(cellText));
  const widths = (cells[0] ?? []).map((_cell, column) =>
    cells.reduce((most, row) => Math.max(most, Bun.stringWidth(row[column] ?? "")), 0),
  );
  const isNumeric = widths.map((_width, column) => rows.some((row) => typeof (row[column] ?? "") !== "string"));
  const used = widths.slice(0, -1).reduce((sum, width) => sum + width + 2, 0);
  const line = (row: string[]): string => {
    const padded = row.map((cell, column) => {
      const gap = " ".repeat((widths[column] ?? 0) - Bun.stringWidth(cell));
      if (isNumeric[column]) return gap + cell;
      return column < widths.length - 1
        ? cell + gap
        : Bun.wrapAnsi(cell, Math.max(20, terminalWidth() - used)).replaceAll("\n", `\n${" ".repeat(used)}`);
    });
    return padded.join("  ").trimEnd();
  };
  return cells.map((row, at) => (at === 0 ? colors.dim(line(row)) : line(row))).join("\n");
}

/** A path as people write it: from the working directory if it lies there, else from the home folder. */
export function shortPath(path: string, { home, cwd }: Machine): string {
  const under = (folder: string): boolean => path.startsWith(folder) && /[\\/]/.test(path.charAt(folder.length));
  if (under(cwd) && !home.startsWith(cwd)) return path.slice(cwd.length + 1);
  return under(home) ? `~${path.slice(home.length)}` : path;
}

async function ask<T>(prompt: Promise<unknown>): Promise<T> {
  const answer = await prompt;
  if (answer === undefined) throw new UserError("Cancelled. Nothing was changed.");
  return answer as T;
}

export const askYesNo = (message: string, initial: boolean): Promise<boolean> =>
  ask(consola.prompt(message, { type: "confirm", initial, cancel: "undefined" }));

interface Choice<T> {
  value: T;
  label: string;
  hint?: string;
}

export const askOne = <T extends string>(message: string, options: Choice<T>[], initial: T): Promise<T> =>
  ask(consola.prompt(message, { type: "select", options, initial, cancel: "undefined" }));

export const askSome = <T extends string>(message: string, options: Choice<T>[], initial: T[]): Promise<T[]> =>
  ask(consola.prompt(message, { type: "multiselect", options, initial, required: true, cancel: "undefined" }));

/** For a step that cannot be undone: asks on a terminal, and needs --yes anywhere else. */
export async function confirm(question: string, yes: boolean, initial = false): Promise<void> {
  if (yes) return;
  if (!isInteractive()) throw new UsageError(`${question} There is no terminal to ask on, so pass --yes.`);
  if (!(await askYesNo(question, initial))) throw new UserError("Cancelled. Nothing was changed.");
}

/** The operands as one text, or else standard input. */
export async function optionalTextFrom(operands: string[], what: string, limit: number): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  if ((operands.length === 0 && !process.stdin.isTTY) || operands.join() === "-") {
    for await (const chunk of Bun.stdin.stream()) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > limit) break;
    }
  }
  const text = size > 0 || operands.join() === "-" ? decodeText(Buffer.concat(chunks)) : operands.join(" ");
  if (size > limit || text.length > limit)
    throw new UserError(`The ${what} is over the limit of ${limit.toLocaleString("en")} bytes.`);
  return text.trim() ? text : "";
}

export async function textFrom(operands: string[], what: string, limit: number): Promise<string> {
  const text = await optionalTextFrom(operands, what, limit);
  if (!text) throw new UsageError(`Give the ${what} as an argument, or on standard input.`);
  return text;
}
