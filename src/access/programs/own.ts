import flags from "../../../dist/own-flags.json";
import type { Call } from "../call";
import { UNKNOWN } from "../effects";
import { does, family, reads, runs, type Table, when } from "./rules";

/** One command's flags, each list separated by spaces. The build derives them from the flags' definitions. */
export interface OwnFlags {
  valued: string;
  runs: string;
  writes: string;
  takesCommand: boolean;
}

/** `edit` writes the files that its blocks name. Blocks that cannot be read here could name any. */
function followEdit(call: Call, blocks: string | undefined): void {
  const isKnown = blocks !== undefined && !blocks.includes(UNKNOWN);
  const paths = isKnown ? [...blocks.matchAll(/^\s*@@@ +(\S.*?) *\r?$/gm)].map(([, path = ""]) => path) : [];
  if (paths.length > 0) call.write(paths);
  else call.write(".", "folder");
}

/** Follows the commands and files that one of our commands is given. */
function followFlags(outer: Call): void {
  const [name = "", ...args] = outer.args;
  const own = (flags as Record<string, OwnFlags>)[name];
  if (!own) return;
  const options = outer.with(name, args).options(own.valued);
  const { scratches, root, ownScratch } = outer.site.analysis.around;
  const takesDefault = own.valued.split(" ").includes("--in") && !outer.site.cwd.startsWith(scratches);
  const id = options.value("--in") ?? (takesDefault ? ownScratch : undefined);
  const call = outer
    .with(name)
    .in(id && `${scratches}/${/^[\w-]+$/.test(id) ? id : UNKNOWN}/${root.split("/").at(-1)}`);
  call.write(options.values(own.writes));
  if (name === "edit") followEdit(call, outer.stdin);
  call.site.analysis.isCarrying = true;
  for (const script of options.values(own.runs)) call.shell(script);
  const [line = "", ...rest] = own.takesCommand ? options.operands : [];
  if (rest.length === 0 && /\s/.test(line)) call.shell(line);
  else if (line) call.exec([line, ...rest]);
  call.site.analysis.isCarrying = false;
}

const changesSetup = when("--dry-run --check --help", reads, does("setup"));

const verbs = family(
  {
    "brief show find redact map explain status doctor cost reports log help completions": reads,
    "(none)": when("--yes -y --target", does("setup"), reads),
    // It refuses any path outside the scratch that it stands in.
    edit: runs,
    "check verify bisect": runs,
    scratch: when("--clean", changesSetup),
    // Notes are the one thing that a read-only agent may leave behind.
    memory: family({ "(none) add show": reads }, { otherwise: changesSetup }),
    crew: family(
      {
        "(none) list roles health check": reads,
        tune: when("--apply", changesSetup, reads),
      },
      { otherwise: changesSetup },
    ),
    land: (call) => {
      const options = call.options("-m --message --drop --base --branch");
      const [proof] = options.operands;
      if (options.has("--dry-run --help --list")) return;
      // A file could hold anything.
      const isFile = proof !== undefined && !/^[\da-f]{8}$/.test(proof);
      if (isFile || options.has("--unproven --drop")) return call.does("user-only");
      const publishes = options.has("--pr");
      if (publishes) call.does("push");
      call.site.analysis.effects.push({ kind: "land", by: call.name, proof, publishes });
    },
    "run fix triage": does("setup"),
  },
  { otherwise: changesSetup },
);

export const OWN_COMMANDS: Table = {
  "away-team": (call) => {
    verbs(call);
    followFlags(call);
  },
};
