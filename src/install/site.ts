import { dirname, join, resolve, sep } from "node:path";
import { UserError } from "../core/errors";
import { type Machine, ownFolder, PROJECT_FOLDER } from "../core/machine";
import { isInside, projectRoot, realPath, slashed } from "../core/read";
import { ALL_HOSTS, HOSTS } from "../hosts";
import type { Scope } from "../hosts/host";
import { companionSettings } from "./companions";
import type { Choices } from "./manifest";
import { storedPath } from "./places";

/** One place that crews are installed in: this user's home, or one repository. */
export interface Site {
  scope: Scope;
  machine: Machine;
  /** The repository that the command runs in. */
  root: string;
  manifestFile: string;
  /** A path as the manifest stores it. */
  stored(path: string): string;
  /** The inverse, for a path that we could have written. Any other is refused, since a manifest may come from anyone. */
  absolute(stored: string, kind: "own" | "shared", choices: Choices): string;
}

/** Our own files, by their path in a host's folder. */
const OWN_FILE =
  /^((agents|hooks|plugins)\/away-team[\w.-]*|skills\/away-team[\w-]*\/(SKILL\.md|agents\/openai\.yaml)|away-team[\w-]*\.config\.toml)$/;
const OWN_PROJECT_FILE = /^(hooks\/guard\.(sh|ps1|mjs)|hooks\/\.gitattributes|roster\.json)$/;

export function siteOf(scope: Scope, machine: Machine): Site {
  const root = projectRoot(machine.cwd);
  const manifestFile = join(
    scope === "global" ? ownFolder(machine, "data") : join(root, PROJECT_FOLDER),
    "manifest.json",
  );

  function couldBeOurs(path: string, kind: "own" | "shared", choices: Choices): boolean {
    const homes =
      scope === "global"
        ? choices.targets.map(({ host, home = "" }) => ({ host: HOSTS[host], home }))
        : ALL_HOSTS.map((host) => ({ host, home: join(root, host.projectFolder) }));
    if (scope === "project" && !isInside(root, realPath(kind === "own" ? dirname(path) : path))) return false;
    if (kind === "own") {
      return (
        homes.some(({ home }) => OWN_FILE.test(slashed(home, path))) ||
        (scope === "project" && OWN_PROJECT_FILE.test(slashed(join(root, PROJECT_FOLDER), path)))
      );
    }
    const isHosts = homes.some(({ host, home }) =>
      [...host.sharedFiles, ...(scope === "global" ? [host.instructionsFile] : [])].includes(slashed(home, path)),
    );
    return (
      isHosts ||
      (scope === "global" &&
        companionSettings(machine).some((file) => file.endsWith(path.split(sep).slice(-2).join(sep))))
    );
  }

  return {
    scope,
    machine,
    root,
    manifestFile,
    stored: (path) => (scope === "global" ? storedPath(machine, path) : slashed(root, path)),
    absolute(stored, kind, choices) {
      const path = resolve(root, stored);
      if (couldBeOurs(path, kind, choices)) return path;
      throw new UserError(
        `${manifestFile}: ${stored} is not one of away-team's files in a host's folder${scope === "project" ? " of this repository" : ""}. Nothing was changed.`,
      );
    },
  };
}

/** In the home folder, a project's files would be the user's own. */
export function refuseHome({ scope, root, machine }: Site): void {
  if (scope === "project" && root === realPath(machine.home))
    throw new UserError("This is your home folder. Run this in a repository.");
}
