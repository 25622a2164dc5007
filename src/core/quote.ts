export const quoteShell = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;

/** PowerShell ends a string at a typographic single quote too. */
export const quotePowerShell = (text: string): string => `'${text.replace(/['‘’‚‛]/g, "$&$&")}'`;

/** A pattern that matches where any of these does. */
export const anyOf = (patterns: RegExp[], flags = ""): RegExp =>
  new RegExp(patterns.map(({ source }) => `(?:${source})`).join("|"), flags);

export const escapeRegExp = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

/** One argument that holds a space is a shell line, as in `check -- 'cd api && make'`. */
export const isShellLine = (command: string[]): boolean => command.length === 1 && /\s/.test(command[0] ?? "");

/** A command as it can be pasted into a shell. */
export const commandText = (command: string[]): string =>
  isShellLine(command) ? command.join("") : command.map(quoteShell).join(" ");
