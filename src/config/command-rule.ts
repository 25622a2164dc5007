// A rule under `guard.allow.commands` or `guard.deny.commands` is the first words of one command.

/** The rule as the hosts' own settings spell it: `Bash(make seed:*)`. */
const HOST_FORM = /^(?:Bash|PowerShell|shell)\((.*)\)$/is;
/** Any rule matches whatever follows it, so these endings add nothing. */
const OPEN_ENDING = /[: ]\*$/;

const MISTAKES: [RegExp, string][] = [
  [/\n|,\s|,$/, "holds several commands"],
  [/^-/, "starts with a dash; a list needs a space after each dash"],
  [/["'`“”‘’]/, "has quotes in it"],
  [/[|;&<>()$]/, "is shell syntax, and a rule matches one command"],
  [/^\w+=/, "starts with a variable, and a rule starts with the program"],
];

const bare = (rule: string): string => (HOST_FORM.exec(rule)?.[1] ?? rule).trim().replace(OPEN_ENDING, "");

/** Why this rule could never match, with how to write it. */
export function mistakeIn(rule: string): string | undefined {
  const mistake = bare(rule) === "" ? "names no program" : MISTAKES.find(([shape]) => shape.test(bare(rule)))?.[1];
  return mistake && `${JSON.stringify(rule)} ${mistake}. Write each rule as plain words: [make seed, npm run deploy*]`;
}

export const wordsOfRule = (rule: string): string[] => bare(rule).split(/\s+/);
