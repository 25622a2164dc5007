import { posix } from "node:path";
import type { Command } from "./command";
import type { Project } from "./project";
import type { Results } from "./results";

/** A run that has ended. */
export interface Ran {
  /** Where the runner was asked to write its report. */
  file: string;
  /** All that it printed, without colours. */
  log: string;
  exitCode: number;
  /** The folder that it ran in, and when it began. */
  cwd: string;
  began: number;
  argv: string[];
}

/**
 * All that is known of one test runner, type checker or linter. Each `argv` here starts at the tool's own name, without
 * `npx` or any other launcher.
 */
export interface Runner {
  name: string;
  kind: "suite" | "types" | "lint";
  recognises(argv: string[]): boolean;
  /** Asks for its report, and to go on after a failure. It may write files of its own beside `file`. */
  reporting(command: Command, file: string): Command;
  /** Undefined if there is no report. */
  results(ran: Ran): Results | undefined;
  /** How it is run in a project that names no command for it. Undefined where the project does not use it. */
  usual?(project: Project): Command[] | undefined;
  /** The manifests that make a folder a project of its kind, and the sources that it tests. */
  manifest?: RegExp;
  sources?: RegExp;
  /** Set where tests may lie in the source files themselves. */
  testsInSources?: boolean;
  /** The same command for only these files, which are given from its folder. Undefined where it cannot be narrowed. */
  narrowed?(command: Command, files: string[], project: Project): Command | undefined;
  /** Its flags that choose only some of the tests. */
  selectors?: string[];
  /** A command of the project's, changed where it would examine nothing. */
  corrected?(command: Command, project: Project): Command;
  /** Whether this use of it writes what later steps need, or rewrites the sources. */
  builds?(argv: string[]): boolean;
  fixes?(argv: string[]): boolean;
  /** The log as a person would have seen it, where asking for the report changes that. */
  readable?(log: string): string;
}

/** A program's name, without its folder or the extension of a launcher script. */
export const programName = (word = ""): string =>
  posix.basename(word.replaceAll("\\", "/")).replace(/\.([cm]?js|cmd|exe|bat|phar)$|(?<=.)@.*/, "");

/** Recognises a command by how it starts, such as `go test`. */
export const startsAs =
  (...starts: string[]) =>
  ([program, ...rest]: string[]): boolean =>
    starts.some((start) =>
      start.split(" ").every((word, at) => word === (at === 0 ? programName(program) : rest[at - 1])),
    );

export const SCRIPT_SOURCES = /\.([cm]?[jt]sx?|vue|svelte)$/;
export const C_SOURCES = /\.(c|cc|cpp|cxx|h|hh|hpp|y|l)$/;
export const PYTHON_MANIFEST = /^(pyproject\.toml|setup\.(py|cfg)|pytest\.ini|tox\.ini|manage\.py|requirements\.txt)$/;
