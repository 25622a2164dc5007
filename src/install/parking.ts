import { appendFileSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { agentsOf, projectCatalog } from "../catalog/load";
import { git, gitSettings, isIgnored } from "../core/git";
import { requireInside } from "../core/inside";
import type { Machine } from "../core/machine";
import type { SharedFile } from "../core/output";
import { readExactly, slashed } from "../core/read";
import { commonFolderOf } from "../core/repository";
import { writeAtomic } from "../core/write";
import { HOSTS } from "../hosts";
import { crewsOf, type Installed, installsAt, PARKED_SETTING } from "./manifest";
import { reconcileShared } from "./shared-file";

// One person parks a team's crew: nothing that is committed changes.

/** The hosts' personal settings that hide the agents which only this clone's parked crews have. */
function hidingOf(install: Installed): SharedFile[] {
  const { root } = install.site;
  const catalog = projectCatalog(root);
  const agentsIn = (names: string[]): string[] => {
    const crews = names.flatMap((name) => catalog.crews.get(name) ?? []);
    return agentsOf(catalog, crews).map(({ name }) => name);
  };
  const active = agentsIn(crewsOf(install).crews);
  const hidden = agentsIn(install.manifest.choices.crews).filter((name) => !active.includes(name));
  return install.manifest.choices.targets.flatMap(({ host }) => HOSTS[host].hiding?.(root, hidden) ?? []);
}

function rewrite(root: string, wanted: SharedFile, old: SharedFile | undefined): void {
  const path = requireInside(root, wanted.path);
  const before = readExactly(path);
  const entries = old?.entries ?? [];
  const containers = entries.flatMap((entry) => ("at" in entry ? [[], entry.at.slice(0, 1), entry.at] : []));
  const { text } = reconcileShared(path, before, wanted.entries, { entries, containers, created: true }, false);
  if (text === before) return;
  if (text === undefined) return rmSync(path);
  writeAtomic(path, text);
  if (isIgnored(path)) return;
  const exclude = join(commonFolderOf(root), "info", "exclude");
  mkdirSync(dirname(exclude), { recursive: true });
  appendFileSync(exclude, `\n/${slashed(root, path)}\n`);
}

/** Returns whether that changed anything. */
export function setParkedHere(machine: Machine, crew: string, isParked: boolean): boolean {
  const [install] = installsAt(machine, "project");
  if (!install?.manifest.choices.crews.includes(crew)) return false;
  const { root } = install.site;
  if (gitSettings(root, PARKED_SETTING).includes(crew) === isParked) return false;
  const before = hidingOf(install);
  git(root, "config", ...(isParked ? ["--add"] : ["--fixed-value", "--unset-all"]), PARKED_SETTING, crew);
  for (const [at, file] of hidingOf(install).entries()) rewrite(root, file, before[at]);
  return true;
}
