import { UsageError } from "../core/errors";
import { type CliCommand, command, commandNamed, flagsOf, isGroup } from "./command";
import { ROOT } from "./commands";
import { print } from "./terminal";

// Each script asks the executable, so it never goes out of date. With no answer, the shell completes a file name.
const SCRIPTS: Record<string, string> = {
  // Bash splits words at `=`, and replaces only what follows it.
  bash: `_away_team() {
  local -a typed
  local line=\${COMP_LINE:0:COMP_POINT} offer
  read -r -a typed <<<"$line"
  [[ $line == *' ' ]] && typed+=('')
  COMPREPLY=()
  while IFS= read -r offer; do COMPREPLY+=("\${offer#*=}"); done < <(away-team completions --for -- "\${typed[@]}")
}
complete -o default -F _away_team away-team`,
  zsh: `#compdef away-team
_away_team() {
  local -a offers=(\${(f)"$(away-team completions --for -- "\${(@)words[1,CURRENT]}")"})
  compadd -a offers || _files
}
if [[ $funcstack[1] == _away[-_]team ]]; then _away_team; else compdef _away_team away-team; fi`,
  fish: `function __away_team
  set -l word (commandline -ct)
  set -l offers (away-team completions --for -- (commandline -opc) "$word")
  if set -q offers[1]; printf '%s\\n' $offers; else; __fish_complete_path "$word"; end
end
complete -c away-team -f -a '(__away_team)'`,
  powershell: `Register-ArgumentCompleter -Native -CommandName away-team -ScriptBlock {
  param($word, $ast, $cursor)
  $typed = $ast.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text }
  away-team completions --after '--' $typed | Where-Object { $_.StartsWith($word) }
}`,
};

/** What may come after these words. */
async function offers(words: string[]): Promise<readonly string[]> {
  const { entry, rest: typed } = await commandNamed(ROOT, words);
  if (isGroup(entry)) return typed[0] ? [] : Object.keys(entry.subCommands);
  const flags = flagsOf(entry);
  const [, open] = flags.find(([name, { type }]) => typed.at(-1) === `--${name}` && type !== "boolean") ?? [];
  if (open) return open.options ?? [];
  if (entry === completions) return Object.keys(SCRIPTS);
  return typed.includes("--") ? [] : [...flags.map(([name]) => `--${name}`), "--help"];
}

/** What the last of these words may become. It may be `--flag=value`, and a value may be a list with commas. */
async function completed(typed: string[]): Promise<string[]> {
  const word = typed.at(-1) ?? "";
  const [, flag] = /^(--[\w-]+)=/.exec(word) ?? [];
  const settled = /^.*[=,]/.exec(word)?.[0] ?? "";
  const candidates = await offers([...typed.slice(0, -1), ...(flag ? [flag] : [])]);
  // Flags are offered once a dash is typed, so that an operand completes as a file.
  const fitting = candidates.filter((offer) => !offer.startsWith("-") || word.startsWith("-"));
  return fitting.map((offer) => settled + offer).filter((offer) => offer.startsWith(word));
}

export const completions: CliCommand = command({
  meta: { description: "Print a completion script for bash, zsh, fish or powershell" },
  operands: "SHELL...",
  args: {
    after: { type: "boolean", description: "For those scripts: list what may follow a command line" },
    for: { type: "boolean", description: "For those scripts: list what a command line's last word may become" },
  },
  examples: ['eval "$(away-team completions bash)"', "away-team completions fish | source"],
  async run({ flags, operands: [shell = "", ...typed] }) {
    if (flags.for) return print(...(await completed(typed)));
    if (flags.after) return print(...(await offers(typed)));
    const [, script] =
      Object.entries(SCRIPTS).find(([name]) => name === shell.toLowerCase().replace("pwsh", "powershell")) ?? [];
    if (!script || typed.length > 0) throw new UsageError(`Name one shell: ${Object.keys(SCRIPTS).join(", ")}.`);
    print(script);
  },
});
