import { existsSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { NO_REPOSITORY_VARIABLES, tryGit } from "../core/git";
import type { Machine } from "../core/machine";
import { findProgram, runLimited } from "../core/process";
import { parentsOf, readText } from "../core/read";
import { FENCE_FILE, MAILBOX, OWN_SCRATCH } from "../core/roles";
import { unique, words } from "../core/values";
import { NO_KEYS } from "../fence/keys";
import { relocationOf } from "./fill";
import type { Scratch } from "./records";

type Variables = Record<string, string | undefined>;

/** These name places of the user's own, which may lie in the checkout when that is a home folder. */
const KEPT = /^(HOME|USERPROFILE|TMPDIR|TEMP|TMP|XDG_\w+)$/;

/** Each names a folder that the checkout's builds write to, and that the copy's must not share. */
const SHARED_OUTPUT = words("CARGO_TARGET_DIR CARGO_BUILD_TARGET_DIR UV_PROJECT_ENVIRONMENT PYTHONPYCACHEPREFIX");

/** Prints the folders that an interpreter imports from, those of editable installs included. */
const IMPORT_FOLDERS = `import os, sys
for folder in sys.path: print(folder)
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__"):
        for target in getattr(module, "MAPPING", {}).values(): print(os.path.dirname(target))`;

const pythonProjects = new Map<string, boolean>();

const isPythonProject = (checkout: string): boolean =>
  pythonProjects.getOrInsertComputed(checkout, () =>
    Boolean(tryGit(checkout, "ls-files", "*pyproject.toml", "*setup.py", "*setup.cfg", "*requirements*.txt")),
  );

/** Cargo reads its target folder from config files too, and a variable outranks those. */
function cargoVariables({ checkout, path }: Scratch, { env, home }: Machine): Variables {
  const folders = [checkout, ...parentsOf(checkout)].map((folder) => join(folder, ".cargo"));
  const configs = [...folders, env.CARGO_HOME ?? join(home, ".cargo")].flatMap((folder) =>
    ["config.toml", "config"].map((name) => readText(join(folder, name)) ?? ""),
  );
  const isShared = configs.some((text) => /(target|build)-dir\s*=/.test(text));
  const own = join(path, "..", "cargo-target");
  return isShared ? { CARGO_TARGET_DIR: own, CARGO_BUILD_BUILD_DIR: own } : {};
}

/** Starts a program of the project's, behind the fence if there is one. */
export type Wrap = (argv: string[], env: Variables) => { argv: string[]; env: Variables };

const importFolders = new Map<string, Promise<string>>();

/** An interpreter outside the checkout may have it installed as editable. The copy's folders then go first on its path. */
async function pythonFolders(
  command: string[],
  scratch: Scratch,
  machine: Machine,
  env: Variables,
  wrap: Wrap,
): Promise<string[]> {
  if (!isPythonProject(scratch.checkout)) return [];
  const named = words(command.join(" ")).find((word) => /^(python|pytest|tox|nose)/.test(basename(word)));
  const program = findProgram(named ?? "python3", { env, cwd: scratch.path });
  const python = program && [join(dirname(program), "python"), join(dirname(program), "python3")].find(existsSync);
  if (!python) return [];
  const printed = await importFolders.getOrInsertComputed(`${python} ${env.PYTHONPATH}`, async () => {
    const { argv, ...wrapped } = wrap([python, "-B", "-c", IMPORT_FOLDERS], env);
    return (await runLimited(argv, { machine, ...wrapped, cwd: "/", seconds: 20 })).stdout;
  });
  const relocation = relocationOf(scratch, machine);
  return unique(
    printed.split(/\r?\n/).flatMap((folder) => (relocation.text(folder) === folder ? [] : relocation.text(folder))),
  );
}

const MISE_FILES = words(
  "mise.toml .mise.toml mise.local.toml .mise.local.toml .config/mise.toml .config/mise/config.toml .mise/config.toml",
);

const trustedByMise = new Map<string, Promise<boolean>>();

/** mise trusts settings by their folder. A copy has that trust while its settings are the ones that the user gave it to. */
async function miseVariables({ checkout, path }: Scratch, machine: Machine): Promise<Variables> {
  const textsIn = (folder: string): string => JSON.stringify(MISE_FILES.map((name) => readText(join(folder, name))));
  const hasSettings = MISE_FILES.some((name) => existsSync(join(checkout, name)));
  if (!hasSettings || textsIn(checkout) !== textsIn(path) || !findProgram("mise", machine)) return {};
  const isTrusted = await trustedByMise.getOrInsertComputed(checkout, async () => {
    const { stdout } = await runLimited(["mise", "trust", "--show"], { machine, cwd: checkout, seconds: 20 });
    return /: trusted$/m.test(stdout) && !/: untrusted$/m.test(stdout);
  });
  return isTrusted
    ? { MISE_TRUSTED_CONFIG_PATHS: [machine.env.MISE_TRUSTED_CONFIG_PATHS, path].filter(Boolean).join(delimiter) }
    : {};
}

export interface Starting {
  /** The user's own, on which anything that is not the project's code is run. */
  machine: Machine;
  cwd: string;
  /** What an agent's shell has set. */
  variables?: Variables | undefined;
  wrap?: Wrap;
}

/**
 * The one environment of the project's code in a copy: all that named the checkout names the copy, and no key is in it.
 * It is whole, and not one to add to the machine's.
 */
export async function environmentIn(scratch: Scratch, command: string[], starting: Starting): Promise<Variables> {
  const { machine, cwd, variables, wrap = (argv, env) => ({ argv, env }) } = starting;
  const relocation = relocationOf(scratch, machine);
  const moved = Object.entries({ ...machine.env, ...variables }).map(([name, value]): [string, string | undefined] => {
    if (value === undefined) return [name, undefined];
    const relocated = KEPT.test(name) ? value : relocation.text(value);
    const isShared = SHARED_OUTPUT.includes(name) && relocated === value && /^([a-z]:)?[\\/]/i.test(value);
    return [name, isShared ? undefined : relocated];
  });
  const env: Variables = {
    ...Object.fromEntries(moved),
    ...cargoVariables(scratch, machine),
    ...(await miseVariables(scratch, machine)),
    ...NO_REPOSITORY_VARIABLES,
    ...NO_KEYS,
    [OWN_SCRATCH]: undefined,
    [MAILBOX]: undefined,
    [FENCE_FILE]: undefined,
    PWD: cwd,
  };
  const folders = await pythonFolders(command, scratch, machine, env, wrap);
  if (folders.length > 0) env.PYTHONPATH = [env.PYTHONPATH, ...folders].filter(Boolean).join(delimiter);
  return env;
}
