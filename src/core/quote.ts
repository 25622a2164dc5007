export const quoteShell = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;

/** PowerShell ends a string at a typographic single quote too. */
export const quotePowerShell = (text: string): string => `'${text.replace(/['‘’‚‛]/g, "$&$&")}'`;

/** A pattern that matches where any of these does. */
export const anyOf = (patterns: RegExp[], flags = ""): RegExp =>
  new RegExp(patterns.map(({ source }) => `(?:${source})`).join("|"), flags);

export const escapeRegExp = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
