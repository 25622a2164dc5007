import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../core/errors";
import type { HostId } from "../core/host-ids";
import { type Machine, ownFolder, PROJECT_FOLDER, repositoryFolder } from "../core/machine";
import { isInside, projectRoot, realPath } from "../core/read";
import type { Scope } from "../hosts/host";
import { memoryFolder } from "../memory/notes";
import { removeEmptyFolders } from "./apply";
import { type Change, changeTo } from "./change";
import type { Installed } from "./manifest";
import { siteOf } from "./site";

/** What agents left behind. Config and custom crews always stay, and so does the memory of a project that is still installed. */
export function recordsOf(scope: Scope, machine: Machine): string[] {
  const isTeams = scope === "global" && existsSync(siteOf("project", machine).manifestFile);
  const root = projectRoot(machine.cwd);
  const memory = !isTeams && isInside(root, realPath(join(root, PROJECT_FOLDER))) ? [memoryFolder(root)] : [];
  const kinds = ["state", "cache"] as const;
  return [
    ...kinds.map((kind) => (scope === "global" ? ownFolder(machine, kind) : repositoryFolder(machine, kind, root))),
    ...memory,
  ].filter(existsSync);
}

/** The change that takes these hosts out of an install, or all of them. */
export function removalOf({ site, manifest }: Installed, going: HostId[] | undefined, force: boolean): Change {
  const targets = manifest.choices.targets.filter(({ host }) => going && !going.includes(host));
  if (targets.length === manifest.choices.targets.length && going)
    throw new UserError(`Nothing is installed for ${going.join(", ")}.`);
  return changeTo({ ...manifest.choices, targets }, site, manifest, force);
}

/** Deletes records, and the folders of ours that are then empty. */
export function clearAway(records: string[], folders: string[]): void {
  for (const path of records) rmSync(path, { recursive: true, force: true });
  removeEmptyFolders([...records.map(dirname).filter((folder) => folder.endsWith(PROJECT_FOLDER)), ...folders]);
}
