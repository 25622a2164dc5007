import type { Function as ShellFunction } from "unbash";
import { UNKNOWN } from "../effects";

type Table<T> = Record<string, T | undefined>;

/** A shell's variables and functions. The working directory is the variable PWD. */
export class ShellScope {
  readonly variables: Table<string>;
  readonly functions: Table<ShellFunction>;

  // Tables inherit from their parents, so that a subshell costs the same however many variables there are.
  constructor(variables: Table<string> | null, functions: Table<ShellFunction> | null = null) {
    this.variables = Object.create(variables);
    this.functions = Object.create(functions);
  }

  get cwd(): string {
    return this.variables.PWD ?? UNKNOWN;
  }

  changeFolder(folder: string): void {
    this.variables.OLDPWD = this.cwd;
    this.variables.PWD = folder;
  }

  setArguments(args: readonly string[]): void {
    for (let index = 1; index <= 9; index++) this.variables[index] = args[index - 1] ?? "";
    this.variables["@"] = args.join(LIST);
    this.variables["*"] = args.join(" ");
  }

  fork(): ShellScope {
    return new ShellScope(this.variables, this.functions);
  }

  /** Takes in a branch that may not have run: what it changed is no longer known. */
  merge(branch: ShellScope): void {
    for (const name of Object.keys(branch.variables)) {
      const before = this.variables[name];
      const after = branch.variables[name];
      this.variables[name] = before === undefined || before === after ? after : UNKNOWN;
    }
    for (const name of Object.keys(branch.functions)) this.functions[name] = branch.functions[name];
  }
}

/** Separates the elements of an array, and the words that one expansion yields. */
export const LIST = "\uE001";
