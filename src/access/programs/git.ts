import type { Call, Rule } from "../call";
import { type GitAction, UNKNOWN } from "../effects";
import { push } from "./push";
import { family, isOneOf, lookUp, reads, remote, runs, type Table, when, writesTo } from "./rules";

const git =
  (action: GitAction): Rule =>
  (call) =>
    call.git(action);

const history = git("history");
const discard = git("discard");

const unlessFlag = (flags: string, rule: Rule): Rule => when(flags, reads, rule);

/** Subcommands such as `git remote`, where the listed verbs read and all others change something. */
const readsWith = (verbs: string, others: Table = {}): Rule =>
  family({ [verbs]: reads, ...others }, { otherwise: history, valued: "--ref" });

/** `git branch` and `git tag` list, unless given a name with no listing option, or an option that changes one. */
const listsUnless =
  (changing: string, listing: string): Rule =>
  (call) => {
    const options = call.options("--sort --format -m --message");
    const lists =
      options.operands.length === 0 ||
      options.has(`-l --list --contains --no-contains --merged --no-merged --points-at ${listing}`);
    if (options.has("-D")) call.git("discard");
    else if (options.has(changing) || !lists) call.git("history");
  };

/** A pathspec that may cover files that the agent did not name. */
const isBlanket = (path: string): boolean => /^:|[*?]|(^|\/)\.*$/.test(path) || path.includes(UNKNOWN);

const onPaths = (call: Call, paths: string[], named: GitAction, blanket: GitAction): void =>
  paths.length === 0 || paths.some(isBlanket) ? call.git(blanket) : call.git(named, paths);

function checkout(call: Call): void {
  const options = call.options("-b -B -c -C --orphan");
  const { operands, tail } = options;
  if (options.has("-f --force --discard-changes -p --patch")) return call.git("discard");
  const [first = ""] = operands;
  // With one operand git itself guesses between a branch and a path; a file extension is our guess.
  const isLoneFile = operands.length === 1 && /\.[a-z]\w*$/i.test(first);
  const made = options.value("-b -B -c -C --orphan");
  if (made || (operands.length === 1 && tail.length === 0 && !isLoneFile))
    call.site.analysis.switched = {
      branch: made ?? first,
      from: made && first.includes("/") && !options.has("--no-track") ? first : undefined,
    };
  if (call.name.endsWith("switch") || options.has("-b -B --orphan")) return call.git("history");
  const startsWithPath = isLoneFile || (operands.length === 1 && isBlanket(first));
  const paths = tail.length > 0 ? tail : operands.slice(startsWithPath ? 0 : 1);
  if (paths.length > 0) onPaths(call, paths, "restore", "discard");
  else call.git("history");
}

function commit(call: Call): void {
  const options = call.options("-m -F -C -c -t --message --file --author --date --fixup --squash --trailer");
  if (options.has("--dry-run")) return;
  if (options.has("-a --all") || options.operands.some(isBlanket)) call.git("stage-all");
  else call.git("commit", options.operands);
}

function config(call: Call): void {
  const options = call.options("-f --file --type --default --blob");
  const [verb] = options.operands;
  const changes =
    options.has("--add --unset --unset-all --replace-all --rename-section --remove-section -e --edit") ||
    isOneOf(verb, "set unset edit");
  const onlyReads = options.has("--get --get-all --get-regexp --get-urlmatch -l --list") || isOneOf(verb, "get list");
  if (!changes && (onlyReads || options.operands.length < 2)) return;
  call.site.analysis.gitSettings.push(options.operands.slice(-2).join("="));
  if (options.has("--global --system")) call.does("machine");
  else if (options.operands.some((key) => /^away-team\./i.test(key))) call.does("setup");
  else if (options.has("-f --file")) call.write(options.value("-f --file"));
  else call.git("history");
}

const writesOutput: Rule = (call) => call.with("--output").write(call.options("--output -S -G -e").values("--output"));

