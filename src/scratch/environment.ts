import { existsSync } from "node:fs";
import { basename, delimiter, dirname, join } from "node:path";
import { NO_REPOSITORY_VARIABLES, tryGit } from "../core/git";
import type { Machine } from "../core/machine";
import { findProgram, runLimited } from "../core/process";
import { parentsOf, readText } from "../core/read";
import { MAILBOX, OWN_SCRATCH } from "../core/roles";
import { unique, words } from "../core/values";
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

/** An interpreter outside the checkout may have it installed as editable. The copy's folders then go first on its path. */
async function pythonFolders(command: string[], scratch: Scratch, machine: Machine, env: Variables): Promise<string[]> {
  if (!isPythonProject(scratch.checkout)) return [];
  const place = { env: { ...machine.env, ...env }, cwd: scratch.path };
  const named = words(command.join(" ")).find((word) => /^(python|pytest|tox|nose)/.test(basename(word)));
  const program = findProgram(named ?? "python3", place);
  const python = program && [join(dirname(program), "python"), join(dirname(program), "python3")].find(existsSync);
  if (!python) return [];
  const launch = { machine, env, cwd: scratch.records, seconds: 20 };
  const { stdout } = await runLimited([python, "-B", "-c", IMPORT_FOLDERS], launch);
  const relocation = relocationOf(scratch, machine);
  return unique(
    stdout.split(/\r?\n/).flatMap((folder) => (relocation.text(folder) === folder ? [] : relocation.text(folder))),
  );
}

/** A command and its environment, with all that named the checkout naming the scratch. */
export async function commandIn(
  scratch: Scratch,
  given: string[],
  cwd: string,
  machine: Machine,
): Promise<{ command: string[]; env: Variables }> {
  const relocation = relocationOf(scratch, machine);
  const command = given.map((word) => relocation.text(word));
  const moved = Object.entries(machine.env).map(([name, value]): [string, string | undefined] => {
    if (value === undefined) return [name, undefined];
    const relocated = KEPT.test(name) ? value : relocation.text(value);
    const isShared = SHARED_OUTPUT.includes(name) && relocated === value && /^([a-z]:)?[\\/]/i.test(value);
    return [name, isShared ? undefined : relocated];
  });
  const env: Variables = {
    ...Object.fromEntries(moved),
    ...cargoVariables(scratch, machine),
    ...NO_REPOSITORY_VARIABLES,
    [OWN_SCRATCH]: undefined,
    [MAILBOX]: undefined,
    PWD: cwd,
  };
  const folders = await pythonFolders(command, scratch, machine, env);
  if (folders.length > 0) env.PYTHONPATH = [env.PYTHONPATH, ...folders].filter(Boolean).join(delimiter);
  return { command, env };
}
