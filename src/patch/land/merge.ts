import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gitBytes, runGit, splitNul } from "../../core/git";
import { gitFolderOf } from "../../core/repository";
import { bytesOf, type Content, isSame } from "../content";

// One change is carried to three places that may each hold something else: HEAD, the index and the files.

export type Contents = Map<string, Content | null>;

export interface Merged {
  /** Where they overlap, `ours` is kept. */
  content: Content | null;
  /** The first line of the overlap, or 0 if it is the whole file. */
  overlap?: number;
}

/** Makes the change from `base` to `theirs` in `ours`. */
export function merge(checkout: string, base: Content | null, ours: Content | null, theirs: Content | null): Merged {
  if (isSame(ours, base) || isSame(ours, theirs)) return { content: theirs };
  if (isSame(base, theirs)) return { content: ours };
  if (!base || !ours || !theirs || [base, ours, theirs].some(({ mode }) => mode === "120000"))
    return { content: ours, overlap: 0 };
  const folder = mkdtempSync(join(gitFolderOf(checkout), "away-team-merge-"));
  try {
    const files = Object.entries({ ours, base, theirs }).map(([name, content]) => {
      writeFileSync(join(folder, name), bytesOf(content));
      return name;
    });
    const mergeFile = (...flags: string[]): ReturnType<typeof runGit> =>
      runGit(folder, ["merge-file", "-p", ...flags, ...files]);
    const { status, stdout } = mergeFile("--marker-size=21");
    if (status === null || status > 127) return { content: ours, overlap: 0 };
    const mode = ours.mode === base.mode ? theirs.mode : ours.mode;
    if (status === 0) return { content: { mode, data: stdout.toString("base64") } };
    const overlap =
      stdout
        .toString()
        .split("\n")
        .findIndex((line) => line.startsWith("<".repeat(21))) + 1;
    return { content: { mode, data: mergeFile("--ours").stdout.toString("base64") }, overlap };
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

const blobAt = (checkout: string, id: string): string =>
  gitBytes(checkout, ["cat-file", "blob", id]).toString("base64");

const store = (checkout: string, content: Content, ...flags: string[]): string =>
  gitBytes(checkout, ["hash-object", "-w", "--stdin", ...flags], { input: bytesOf(content) })
    .toString()
    .trim();

/** A file as git would store it, with its line endings and filters applied. */
export const asStored = (checkout: string, path: string, content: Content | null): Content | null =>
  content && content.mode !== "120000"
    ? { ...content, data: blobAt(checkout, store(checkout, content, `--path=${path}`)) }
    : content;

/** These paths as a commit holds them, or else as the index does. */
export function storedIn(checkout: string, paths: string[], commit?: string): Contents {
  const listing = commit ? ["ls-tree", "-rz", commit] : ["ls-files", "-sz"];
  const contents: Contents = new Map(paths.map((path) => [path, null]));
  for (const entry of splitNul(gitBytes(checkout, listing).toString())) {
    const path = entry.slice(entry.indexOf("\t") + 1);
    const [, mode, id = ""] = /^(\d+) (?:[a-z]+ )?([\da-f]{40,})/.exec(entry) ?? [];
    if (contents.has(path)) contents.set(path, { mode: mode as Content["mode"], data: blobAt(checkout, id) });
  }
  return contents;
}

/** Sets these paths in the index, or in the one that `env` names, and no others. */
export function stage(checkout: string, contents: Contents, head: string, env: Record<string, string> = {}): void {
  const lines = [...contents]
    .sort(([, a], [, b]) => Number(Boolean(a)) - Number(Boolean(b)))
    .map(
      ([path, content]) =>
        `${content ? `${content.mode} ${store(checkout, content, "--no-filters")}` : `0 ${"0".repeat(head.length)}`}\t${path}\0`,
    );
  gitBytes(checkout, ["update-index", "-z", "--index-info"], { input: lines.join(""), env });
  runGit(checkout, ["update-index", "-q", "--refresh"], { env });
}
