import { existsSync } from "node:fs";
import { UsageError } from "../core/errors";
import { installedExecutable } from "../core/machine";
import { namedHosts } from "../hosts/index";
import { installsAt, isTeams } from "../install/manifest";
import { clearAway, recordsOf, removalOf } from "../install/uninstall";
import { removeScratches } from "../waiting/scratches";
import { command } from "./command";
import { TARGET_FLAG } from "./install";
import { CHANGE_FLAGS, carryOut, SCOPE_FLAG } from "./lifecycle";
import { confirm, print, shortPath, warn } from "./terminal";

export const uninstall = command({
  meta: { description: "Remove what install wrote, and keep memory and traces" },
  args: {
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
  async run({ flags, machine, root }) {
    if (flags.purge && flags.target.length > 0 && !flags.target.includes("all"))
      throw new UsageError("--purge cannot go with --target.");
    const installs = installsAt(machine, flags.scope);
    const installed = installs.find((install) => flags.scope || !isTeams(install));
    const other = installs.find((install) => install !== installed);
    const records = flags.purge ? recordsOf(installed?.site.scope ?? flags.scope ?? "global", machine) : [];
    const listed = records.map((path) => shortPath(path, machine)).join(", ");
    if (records.length > 0 && !flags["dry-run"])
      await confirm(
        `Uninstall, and delete ${listed} for good, with the traces, reports and archived crews there?`,
        flags.yes,
      );

    const going = flags.target.length > 0 ? namedHosts(flags.target) : undefined;
    const changes = installed ? [removalOf(installed, going, flags.force)] : [];
    const isSound = await carryOut(changes, { ...flags, yes: flags.yes || records.length > 0 });
    if (!flags["dry-run"]) clearAway(records, isSound && !going ? (installed?.manifest.folders ?? []) : []);
    const scope = installed?.site.scope ?? flags.scope;
    const only = scope === "project" ? root : undefined;
    const keptScratches = flags["dry-run"] || going ? [] : removeScratches(machine, only, flags.purge);
    for (const { path } of keptScratches)
      warn(
        `The scratch ${path} is in use or holds unproven work, so it stays. It is a copy of your files, secrets included.`,
      );
    if (flags.json) return isSound ? 0 : 1;
    if (records.length > 0) print(`${flags["dry-run"] ? "Would delete" : "Deleted"} ${listed}.`);
    if (!installed && flags.scope !== "project" && existsSync(installedExecutable(machine)))
      print("No manifest records an install. If its files are still there, install again and then uninstall.");
    else if (!installed) print(other ? "You have no install of your own." : "Nothing is installed.");
    else if (isSound && !flags["dry-run"]) print("Uninstalled.");
    if (installed?.manifest.choices.level && !going)
      print("The companion plugins stay; each host's own plugin command removes them.");
    if (other) print("This repository has its own install; remove that with --scope project.");
    return isSound ? 0 : 1;
  },
});