const SUBCOMMANDS: Table = {
  "log show diff diff-tree diff-index diff-files range-diff whatchanged shortlog": writesOutput,
  "rev-parse": (call) => (call.args.includes("--show-toplevel") ? call.site.analysis.around.root : undefined),
  "(none) status blame annotate grep rev-list ls-files ls-tree ls-remote cat-file describe name-rev merge-base merge-tree show-ref show-branch":
    reads,
  "for-each-ref cherry count-objects check-ignore check-attr check-mailmap check-ref-format verify-commit verify-tag verify-pack var help version patch-id stripspace fast-export":
    reads,
  fsck: when(/^--lost-found$/, history, reads),
  "hash-object": when("-w", history, reads),
  branch: listsUnless(
    "-d --delete -m -M --move -c -C --copy -f --force -u --set-upstream-to --unset-upstream --edit-description",
    "-a -r --all --remotes",
  ),
  tag: listsUnless("-d --delete -a -s -f -m --message", "-n -v --verify"),
  config,
  "symbolic-ref": (call) =>
    call.options().operands.length > 1 || call.has("-d --delete") ? call.git("history") : undefined,
  remote: readsWith("(none) show get-url"),
  notes: readsWith("(none) list show get-ref"),
  bisect: readsWith("log view visualize terms", {
    run: (call) => {
      call.git("history");
      call.exec(call.args);
    },
  }),
  worktree: readsWith("list", { remove: when("-f --force", discard, history) }),
  "sparse-checkout": readsWith("list"),
  rerere: readsWith("status diff remaining"),
  lfs: readsWith("ls-files status env version logs"),
  submodule: readsWith("(none) status summary", {
    "update deinit": when("-f --force", discard, history),
    foreach: (call) => call.shell(call.options({ ordered: true }).operands.join(" ")),
  }),
  reflog: family({ "expire delete drop": discard }, { otherwise: reads }),
  stash: family({ "list show": reads, "pop apply branch create store": history }, { otherwise: discard }),
  clean: unlessFlag("-n --dry-run", discard),
  prune: unlessFlag("-n --dry-run", discard),
  gc: unlessFlag("-n --dry-run", when(/^--prune=(now|all)/, discard, history)),
  "update-ref": when("-d", discard, history),
  // Fetching moves only the remote-tracking refs, unless a refspec names a local one.
  fetch: (call) => {
    const refspecs = call.options().operands.slice(1);
    return refspecs.some((refspec) => refspec.includes(":")) ? history(call) : runs(call);
  },
  reset: when("--hard --merge", discard, history),
  "checkout switch": checkout,
  restore: (call) => {
    const options = call.options("-s --source");
    if (options.has("-S --staged") && !options.has("-W --worktree")) call.git("history");
    else onPaths(call, options.operands, "restore", "discard");
  },
  "checkout-index read-tree": when("-f --force -u", discard, history),
  "filter-branch filter-repo": discard,
  "add stage": unlessFlag("-n --dry-run", (call) => onPaths(call, call.options().operands, "stage", "stage-all")),
  rm: unlessFlag("-n --dry-run", (call) => {
    call.git("history");
    if (!call.has("--cached")) call.write(call.options().operands, "remove");
  }),
  mv: unlessFlag("-n --dry-run", (call) => {
    call.git("history");
    call.write(call.options().operands);
  }),
  commit,
  push,
  "send-email send-pack": remote,
  "merge rebase pull cherry-pick revert am": (call) => {
    if (call.has("--show-current-patch")) return;
    call.git(call.has("--abort --skip --quit") ? "discard" : "history");
    for (const script of call.options("-x --exec").values(call.name.endsWith("rebase") ? "-x --exec" : ""))
      call.shell(script);
    if (!call.has("--abort --continue --quit")) call.write(".", "tree");
  },
  apply: (call) => {
    const options = call.options();
    if (!options.has("--apply") && options.has("--check --stat --numstat --summary")) return;
    if (options.has("-R --reverse")) call.git("discard");
    call.write(".", "tree");
  },
  "format-patch": unlessFlag("--stdout", writesTo("-o --output-directory --output", ".")),
  archive: (call) => call.write(call.options("-o --output").values("-o --output")),
  bundle: family(
    { create: (call) => call.write(call.options().operands[0]), "verify list-heads": reads },
    { otherwise: history },
  ),
  clone: (call) =>
    call.write(
      call.options("-b -o -c -j --branch --depth --origin --reference --filter").operands[1] ?? `./${UNKNOWN}`,
      "folder",
    ),
  init: (call) => call.write(`${call.options("-b --initial-branch").operands[0] ?? "."}/.git`, "folder"),
};

/** Settings whose value git runs as a command. */
const COMMAND_SETTING = /^(?:alias\.[^=]+=!|core\.(?:pager|editor|fsmonitor|sshcommand)=|diff\.external=)(.+)/is;

function followGit(outer: Call): ReturnType<Rule> {
  const options = outer.options({ valued: "-C -c --git-dir --work-tree --namespace", ordered: true });
  const { GIT_DIR, GIT_WORK_TREE } = outer.site.variables ?? {};
  const [name = "(none)", ...args] = options.operands;
  const moved = options.values("-C").reduce((call, folder) => call.in(folder), outer);
  const call = moved.in(options.value("--git-dir") ?? GIT_DIR ?? options.value("--work-tree") ?? GIT_WORK_TREE);
  call.site.analysis.gitSettings.push(...options.values("-c"));
  for (const setting of options.values("-c")) call.shell(COMMAND_SETTING.exec(setting)?.[1] ?? "");
  if (args[0] === "--help" || args[0] === "-h") return undefined;
  return (lookUp(SUBCOMMANDS, name) ?? history)(call.with(name, args));
}

export const GIT: Table = {
  git: followGit,
  "hg svn jj": readsWith("(none) status st log diff blame annotate cat show info ls list files root"),
};
