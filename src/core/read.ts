import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { UserError, unlessCode } from "./errors";

/** A file's text without its BOM, or undefined when there is no such file. */
export function readText(path: string): string | undefined {
  // Asking first spares the hook an exception for each file that is absent. Another process may still remove it.
  const bytes = existsSync(path) ? unlessMissing(() => readFileSync(path)) : undefined;
  return bytes && new TextDecoder().decode(bytes);
}

export const unlessMissing = <T>(read: () => T): T | undefined => unlessCode("ENOENT ENOTDIR ELOOP ENAMETOOLONG", read);

/** What is at a path, a link counting as itself. A path through a file or a loop of links names nothing. */
export const statOf = (path: string): Stats | undefined =>
  unlessMissing(() => lstatSync(path, { throwIfNoEntry: false }));

/** When a file was last written, or 0 if there is none. */
export const writtenAt = (path: string): number => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

export const listFolder = (path: string): string[] =>
  (existsSync(path) && unlessMissing(() => readdirSync(path).sort())) || [];

/** The whole paths of the files in a folder that match a glob. */
export const filesMatching = (folder: string, glob: string): string[] =>
  listFolder(folder).length > 0
    ? [...new Bun.Glob(glob).scanSync({ cwd: folder, followSymlinks: true })].map((name) => join(folder, name))
    : [];

/** The files that people wrote in a folder, without an editor's lock (`.#name`) or a Mac's `._name`. */
export const listWritten = (path: string): string[] => listFolder(path).filter((name) => !name.startsWith("."));

export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

/** The way from a folder to a path, with forward slashes on every platform. */
export const slashed = (from: string, path: string): string => relative(from, path).split(sep).join("/");

/** Follows symlinks in as much of the path as exists. */
export function realPath(path: string): string {
  const missing: string[] = [];
  let known = path;
  while (!existsSync(known) && dirname(known) !== known) {
    missing.unshift(basename(known));
    known = dirname(known);
  }
  return join(existsSync(known) ? realpathSync.native(known) : known, ...missing);
}

/** Whether two spellings name one file or folder. */
export const isSamePlace = (a: string, b: string): boolean => realPath(a) === realPath(b);

export const isCheckout = (folder: string): boolean => existsSync(join(folder, ".git"));

/** The top of the git work tree that holds `folder`, found without starting git. */
export function findRepository(folder: string): string | undefined {
  for (let current = realPath(folder); ; current = dirname(current)) {
    if (isCheckout(current)) return current;
    if (dirname(current) === current) return undefined;
  }
}

export const projectRoot = (folder: string): string => findRepository(folder) ?? realPath(folder);

/** A file's exact text, BOM and all. Saving text that is not UTF-8 again would damage it, so that is refused. */
export function readExactly(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  if (statSync(path).isDirectory()) throw new UserError(`${path} is a folder, and should be a file.`);
  const bytes = readFileSync(path);
  const text = bytes.toString("utf8");
  if (!bytes.equals(Buffer.from(text)))
    throw new UserError(`${path} is not UTF-8. Save it as UTF-8, and run this again.`);
  return text;
}

export const parentsOf = (path: string): string[] =>
  dirname(path) === path ? [] : [dirname(path), ...parentsOf(dirname(path))];
