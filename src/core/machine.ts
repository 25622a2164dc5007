import { basename, posix, win32 } from "node:path";
import { checkoutsOf, repositoryOf } from "./repository";
import { shortHash, unique } from "./values";

/** All that the program knows of where it runs. Passed in, so that no module reads the environment on its own. */
export interface Machine {
  home: string;
  cwd: string;
  env: Record<string, string | undefined>;
  platform: NodeJS.Platform;
}

export function thisMachine(): Machine {
  const { env, platform } = process;
  const home =
    (platform === "win32" ? env.USERPROFILE : env.HOME) || (require("node:os") as typeof import("node:os")).homedir();
  return { home, cwd: process.cwd(), env, platform };
}

export const pathsOf = (machine: Pick<Machine, "platform">): typeof posix =>
  machine.platform === "win32" ? win32 : posix;

const FOLDERS = {
  config: { xdg: "XDG_CONFIG_HOME", posix: ".config", windows: "APPDATA", fallback: "AppData/Roaming" },
  data: { xdg: "XDG_DATA_HOME", posix: ".local/share", windows: "LOCALAPPDATA", fallback: "AppData/Local" },
  state: { xdg: "XDG_STATE_HOME", posix: ".local/state", windows: "LOCALAPPDATA", fallback: "AppData/Local" },
  cache: { xdg: "XDG_CACHE_HOME", posix: ".cache", windows: "LOCALAPPDATA", fallback: "AppData/Local" },
};
type FolderKind = keyof typeof FOLDERS;

/** The folder in which all programs keep this kind of file. */
export function baseFolder(machine: Machine, kind: FolderKind): string {
  const { isAbsolute, join } = pathsOf(machine);
  const folder = FOLDERS[kind];
  const xdg = machine.env[folder.xdg];
  if (xdg && isAbsolute(xdg)) return xdg;
  if (machine.platform !== "win32") return join(machine.home, folder.posix);
  return machine.env[folder.windows] || join(machine.home, folder.fallback);
}

export function ownFolder(machine: Machine, kind: FolderKind): string {
  // Windows has one local folder for data, state and caches, so the last two get a subfolder.
  const shared = machine.platform === "win32" && (kind === "state" || kind === "cache");
  return pathsOf(machine).join(baseFolder(machine, kind), "away-team", shared ? kind : "");
}

/** Where this user keeps traces, saved reports or caches for one repository. */
export function repositoryFolder(machine: Machine, kind: "state" | "cache", root: string): string {
  return pathsOf(machine).join(ownFolder(machine, kind), "repositories", folderNameOf(repositoryOf(root)));
}

/** The same, with the folders in which the first release kept each linked worktree's records apart. */
export const stateFoldersOf = (machine: Machine, root: string): string[] =>
  unique([repositoryOf(root), root, ...checkoutsOf(root)]).map((path) =>
    pathsOf(machine).join(ownFolder(machine, "state"), "repositories", folderNameOf(path)),
  );

/** A name for the folder in which we keep things about this path. */
export const folderNameOf = (path: string): string => `${basename(path)}-${shortHash(path)}`;

export const installedExecutable = (machine: Machine): string =>
  pathsOf(machine).join(
    ownFolder(machine, "data"),
    "bin",
    machine.platform === "win32" ? "away-team.exe" : "away-team",
  );

export function tempFolder(machine: Machine): string {
  const { env } = machine;
  if (machine.platform !== "win32") return env.TMPDIR || "/tmp";
  return env.TEMP || env.TMP || win32.join(machine.home, "AppData/Local/Temp");
}

/** This user's folder for scratches and their records. The temp folder is the one place where every host lets an agent write. */
export const ownTempFolder = (machine: Machine): string =>
  pathsOf(machine).join(tempFolder(machine), `away-team-${process.getuid?.() ?? "user"}`);

/** The part of it that holds the copies, each in a folder named by its id. No agent may write in the rest. */
export const scratchFolder = (machine: Machine): string => pathsOf(machine).join(ownTempFolder(machine), "scratch");

export const PROJECT_FOLDER = ".away-team";

/** Where `triage` keeps its worktrees, in that folder. */
export const WORKTREES = "worktrees";
