import { posix } from "node:path";

/** The files of one side of a patch. Paths are from the top of the repository. */
export interface Files {
  /** Those that git does not ignore. */
  listed: string[];
  has(path: string): boolean;
  /** A file's text, or nothing. */
  read(path: string): string;
}

/** A folder with a manifest. Paths are from that folder. */
export interface Project {
  folder: string;
  files: Files;
  has(name: string): boolean;
  read(name: string): string;
  /** The way up to the nearest folder that holds this name, such as `../../`; empty for this folder. */
  above(name: string): string | undefined;
}

/** A folder's path from the top, which is empty for the top itself. */
export const folderFrom = (folder: string, way: string): string => posix.join(folder, way).replace(/^\.\/?$|\/$/g, "");

export function projectAt(files: Files, folder: string): Project {
  const depth = folder ? folder.split("/").length : 0;
  const ways = Array.from({ length: depth + 1 }, (_each, count) => "../".repeat(count));
  const has = (name: string): boolean =>
    !posix.join(folder, name).startsWith("..") && files.has(posix.join(folder, name));
  return {
    folder,
    files,
    has,
    read: (name) => (has(name) ? files.read(posix.join(folder, name)) : ""),
    above: (name) => ways.find((up) => has(up + name)),
  };
}

/** Where package managers install a project's own programs. */
const PROGRAM_FOLDERS = ["node_modules/.bin", ".venv/bin", "venv/bin", "vendor/bin"];

/** The project's own copy of a program, if it has one. */
export function ownProgram({ above }: Project, name: string): string | undefined {
  const paths = PROGRAM_FOLDERS.map((folder) => `${folder}/${name}`);
  return paths.flatMap((path) => above(path)?.concat(path) ?? [])[0];
}

export const isOwnProgram = (path: string): boolean => PROGRAM_FOLDERS.some((folder) => path.includes(`${folder}/`));

/** The words that start the project's Python. */
export function pythonOf(project: Project): string[] {
  const own = ownProgram(project, "python");
  if (own) return [own];
  const manager = ["uv", "poetry", "pdm"].find(
    (name) => project.above(`${name}.lock`) !== undefined && Bun.which(name),
  );
  return manager ? [manager, "run", "python"] : ["python3"];
}

export const hasPythonSettings = ({ has, read }: Project, tool: string, ...files: string[]): boolean =>
  files.some(has) ||
  ["pyproject.toml", "setup.cfg", "tox.ini"].some((file) =>
    new RegExp(`^\\[(tool[.:])?${tool}\\b`, "m").test(read(file)),
  );
