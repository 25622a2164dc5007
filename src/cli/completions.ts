import { UsageError } from "../core/errors";
import { type Command, command, type Group } from "./command";
import { ROOT } from "./commands";
import { print } from "./terminal";

// Each script asks the executable, so it never goes out of date. With no answer, the shell completes a file name.
const SCRIPTS: Record<string, string> = {
  bash: `_away_team() {
  local IFS=$'\\n'
  COMPREPLY=($(compgen -W "$(away-team completions --after -- "\${COMP_WORDS[@]:0:COMP_CWORD}")" -- "\${COMP_WORDS[COMP_CWORD]}"))
}
complete -o default -F _away_team away-team`,
  zsh: `#compdef away-team
_away_team() {
  local -a offers=(\${(f)"$(away-team completions --after -- "\${(@)words[1,CURRENT-1]}")"})
  compadd -a offers || _files
}
if [[ $funcstack[1] == _away[-_]team ]]; then _away_team; else compdef _away_team away-team; fi`,
  fish: `complete -c away-team -a '(away-team completions --after -- (commandline -opc))'`,
  powershell: `Register-ArgumentCompleter -Native -CommandName away-team -ScriptBlock {
  param($word, $ast, $cursor)
  $typed = $ast.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text }
  away-team completions --after '--' $typed | Where-Object { $_.StartsWith($word) }
}`,
};

/** What may come after these words. */
async function offers(entry: Command | Group, typed: string[]): Promise<readonly string[]> {
  if ("commands" in entry) {
    const [word = "", ...rest] = typed;
    const child = Object.hasOwn(entry.commands, word) ? await entry.commands[word]?.() : undefined;
    return child ? offers(child, rest) : word ? [] : Object.keys(entry.commands);
  }
  const flags = Object.entries(entry.flags ?? {});
  const [, open] = flags.find(([name, { type }]) => typed.at(-1) === `--${name}` && type !== "boolean") ?? [];
  if (open) return open.choices ?? [];
  if (entry === completions) return Object.keys(SCRIPTS);
  return typed.includes("--") ? [] : [...flags.map(([name]) => `--${name}`), "--help"];
}

export const completions: Command = command({
  summary: "Print a completion script for bash, zsh, fish or powershell",
  operands: "SHELL...",
  flags: { after: { type: "boolean", description: "For those scripts: list what may follow a command line" } },
  examples: ['eval "$(away-team completions bash)"', "away-team completions fish | source"],
  async run({ flags, operands: [shell = "", ...typed] }) {
    if (flags.after) return print(...(await offers(ROOT, typed)));
    const [, script] =
      Object.entries(SCRIPTS).find(([name]) => name === shell.toLowerCase().replace("pwsh", "powershell")) ?? [];
    if (!script || typed.length > 0) throw new UsageError(`Name one shell: ${Object.keys(SCRIPTS).join(", ")}.`);
    print(script);
  },
});
