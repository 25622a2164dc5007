import { words } from "../core/values";

export interface Syntax {
  /** Options that take a value, separated by spaces. */
  valued?: string;
  /** Options end at the first operand, as they do for a wrapper or a program with subcommands. */
  ordered?: boolean;
  /** `-abc` is one option, as in Go programs, and not three. */
  whole?: boolean;
}

/** A command's arguments, split as getopt would. Every `names` is a list of options separated by spaces. */
export class Options {
  readonly operands: string[] = [];
  /** The operands after `--`. */
  readonly tail: string[] = [];
  private readonly found = new Map<string, string[]>();

  constructor(args: readonly string[], syntax: Syntax = {}) {
    const valued = new Set(words(syntax.valued ?? ""));
    for (let index = 0; index < args.length; index++) {
      const arg = args[index] ?? "";
      const isOption = arg.startsWith("-") && arg !== "-";
      if (arg === "--" || (!isOption && syntax.ordered)) {
        const rest = args.slice(arg === "--" ? index + 1 : index);
        this.operands = this.operands.concat(rest);
        if (arg === "--") this.tail = rest;
        return;
      }
      if (!isOption) this.operands.push(arg);
      else if (this.take(arg, args[index + 1] ?? "", valued, syntax.whole)) index++;
    }
  }

  /** Records one argument, and says whether it used the next as its value. */
  private take(arg: string, next: string, valued: Set<string>, whole = false): boolean {
    const equals = arg.indexOf("=");
    const name = equals < 0 ? arg : arg.slice(0, equals);
    if (arg.startsWith("--") || whole || (name.length > 2 && valued.has(name))) {
      const usesNext = equals < 0 && valued.has(name);
      this.add(name, usesNext ? next : arg.slice(name.length + 1));
      return usesNext;
    }
    for (let at = 1; at < arg.length; at++) {
      const letter = `-${arg[at]}`;
      if (valued.has(letter)) {
        this.add(letter, arg.slice(at + 1) || next);
        return at === arg.length - 1;
      }
      this.add(letter, "");
    }
    return false;
  }

  private add(name: string, value: string): void {
    const values = this.found.get(name);
    if (values) values.push(value);
    else this.found.set(name, [value]);
  }

  has(names: string): boolean {
    return this.which(names) !== undefined;
  }

  /** The first of these options that is switched on. */
  which(names: string): string | undefined {
    return words(names).find((name) => this.found.get(name)?.some((value) => value !== "false"));
  }

  values(names: string): string[] {
    return words(names).flatMap((name) => this.found.get(name) ?? []);
  }

  value(names: string): string | undefined {
    return this.values(names).at(-1);
  }
}
