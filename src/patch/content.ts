import {
  chmodSync,
  chownSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  type Stats,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import * as v from "valibot";
import { unlessCode } from "../core/errors";
import { listFolder, statOf } from "../core/read";
import type { Parsed } from "../core/record";
import { partialOf, removeTree } from "../core/write";

/** A file or a link as git would record it. `data` is base64, so that it can be saved as JSON. */
export const contentSchema = v.object({ mode: v.picklist(["100644", "100755", "120000"]), data: v.string() });

/** Null stands for no file. */
export const patchSchema = v.array(
  v.object({ path: v.string(), before: v.nullable(contentSchema), after: v.nullable(contentSchema) }),
);

export type Content = Parsed<typeof contentSchema>;
export type Patch = Parsed<typeof patchSchema>;
export type FileChange = Patch[number];

/** Files by their paths. */
export type Contents = Map<string, Content | null>;

export type ContentReader = (path: string) => Content | null;

export const sideOf = (patch: Patch, side: "before" | "after"): Contents =>
  new Map(patch.map((change) => [change.path, change[side]]));

export const reversed = (patch: Patch): Patch =>
  patch.map(({ path, before, after }) => ({ path, before: after, after: before }));

export const changesOnly = (patch: Patch): Patch => patch.filter(({ before, after }) => !isSame(before, after));

export const bytesOf = (content: Content | null): Buffer => Buffer.from(content?.data ?? "", "base64");
export const contentText = (content: Content | null): string => bytesOf(content).toString();
export const withText = ({ mode }: Content, text: string): Content => ({
  mode,
  data: Buffer.from(text).toString("base64"),
});

export const isSame = (a: Content | null, b: Content | null): boolean => a?.mode === b?.mode && a?.data === b?.data;

export const digestOf = (text: string): string =>
  (require("node:crypto") as typeof import("node:crypto")).createHash("sha256").update(text).digest("hex");

export const pathsIn = (files: { path: string }[]): string[] => files.map(({ path }) => path);

/** The folders above a path, the outermost first. */
export const parentsOf = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

/** What is at a path in a tree. Behind a link there is nothing, as for git. */
export const statIn = (tree: string, path: string): Stats | undefined =>
  parentsOf(path).every((folder) => statOf(join(tree, folder))?.isDirectory()) ? statOf(join(tree, path)) : undefined;

export function readContent(tree: string, path: string): Content | null {
  const stat = statIn(tree, path);
  const file = join(tree, path);
  if (stat?.isSymbolicLink()) return { mode: "120000", data: Buffer.from(readlinkSync(file)).toString("base64") };
  return stat?.isFile() ? { mode: stat.mode & 0o100 ? "100755" : "100644", data: readFileSync(file, "base64") } : null;
}

/** Make and Python's bytecode cache may count whole seconds, and would miss a change within the same one. */
export const timeAfter = (old: Stats): number => Math.max(Date.now() / 1000, Math.floor(old.mtimeMs / 1000) + 1);

/** Gives a file the permissions and the owner of the one that it replaces. */
function inherit(file: string, old: Stats, isExecutable: boolean): void {
  const permissions = old.mode & 0o7777;
  const runBits = isExecutable ? (permissions & 0o444) >> 2 : 0;
  const keepsRunBits = Boolean(permissions & 0o100) === isExecutable;
  // Only root can give a file away.
  unlessCode("EPERM EINVAL ENOTSUP", () => chownSync(file, old.uid, old.gid));
  chmodSync(file, keepsRunBits ? permissions : (permissions & ~0o111) | runBits);
  utimesSync(file, timeAfter(old), timeAfter(old));
}

function write(tree: string, path: string, content: Content): void {
  for (const folder of parentsOf(path).map((parent) => join(tree, parent))) {
    if (statOf(folder)?.isDirectory()) continue;
    rmSync(folder, { force: true });
    mkdirSync(folder);
  }
  const file = join(tree, path);
  const old = statOf(file);
  const partial = partialOf(file);
  const isExecutable = content.mode === "100755";
  try {
    rmSync(partial, { force: true });
    if (content.mode === "120000") symlinkSync(contentText(content), partial);
    else writeFileSync(partial, bytesOf(content), { mode: isExecutable ? 0o777 : 0o666 });
    if (old?.isFile() && lstatSync(partial).isFile()) inherit(partial, old, isExecutable);
    if (old?.isDirectory()) removeTree(file);
    renameSync(partial, file);
  } finally {
    rmSync(partial, { force: true });
  }
}

function remove(tree: string, path: string): void {
  if (statIn(tree, path)?.isDirectory() === false) rmSync(join(tree, path));
  const isEmpty = (folder: string): boolean =>
    Boolean(statIn(tree, folder)?.isDirectory()) && listFolder(join(tree, folder)).length === 0;
  for (let folder = dirname(path); folder !== "." && isEmpty(folder); folder = dirname(folder))
    rmdirSync(join(tree, folder));
}

/** Gives these paths this content, each file whole or not at all. A link in the way is replaced, and never followed. */
export function writeContents(tree: string, contents: Contents): void {
  for (const [path, content] of contents) if (!content) remove(tree, path);
  for (const [path, content] of contents)
    if (content && !isSame(readContent(tree, path), content)) write(tree, path, content);
}
