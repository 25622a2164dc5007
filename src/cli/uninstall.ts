import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { UsageError, UserError } from "../core/errors";
import { installedExecutable, type Machine, ownFolder, PROJECT_FOLDER, repositoryFolder } from "../core/machine";
import { isInside, projectRoot, realPath } from "../core/read";
import type { Scope } from "../hosts/host";
import { removeEmptyFolders } from "../install/apply";
import { changeTo } from "../install/change";
import { installsAt } from "../install/manifest";
import { siteOf } from "../install/site";
import { removeScratches } from "../patch/scratch";
import { memoryFolder } from "../team/memory";
import { command } from "./command";
import { namedHosts, TARGET_FLAG } from "./install";
import { CHANGE_FLAGS, carryOut, SCOPE_FLAG } from "./lifecycle";
import { confirm, print, shortPath, warn } from "./terminal";

/** What agents left behind. Config and custom crews always stay, and so does the memory of a project that is still installed. */
function recordsOf(scope: Scope, machine: Machine): string[] {
  const isTeams = scope === "global" && existsSync(siteOf("project", machine).manifestFile);
  const root = projectRoot(machine.cwd);
  const memory = !isTeams && isInside(root, realPath(join(root, PROJECT_FOLDER))) ? [memoryFolder(root)] : [];
  const kinds = ["state", "cache"] as const;
  return [
    ...kinds.map((kind) => (scope === "global" ? ownFolder(machine, kind) : repositoryFolder(machine, kind, root))),
    ...memory,
  ].filter(existsSync);
}

export const uninstall = command({
  summary: "Remove what install wrote, and keep memory and traces",
  flags: {
    ...TARGET_FLAG,
    ...SCOPE_FLAG,
    purge: {
      type: "boolean",
      description: "Also delete traces, saved reports, archived crews, caches and this repository's memory",
    },
    ...CHANGE_FLAGS,
  },
  examples: [
    "away-team uninstall",
    "away-team uninstall --target codex",
    "away-team uninstall --scope project --purge",
  ],
  async run({ flags, machine }) {
    if (flags.purge && flags.target.length > 0 && !flags.target.includes("all"))
      throw new UsageError("--purge cannot go with --target.");
    // With both there, the user's own install goes and the repository's, which is the team's, stays.
    const [installed, other] = installsAt(machine, flags.scope);
    const records = flags.purge ? recordsOf(installed?.site.scope ?? flags.scope ?? "global", machine) : [];
    const listed = records.map((path) => shortPath(path, machine)).join(", ");
    if (records.length > 0 && !flags["dry-run"])
      await confirm(
        `Uninstall, and delete ${listed} for good, with the traces, reports and archived crews there?`,
        flags.yes,
      );

    const going = flags.target.length > 0 ? namedHosts(flags.target) : undefined;
    const changes = (installed ? [installed] : []).map(({ site, manifest }) => {
      const targets = manifest.choices.targets.filter(({ host }) => going && !going.includes(host));
      if (targets.length === manifest.choices.targets.length && going)
        throw new UserError(`Nothing is installed for ${going.join(", ")}.`);
      return changeTo({ ...manifest.choices, targets }, site, manifest, flags.force);
    });
    const isSound = await carryOut(changes, { ...flags, yes: flags.yes || records.length > 0 });
    if (!flags["dry-run"]) {
      for (const path of records) rmSync(path, { recursive: true, force: true });
      removeEmptyFolders([
        ...records.map(dirname).filter((folder) => folder.endsWith(PROJECT_FOLDER)),
        ...(isSound && !going ? (installed?.manifest.folders ?? []) : []),
      ]);
    }
    const scope = installed?.site.scope ?? flags.scope;
    if (!flags["dry-run"] && !going)
      for (const { path } of removeScratches(
        machine,
        scope === "project" ? projectRoot(machine.cwd) : undefined,
        flags.purge,
      ))
        warn(
          `The scratch ${path} is in use or holds unproven work, so it stays. It is a copy of your files, secrets included.`,
        );
    if (flags.json) return isSound ? 0 : 1;
    if (records.length > 0) print(`${flags["dry-run"] ? "Would delete" : "Deleted"} ${listed}.`);
    if (!installed && flags.scope !== "project" && existsSync(installedExecutable(machine)))
      print("No manifest records an install. If its files are still there, install again and then uninstall.");
    else if (!installed) print("Nothing is installed.");
    else if (isSound && !flags["dry-run"]) print("Uninstalled.");
    if (installed?.manifest.choices.level && !going)
      print("The companion plugins stay; each host's own plugin command removes them.");
    if (other) print("This repository has its own install; remove that with --scope project.");
    return isSound ? 0 : 1;
  },
});
