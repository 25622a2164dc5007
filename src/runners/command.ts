import { quoteShell } from "../core/quote";

/** One program to run. It becomes text only to be shown, or for a shell to expand. */
export interface Command {
  /** From the top of the repository. */
  folder: string;
  argv: string[];
  env: Record<string, string>;
  /** The words of `argv` that are shell text, such as globs. All others are literal. */
  unquoted?: string[] | undefined;
  /** Folders that go first on PATH, from the top of the repository. */
  bins?: string[] | undefined;
}

export const commandAt = (folder: string, argv: string[]): Command => ({ folder, argv, env: {} });

/** A line that only a shell can take apart. */
export const shellCommand = (folder: string, line: string): Command => ({
  folder,
  argv: [line],
  env: {},
  unquoted: [line],
});

export const shellWords = ({ argv, unquoted }: Command): string =>
  argv.map((word) => (unquoted?.includes(word) ? word : quoteShell(word))).join(" ");

/** A line as it is typed at the top of the repository. */
export const inFolder = (folder: string, line: string): string =>
  folder ? `cd ${quoteShell(folder)} && ${line}` : line;

/** Commands that run one after the other, as they can be pasted into a shell. */
export function lineOf(...commands: Command[]): string {
  const parts = commands.map((command) => {
    const shown = Object.entries(command.env).filter(([name]) => !name.startsWith("npm_"));
    return [...shown.map(([name, value]) => `${name}=${quoteShell(value)}`), shellWords(command)].join(" ");
  });
  return inFolder(commands[0]?.folder ?? "", parts.join(" && "));
}

/** Adds flags before any `--`, after which they would be operands. */
export function withFlags(command: Command, ...flags: string[]): Command {
  const { argv } = command;
  return { ...command, argv: argv.toSpliced(argv.includes("--") ? argv.indexOf("--") : argv.length, 0, ...flags) };
}

export const withEnv = (command: Command, env: Command["env"]): Command => ({
  ...command,
  env: { ...command.env, ...env },
});

const flagName = (word: string): string => word.replace(/=.*/s, "");

export const hasFlag = (argv: string[], ...names: string[]): boolean =>
  argv.some((word) => names.includes(flagName(word)));

export function valueOfFlag(argv: string[], ...names: string[]): string | undefined {
  const at = argv.findIndex((word) => names.includes(flagName(word)));
  return at < 0 ? undefined : (/=(.*)/s.exec(argv[at] ?? "")?.[1] ?? argv[at + 1]);
}

/** Drops switches, with a number or a truth value that follows one. */
export function withoutSwitches(command: Command, ...names: string[]): Command {
  const { argv } = command;
  const isItsValue = (word: string, at: number): boolean =>
    names.includes(argv[at - 1] ?? "") && /^(\d+|true|false)$/.test(word);
  return { ...command, argv: argv.filter((word, at) => !names.includes(flagName(word)) && !isItsValue(word, at)) };
}

/** Drops flags that take a value. */
export function withoutOptions(command: Command, ...names: string[]): Command {
  const { argv } = command;
  return {
    ...command,
    argv: argv.filter((word, at) => !names.includes(flagName(word)) && !names.includes(argv[at - 1] ?? "")),
  };
}

/** Puts these files in place of those that a command names. `valued` are its flags whose value may look like a test's path. */
export function withFiles(command: Command, files: string[], kept: number, valued: string[] = []): Command | undefined {
  const { argv } = command;
  const isOperand = (word: string, at: number): boolean => {
    const before = argv[at - 1] ?? "";
    if (at < kept || word.startsWith("-") || valued.includes(before)) return false;
    return !/^-[^=]*$/.test(before) || /[/*]|^(tests?|specs?)$/.test(word);
  };
  return files.length > 0
    ? { ...command, argv: [...argv.filter((word, at) => !isOperand(word, at)), ...files] }
    : undefined;
}
