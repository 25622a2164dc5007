import type { Analysis } from "./analysis";
import type { Action, GitAction, WriteKind } from "./effects";
import { Options, type Syntax } from "./options";

/** Where a command runs, and what it reads. `stdin` is undefined when nothing is fed to it. */
export interface CallSite {
  analysis: Analysis;
  cwd: string;
  stdin?: string | undefined;
  /** The program as it was typed, which says whose `pip` this is. */
  program?: string | undefined;
  /** Exported and inline variables that a child shell sees. */
  variables?: Record<string, string | undefined>;
}

/** What the command prints, where that can be known; it feeds `$(...)` and pipes. */
// biome-ignore lint/suspicious/noConfusingVoidType: most rules print nothing that matters, and return nothing
export type Printed = string | undefined | void;

export type Rule = (call: Call) => Printed;

export interface Interpreters {
  program(argv: string[], site: CallSite): Printed;
  shell(script: string, site: CallSite, args?: string[]): Printed;
  powershell(script: string, site: CallSite): void;
}

/** One program's invocation, with the means for its rule to say what it does. */
export class Call {
  constructor(
    /** How a denial names this call: the program, then any subcommand or flag that mattered. */
    readonly name: string,
    readonly args: string[],
    readonly site: CallSite,
    private readonly interpreters: Interpreters,
  ) {}

  get stdin(): string | undefined {
    return this.site.stdin;
  }

  /** Most programs need only say which of their options take a value. */
  options(syntax?: Syntax | string): Options {
    return new Options(this.args, typeof syntax === "string" ? { valued: syntax } : syntax);
  }

  /** Whether it has one of these options, or an argument that matches. */
  has(sign: string | RegExp): boolean {
    return typeof sign === "string" ? this.options().has(sign) : this.args.some((arg) => sign.test(arg));
  }

  /** The value of the last of these options. */
  value(names: string): string | undefined {
    return this.options(names).value(names);
  }

  /** The same call, named more exactly. */
  with(word: string | undefined, args = this.args): Call {
    return new Call(word ? `${this.name} ${word}` : this.name, args, this.site, this.interpreters);
  }

  withArgs(args: string[]): Call {
    return this.with(undefined, args);
  }

  /** The same call after a `-C folder` option. */
  in(folder: string | undefined): Call {
    if (!folder) return this;
    return new Call(this.name, this.args, { ...this.site, cwd: this.path(folder) }, this.interpreters);
  }

  path(path: string): string {
    return this.site.analysis.resolve(this.site.cwd, path);
  }

  write(paths: string | undefined | readonly string[], how: WriteKind = "file"): void {
    const { analysis } = this.site;
    for (const given of [paths ?? []].flat()) {
      if (given === "" || given === "-") continue;
      const path = this.path(given);
      const removesLink = how === "remove" && analysis.links.has(path);
      const target = removesLink ? path : analysis.throughLinks(path);
      analysis.effects.push({ kind: "write", by: this.name, how, path: target });
    }
  }

  does(action: Action): void {
    this.site.analysis.effects.push({ kind: "action", by: this.name, action, folder: this.site.cwd });
  }

  git(action: GitAction, paths: readonly string[] = []): void {
    const { analysis, cwd } = this.site;
    const folder = analysis.throughLinks(cwd);
    analysis.effects.push({ kind: "git", by: this.name, action, folder, paths: paths.map((path) => this.path(path)) });
  }

  exec(argv: string[], site: Partial<CallSite> = {}): Printed {
    return this.interpreters.program(argv, { ...this.site, ...site });
  }

  shell(script: string, args?: string[]): Printed {
    return this.interpreters.shell(script, this.site, args);
  }

  powershell(script: string): void {
    this.interpreters.powershell(script, this.site);
  }
}
