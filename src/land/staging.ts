import { UserError } from "../core/errors";
import { type GitOptions, git, gitBytes, listingOf, runGit } from "../core/git";
import { highestFirst } from "../core/values";
import { entriesOf, type TreeEntry } from "../patch/baseline";
import { bytesOf, type Content, isSame } from "../patch/content";
import { merge } from "../patch/merge";
import { pathsBetween } from "./commit";

// Carries a commit's change into the user's index, beside whatever they have staged.

const LOCK_WAIT_MS = 10_000;

/** Runs a git command that takes the index's lock, which an editor's git may hold for a moment. */
export function gitWithIndex(checkout: string, args: string[], options?: GitOptions): void {
  const deadline = Date.now() + LOCK_WAIT_MS;
  for (;;) {
    const { status, stderr } = runGit(checkout, args, options);
    if (status === 0) return;
    if (!stderr.includes("index.lock") || Date.now() > deadline) throw new UserError(`git: ${stderr}`);
    Bun.sleepSync(50);
  }
}

const indexEntries = (checkout: string): Map<string, TreeEntry> =>
  listingOf(git(checkout, "ls-files", "-z", "--stage"), ([mode = "", id = ""]) => ({ mode, id }));

type Entry = TreeEntry | undefined;

const isSameEntry = (a: Entry, b: Entry): boolean => a?.id === b?.id && a?.mode === b?.mode;

function contentOf(checkout: string, entry: Entry): Content | null {
  if (!entry) return null;
  return {
    mode: entry.mode as Content["mode"],
    data: gitBytes(checkout, ["cat-file", "blob", entry.id]).toString("base64"),
  };
}

/** Makes the change from `base` to `theirs` in `ours`, as git stores files. Where they overlap, `ours` is kept. */
function mergeEntries(checkout: string, base: Entry, ours: Entry, theirs: Entry): { entry: Entry; overlaps: boolean } {
  if (isSameEntry(ours, base) || isSameEntry(ours, theirs)) return { entry: theirs, overlaps: false };
  const present = contentOf(checkout, ours);
  const { content, overlap } = merge(contentOf(checkout, base), present, contentOf(checkout, theirs));
  const overlaps = overlap !== undefined;
  if (!content || isSame(content, present)) return { entry: content ? ours : undefined, overlaps };
  const id = gitBytes(checkout, ["hash-object", "-w", "--stdin", "--no-filters"], { input: bytesOf(content) });
  return { entry: { mode: content.mode, id: id.toString().trim() }, overlaps };
}

/** The change between two commits, made to each of these entries. */
function mergeInto(checkout: string, from: string, to: string, readOurs: () => Map<string, TreeEntry>) {
  const [base, theirs] = [entriesOf(checkout, from), entriesOf(checkout, to)];
  const paths = pathsBetween(checkout, from, to);
  const ours = readOurs();
  return paths.map((path) => {
    const merged = mergeEntries(checkout, base.get(path), ours.get(path), theirs.get(path));
    return { path, ...merged, changes: !isSameEntry(merged.entry, ours.get(path)) };
  });
}

/** The paths at which the user's staged work overlaps the change between two commits. */
export const stagedOverlaps = (checkout: string, from: string, to: string): string[] =>
  mergeInto(checkout, from, to, () => indexEntries(checkout)).flatMap(({ path, overlaps }) => (overlaps ? path : []));

/** The paths at which HEAD has the change between two commits already. */
export const heldByHead = (checkout: string, from: string, to: string): string[] =>
  mergeInto(checkout, from, to, () => entriesOf(checkout, "HEAD")).flatMap(({ path, overlaps, changes }) =>
    overlaps || changes ? [] : path,
  );

/** Makes the change between two commits in the index. Returns the paths at which the user's staged work was kept in its place. */
export function carryToIndex(checkout: string, from: string, to: string, leftAlone: string[] = []): string[] {
  const merged = mergeInto(checkout, from, to, () => indexEntries(checkout)).filter(
    ({ path }) => !leftAlone.includes(path),
  );
  const removal = `0 ${"0".repeat(from.length)}`;
  const lines = highestFirst(merged, ({ entry }) => !entry)
    .filter(({ changes }) => changes)
    .map(({ path, entry }) => `${entry ? `${entry.mode} ${entry.id}` : removal}\t${path}\0`);
  gitWithIndex(checkout, ["update-index", "-z", "--index-info"], { input: lines.join("") });
  runGit(checkout, ["update-index", "-q", "--refresh"]);
  return merged.flatMap(({ path, overlaps }) => (overlaps ? path : []));
}
