import { existsSync, rmdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { UserError } from "../core/errors";
import { withLock } from "../core/lock";
import { installedExecutable } from "../core/machine";
import { isInside, listFolder, parentsOf, readExactly } from "../core/read";
import { unique } from "../core/values";
import { copyExecutable, partialOf, writeAtomic, writeTarget } from "../core/write";
import { backUp } from "./backup";
import type { Change } from "./change";
import { type Manifest, manifestText, readManifest } from "./manifest";
import { changesDisk } from "./plan";

/** A manifest that owns both the old state and the new, so that a second run can finish what a killed one began. */
function journalOf({ old, manifest }: Change): Manifest {
  const files = { ...old?.files };
  const shared = { ...old?.shared };
  for (const [path, hashes] of Object.entries(manifest.files))
    files[path] = unique([...hashes, ...(files[path] ?? [])]);
  for (const [path, record] of Object.entries(manifest.shared)) {
    const before = shared[path];
    shared[path] = {
      ...record,
      entries: [...record.entries, ...(before?.entries ?? [])],
      containers: [...record.containers, ...(before?.containers ?? [])],
    };
  }
  const targets = [
    ...manifest.choices.targets,
    ...(old?.choices.targets ?? []).filter(
      (target) => !manifest.choices.targets.some((each) => Bun.deepEquals(each, target)),
    ),
  ];
  return { ...manifest, choices: { ...manifest.choices, targets }, files, shared, build: old?.build };
}

export function removeEmptyFolders(folders: string[]): void {
  for (const folder of unique(folders).sort((a, b) => b.length - a.length)) {
    try {
      rmdirSync(folder);
    } catch {
      // It holds something else, or is gone.
    }
  }
}

function save(manifest: Manifest, { site }: Change): void {
  const text = manifestText(manifest, site);
  if (readExactly(site.manifestFile)?.replaceAll("\r\n", "\n") !== text) writeAtomic(site.manifestFile, text);
}

/** Carries a change out, and returns the backups that it made. */
export async function applyChange(planned: Change): Promise<string[]> {
  const { site, steps, old } = planned;
  const executable = installedExecutable(site.machine);
  const changing = steps.filter(changesDisk);
  const written = [
    site.manifestFile,
    ...(planned.executable === "copy" ? [executable] : []),
    ...changing.flatMap((step) => (step.after === undefined ? [] : step.path)),
  ];
  const made = site.scope === "global" ? written.flatMap(parentsOf).filter((folder) => !existsSync(folder)) : [];
  const change = {
    ...planned,
    manifest: { ...planned.manifest, folders: unique([...planned.manifest.folders, ...made]).sort() },
  };
  const isBroken = steps.some((step) => step.action === "broken");
  const isKept = change.manifest.choices.targets.length > 0 || isBroken;
  const lock = `${site.manifestFile}.lock`;
  const backups: string[] = [];

  await withLock(lock, () => {
    const stale =
      changing.find((step) => readExactly(step.path) !== step.before)?.path ??
      (Bun.deepEquals(readManifest(site), old) ? undefined : site.manifestFile);
    if (stale)
      throw new UserError(`${stale} changed while the plan was shown. Nothing was written; run the command again.`);
    if (changing.length > 0 || change.executable !== "keep") save(journalOf(change), change);
    // Hooks must never name an executable that is not there: it comes first, and goes last.
    if (change.executable === "copy") copyExecutable(process.execPath, executable);
    for (const step of changing) {
      if (step.backUp) backups.push(backUp(step.path, site.machine));
      if (step.after !== undefined) writeAtomic(step.path, step.after);
      else rmSync(step.path, { force: true });
    }
    for (const path of [...steps.map((step) => step.path), executable, site.manifestFile])
      if (existsSync(partialOf(writeTarget(path)))) rmSync(partialOf(writeTarget(path)));
    if (change.executable === "remove" && !isKept) rmSync(executable, { force: true });
    for (const name of listFolder(dirname(lock)))
      if (/^manifest\.json\.lock\.\d+$/.test(name) && !isKept) rmSync(`${dirname(lock)}/${name}`, { force: true });

    const emptied = steps.flatMap((step) => (step.after === undefined ? parentsOf(step.path) : []));
    const isOurs = (folder: string): boolean =>
      site.scope === "global"
        ? change.manifest.folders.includes(folder)
        : folder !== site.root && isInside(site.root, folder);
    removeEmptyFolders([...emptied, ...(isKept ? [] : [dirname(executable)])].filter(isOurs));
    const folders = change.manifest.folders.filter(existsSync);
    if (!isKept) rmSync(site.manifestFile, { force: true });
    else save(isBroken ? journalOf(change) : { ...change.manifest, folders }, change);
  });
  if (!isKept) removeEmptyFolders([dirname(site.manifestFile), ...change.manifest.folders]);
  return backups;
}
