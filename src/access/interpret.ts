import { escapeRegExp } from "../core/quote";
import { Call, type CallSite, type Interpreters, type Printed, type Rule } from "./call";
import { UNKNOWN } from "./effects";
import { programName, ruleFor, unlistedProgram } from "./programs";
import { isOneOf } from "./programs/rules";
import { followShell } from "./shell/follow";

const SYSTEM_PROGRAM = /^(\/usr(\/local)?|\/opt\/homebrew)?\/s?bin\/[^/]+$/;

const LISTS_PROCESSES = /^(ps|pgrep|pidof|lsof|ss|netstat|tasklist)$/;

/** In a word of a rule, `*` stands for any text. */
const fits = (word: string | undefined, wanted: string): boolean =>
  wanted.includes("*")
    ? word !== undefined && new RegExp(`^${wanted.split("*").map(escapeRegExp).join(".*")}$`, "s").test(word)
    : word === wanted;

const startsWith = (argv: string[], prefix: string[]): boolean => prefix.every((word, at) => fits(argv[at], word));

/** A deny entry also matches with options in between: `git push` stops `git -C app push`. */
function holdsInOrder(argv: string[], [program = "", ...rest]: string[]): boolean {
  let from = 0;
  const follows = (wanted: string): boolean => {
    from = argv.findIndex((word, at) => at > from && fits(word, wanted));
    return from > 0;
  };
  return fits(argv[0], program) && rest.every(follows);
}

/** Programs that take `--help` after any of their subcommands, and then do nothing else. */
const SUBCOMMAND_TOOLS = `gh glab docker podman kubectl helm terraform tofu pulumi az gcloud gsutil heroku fly flyctl
  vercel netlify wrangler firebase supabase prisma alembic knex sequelize typeorm drizzle-kit
  dbmate diesel sqlx atlas vagrant minikube kind systemctl`;
/** After these the words are another program's, which may ignore the flag. */
const HANDS_OVER = "run exec ssh shell debug";

/** In `rm FILE --help` some systems remove the file, so elsewhere the flag counts only alone. */
function asksForHelp(name: string, args: string[]): boolean {
  const words = args.slice(0, -1);
  if (args.at(-1) !== "--help") return false;
  const isSubcommand = (word: string, at: number): boolean =>
    /^[a-z][\w:-]*$/.test(word) && (at === words.length - 1 || /^(gh|glab)$/.test(name) || !isOneOf(word, HANDS_OVER));
  return words.length === 0 || (isOneOf(name, SUBCOMMAND_TOOLS) && words.every(isSubcommand));
}

/** Whatever a program would have done, for its help it at most loads the project's code. The forges' tools load none. */
function followHelp(call: Call, rule: Rule): Printed {
  const { effects } = call.site.analysis;
  const from = effects.length;
  rule(call);
  if (effects.splice(from).length > 0 && !/^(gh|glab)$/.test(call.name)) call.does("run");
}

function followProgram(argv: string[], site: CallSite): Printed {
  const [path, ...args] = argv;
  if (path === undefined) return "";
  const { analysis } = site;
  const name = programName(path);
  const call = new Call(name, args, { ...site, program: path.includes("/") ? path : site.program }, interpreters);
  const spellings = [argv, [name, ...args]];
  const denied = analysis.around.denied.find((entry) => spellings.some((words) => holdsInOrder(words, entry)));
  if (denied) return call.with(denied.slice(1).join(" ")).does("forbidden");
  if (
    analysis.isCarrying &&
    spellings.some((words) => analysis.around.hostDenied().some((rule) => rule.test(words.join(" "))))
  )
    return call.does("host-forbidden");
  if (LISTS_PROCESSES.test(name) && !args.some((arg) => /^(-[pP]|--p?pid|--parent)$/.test(arg)))
    analysis.hasListedProcesses = true;
  if (analysis.around.allowed.some((entry) => spellings.some((words) => startsWith(words, entry)))) return UNKNOWN;

  return analysis.nested(() => {
    const isLocal = /[\\/]/.test(path) && !SYSTEM_PROGRAM.test(path) && name !== "away-team";
    if (isLocal) call.does("run");
    const helpful = !isLocal && asksForHelp(name, args) && ruleFor(name);
    if (helpful) return followHelp(call, helpful);
    const written = isLocal ? analysis.contents.get(call.path(path)) : undefined;
    if (written === undefined) return (ruleFor(name) ?? unlistedProgram)(call);
    const interpreter = /^#!\s*(?:\S*env\s+)?(\S+)/.exec(written)?.[1] ?? "sh";
    return call.exec([interpreter, path, ...args]);
  });
}

/** Ties the parsers to the program tables. Each reaches the others through this, so none imports another. */
export const interpreters: Interpreters = {
  program: followProgram,
  shell: (script, site, args) => followShell(script, site, interpreters, args),
  powershell: (script, site) =>
    (require("./powershell/follow") as typeof import("./powershell/follow")).followPowerShell(
      script,
      site,
      interpreters,
    ),
};
