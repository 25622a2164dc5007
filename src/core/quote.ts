export const quoteShell = (text: string): string =>
  /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'"'"'`)}'`;

/** PowerShell ends a string at a typographic single quote too. */
export const quotePowerShell = (text: string): string => `'${text.replace(/['‘’‚‛]/g, "$&$&")}'`;

export const escapeRegExp = (text: string): string => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
