import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { UserError } from "./errors";
import { type Fields, parseLine } from "./values";

/** A file's text without its BOM, or undefined when there is no such file. */
export const readText = (path: string): string | undefined =>
  existsSync(path) ? new TextDecoder().decode(readFileSync(path)) : undefined;

export const readRecords = (path: string): Fields[] =>
  (readText(path) ?? "")
    .split("\n")
    .map(parseLine)
    .filter((record) => record !== undefined);

export const listFolder = (path: string): string[] =>
  statSync(path, { throwIfNoEntry: false })?.isDirectory() ? readdirSync(path).sort() : [];

export function isInside(folder: string, path: string): boolean {
  const route = relative(folder, path);
  return route !== ".." && !route.startsWith(`..${sep}`) && !isAbsolute(route);
}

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

/** The top of the git work tree that holds `folder`, found without starting git. */
export function findRepository(folder: string): string | undefined {
  for (let current = realPath(folder); ; current = dirname(current)) {
    if (existsSync(join(current, ".git"))) return current;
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
