import { existsSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { UserError } from "../core/errors";
import { commitOf, git, gitBytes, gitSettings, ignoredAmong, listingOf, splitNul, tryGit } from "../core/git";
import { PROJECT_FOLDER } from "../core/machine";
import type { Parsed } from "../core/record";
import { byPath, texts } from "../core/record";
import { sumOf, unique } from "../core/values";
import {
  bytesOf,
  type Content,
  type ContentReader,
  contentSchema,
  isSame,
  type Patch,
  parentsOf,
  readContent,
  statIn,
} from "./content";

/** How much of the uncommitted work a baseline holds whole. Of the rest it keeps only the size and the time. */
const KEPT = { file: 2_000_000, bytes: 10_000_000, files: 2000 };
const MAX_PATCH = { files: 2000, bytes: 100_000_000 };

/** A tree at one moment: its commit, and all that differed from that. */
export const baselineSchema = v.object({
  /** Empty in a repository with no commit. */
  commit: v.string(),
  /** A string stands for a file that was not kept. */
  uncommitted: byPath(v.nullable(v.union([contentSchema, v.string()]))),
  staged: texts,
  time: v.optional(v.number()),
});

export type Baseline = Parsed<typeof baselineSchema>;

export const baselineAt = (commit: string): Baseline => ({ commit, uncommitted: {}, staged: [] });

interface Difference {
  path: string;
  /** Git's two letters for the index and the file. Both are blank for a change that is committed. */
  status: string;
}

/** The commit that a submodule stands at in a commit of the repository around it. */
const submoduleCommit = (tree: string, commit: string, path: string): string | undefined =>
  /^160000 commit (\w+)/.exec(tryGit(tree, "--literal-pathspecs", "ls-tree", commit, "--", path) ?? "")?.[1];

const isCheckout = (tree: string, path: string): boolean =>
  Boolean(statIn(tree, path)?.isDirectory()) && existsSync(join(tree, path, ".git"));

/** The files that may differ from a commit, in submodules too. Ignored files and the crew's notes are no part of a change. */
export function differencesFrom(tree: string, commit: string): Difference[] {
  const status = git(tree, "status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=none");
  const committed = commit
    ? splitNul(git(tree, "diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", commit, "HEAD"))
    : [];
  const ignored = ignoredAmong(tree, committed);
  const statuses = new Map([
    ...committed.filter((path) => !ignored.has(path)).map((path) => [path, "  "] as const),
    ...splitNul(status)
      .toReversed()
      .map((entry) => [entry.slice(3).replace(/\/$/, ""), entry.slice(0, 2)] as const),
  ]);
  return [...statuses].flatMap(([path, letters]) => {
    if (path.startsWith(`${PROJECT_FOLDER}/memory/`)) return [];
    if (!isCheckout(tree, path)) return { path, status: letters };
    const pinned = submoduleCommit(tree, commit, path);
    if (!pinned || !commitOf(join(tree, path), pinned)) return { path, status: letters };
    return differencesFrom(join(tree, path), pinned).map((inner) => ({
      path: `${path}/${inner.path}`,
      status: inner.status === "??" ? "??" : " M",
    }));
  });
}

/** The submodule that holds a path, if one does. */
export const submoduleOf = (tree: string, path: string): string | undefined =>
  parentsOf(path).find((folder) => isCheckout(tree, folder));

export interface TreeEntry {
  mode: string;
  id: string;
}

/** What a commit holds, by path. */
export const entriesOf = (checkout: string, commit: string): Map<string, TreeEntry> =>
  listingOf(commit && git(checkout, "ls-tree", "-r", "-z", commit), ([mode = "", , id = ""]) => ({ mode, id }));

const SUBMODULE_MODE = "160000";

/** Reads files as a commit has them, with the line endings and filters of a checkout. */
export function readerAt(checkout: string, commit: string): ContentReader {
  let entries: Map<string, TreeEntry> | undefined;
  const submodules = new Map<string, ContentReader>();
  return (path) => {
    entries ??= entriesOf(checkout, commit);
    const submodule = parentsOf(path).find((folder) => entries?.get(folder)?.mode === SUBMODULE_MODE);
    const entry = entries.get(submodule ?? path);
    if (entry && submodule) {
      const read = submodules.getOrInsertComputed(submodule, () => readerAt(join(checkout, submodule), entry.id));
      return read(path.slice(submodule.length + 1));
    }
    if (!entry || entry.mode === SUBMODULE_MODE) return null;
    const how = entry.mode === "120000" ? ["blob"] : ["--filters", `--path=${path}`];
    const data = gitBytes(checkout, ["cat-file", ...how, entry.id]).toString("base64");
    return { mode: entry.mode as Content["mode"], data };
  };
}

/** Files that git was told not to look at (`assume-unchanged`, `skip-worktree`), and that differ from the index. */
export function hiddenEditsIn(tree: string): string[] {
  const flagged = splitNul(git(tree, "ls-files", "-z", "-v", "--stage")).flatMap((line) => {
    const [, id, path] = /^[a-zS] \d+ (\w+) \d\t(.*)/.exec(line) ?? [];
    return id && path && statIn(tree, path)?.isFile() ? { id, path } : [];
  });
  if (flagged.length === 0) return [];
  const input = flagged.map(({ path }) => `${path}\n`).join("");
  const ids = gitBytes(tree, ["hash-object", "--stdin-paths"], { input }).toString().split("\n");
  return flagged.filter(({ id }, at) => id !== ids[at]).map(({ path }) => path);
}

const trustsModes = (checkout: string): boolean => gitSettings(checkout, "core.fileMode", "bool").at(-1) !== "false";

function stampOf(tree: string, path: string): string {
  const stat = statIn(tree, path);
  return stat?.isDirectory() ? "folder" : `${stat?.size} ${stat?.mtimeMs}`;
}

export function takeBaseline(tree: string): Baseline {
  const commit = commitOf(tree, "HEAD") ?? "";
  const differences = differencesFrom(tree, commit).sort(
    (a, b) => Number(a.status === "??") - Number(b.status === "??"),
  );
  let bytes = 0;
  const uncommitted = differences.map(({ path }, at) => {
    const stat = statIn(tree, path);
    const size = stat?.size ?? 0;
    const isKept = !stat?.isDirectory() && at < KEPT.files && size <= KEPT.file && bytes + size <= KEPT.bytes;
    if (isKept) bytes += size;
    return [path, isKept ? readContent(tree, path) : stampOf(tree, path)];
  });
  return {
    commit,
    time: Date.now(),
    uncommitted: Object.fromEntries(uncommitted),
    staged: differences.filter(({ status }) => /^[^ ?]/.test(status)).map(({ path }) => path),
  };
}

const heldIn = ({ uncommitted }: Baseline, path: string): Content | null | string | undefined =>
  Object.hasOwn(uncommitted, path) ? uncommitted[path] : undefined;

/** The files that have changed since a baseline. One that was changed and changed back may be among them. */
export function changedSince(tree: string, baseline: Baseline): string[] {
  const paths = differencesFrom(tree, baseline.commit).map(({ path }) => path);
  return unique([...paths, ...Object.keys(baseline.uncommitted)])
    .filter((path) => {
      const held = heldIn(baseline, path);
      if (held === undefined) return true;
      return typeof held === "string" ? held !== stampOf(tree, path) : !isSame(held, readContent(tree, path));
    })
    .sort();
}

const withLf = (content: Content | null): string => bytesOf(content).toString("latin1").replaceAll("\r\n", "\n");

/** Both sides count, so that a deleted file is within the limit too. */
function requirePatchSize(paths: string[], tree: string, commit: string, checkout: string): void {
  // A partial clone would fetch every file to learn its size.
  const isPartial = tryGit(checkout, "config", "--get-regexp", "promisor|partialclone") !== undefined;
  const listed = isPartial ? "" : commit && git(checkout, "ls-tree", "-r", "-z", "--long", commit);
  const before = listingOf(listed, (columns) => Number(columns[3]) || 0);
  const sizeOf = (path: string): number => Math.max(statIn(tree, path)?.size ?? 0, before.get(path) ?? 0);
  const size = sumOf(paths, sizeOf);
  if (paths.length <= MAX_PATCH.files && size <= MAX_PATCH.bytes) return;
  const limit = `a patch holds at most ${MAX_PATCH.files} and ${MAX_PATCH.bytes / 1e6} MB`;
  throw new UserError(
    `The change has ${paths.length} files and ${Math.ceil(size / 1e6)} MB, and ${limit}. Have git ignore what is no part of it, or name the fix with --fix.`,
  );
}

/** How these files differ from a baseline. `checkout` supplies the history, as only it can fetch what a partial clone lacks. */
export function patchOf(paths: string[], tree: string, baseline: Baseline, checkout = tree): Patch {
  if (paths.length === 0) return [];
  requirePatchSize(paths, tree, baseline.commit, checkout);
  const committed = readerAt(checkout, baseline.commit);
  const hasModes = trustsModes(checkout);
  return paths.flatMap((path) => {
    const held = heldIn(baseline, path);
    if (held === "folder") return [];
    if (typeof held === "string")
      throw new UserError(
        `${path} has changed, and its uncommitted content was too large to keep. Commit it, or have git ignore it.`,
      );
    const stored = held === undefined ? committed(path) : held;
    // A file that was checked out before a change to .gitattributes keeps its old line endings.
    const present = tree === checkout || !stored ? null : readContent(checkout, path);
    const before = present?.mode === stored?.mode && withLf(present) === withLf(stored) ? present : stored;
    const found = readContent(tree, path);
    const isMadeUp = found && !hasModes && found.mode !== "120000";
    const after = isMadeUp ? { ...found, mode: before?.mode ?? "100644" } : found;
    return isSame(before, after) ? [] : { path, before, after };
  });
}
