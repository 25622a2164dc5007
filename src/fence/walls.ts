import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { basename, delimiter, dirname, extname, isAbsolute, join } from "node:path";
import * as v from "valibot";
import { unlessCode } from "../core/errors";
import type { Machine } from "../core/machine";
import { ownFolder, tempFolder } from "../core/machine";
import { isInside, parentsOf, readText, realPath } from "../core/read";
import type { Parsed } from "../core/record";
import { optionalText, texts } from "../core/record";
import { commonFolderOf } from "../core/repository";
import { lowestFirst, shortHash, unique, uniqueBy } from "../core/values";
import { NO_KEYS, NO_LOGINS, NO_REGISTRY_LOGINS } from "./keys";
import {
  CACHE_VARIABLE,
  CACHES,
  DATABASE_SOCKETS,
  LOGIN_VARIABLES,
  LOGINS,
  REGISTRY_LOGINS,
  SETTINGS,
  SYSTEM_FILES,
  TOOL_VARIABLE,
  TOOLS,
} from "./places";

/** What the project's code may do at one path, and below it. The longest path counts, and of equal ones the last. */
const areaSchema = v.object({
  path: v.string(),
  /** An `empty` folder can be written, and forgets that. */
  access: v.picklist(["read", "write", "empty", "hidden"]),
  /** What is found there in place of the real thing. */
  from: optionalText,
});

/** All else may be read. */
export const wallsSchema = v.object({
  areas: v.array(areaSchema),
  /** Without it, the code has a loopback of its own and nothing else. */
  hasNetwork: v.boolean(),
  /** The variables that it does not get. */
  unset: texts,
  temp: v.string(),
});

export type Area = Parsed<typeof areaSchema>;
export type Walls = Parsed<typeof wallsSchema>;

export interface Enclosure {
  machine: Machine;
  checkout: string;
  /** A private folder, for its temp folder and its copies of settings. */
  own: string;
  /** What it works on. */
  areas: Area[];
  /** The paths that the user has allowed. */
  allowed: string[];
  hasNetwork: boolean;
  /** For a download of dependencies. */
  hasRegistryLogins?: boolean | undefined;
}

export const areasAt = (access: Area["access"], paths: string[]): Area[] => paths.map((path) => ({ path, access }));

const LOGIN_LINE =
  /token|passw|secret|passphrase|_auth|authident|extraheader|:\/\/[^/\s]+@|^BUNDLE_\w+: "?[^\s:"/]+:[^/]/i;

function settingsWithoutLogins(paths: string[], own: string): Area[] {
  return paths.flatMap((path): Area[] => {
    const lines = readText(path)?.split("\n");
    if (!lines?.some((line) => LOGIN_LINE.test(line))) return lines ? [{ path, access: "read" }] : [];
    const from = join(own, `settings-${shortHash(path)}`);
    writeFileSync(from, lines.filter((line) => !LOGIN_LINE.test(line)).join("\n"), { mode: 0o600 });
    return [{ path, access: "read", from }];
  });
}

/** The folders that the environment names, such as those on PATH. A folder of programs comes with its installation. */
function namedFolders({ env }: Machine, pattern: RegExp): string[] {
  return Object.entries(env)
    .filter(([name]) => pattern.test(name) && !LOGIN_VARIABLES.includes(name))
    .flatMap(([, value = ""]) => value.split(delimiter).filter(isAbsolute))
    .flatMap((folder) => (/^(bin|shims)$/.test(basename(folder)) ? [folder, dirname(folder)] : [folder]));
}

/** A virtual environment links to its interpreter, wherever that is installed. */
function interpretersOf(checkout: string): string[] {
  const links = [".venv", "venv"].map((name) => join(checkout, name, "bin", "python")).filter(existsSync);
  return links.map((link) => dirname(dirname(realPath(link))));
}

/** A tool makes its cache when it first runs, and could not do so from inside. */
function namedCaches(machine: Machine): string[] {
  const caches = namedFolders(machine, CACHE_VARIABLE);
  for (const path of caches.filter((each) => !extname(each) && existsSync(dirname(each))))
    unlessCode("EACCES EEXIST EPERM EROFS", () => mkdirSync(path, { recursive: true }));
  return caches;
}

/** The walls around code that works in a copy of this checkout. */
export function wallsOf({ machine, checkout, own, areas, allowed, hasNetwork, hasRegistryLogins }: Enclosure): Walls {
  const { env } = machine;
  const home = realPath(machine.home);
  const atHome = (names: string[]): string[] => names.map((name) => join(home, name));
  const temp = join(own, "tmp");
  mkdirSync(temp, { recursive: true });
  const temps = unique(["/tmp", tempFolder(machine)].map(realPath));
  // To name the home folder, or one that holds much of it, must not open it.
  const wide = [home, ...parentsOf(home), ...temps, ...atHome([".local", ".local/share", ".config"]), "/run"];
  const narrow = (paths: string[]): string[] => paths.filter((path) => !wide.includes(realPath(path)));
  const sockets = [env.DOCKER_HOST, env.CONTAINER_HOST].flatMap((each) => /^unix:\/\/(.+)/.exec(each ?? "")?.[1] ?? []);
  const logins = [
    ...atHome([...LOGINS, ...REGISTRY_LOGINS]),
    ...LOGIN_VARIABLES.flatMap((name) => env[name] || []),
    ...sockets,
  ];
  const ownFolders = (["state", "cache", "config"] as const).map((kind) => ownFolder(machine, kind));
  const forDownloads = [...atHome([...REGISTRY_LOGINS, ...SETTINGS]), env.SSH_AUTH_SOCK ?? []].flat();
  return {
    areas: [
      ...areasAt("empty", [home, "/run", ...(env.XDG_RUNTIME_DIR ? [env.XDG_RUNTIME_DIR] : [])]),
      ...temps.map((path): Area => ({ path, access: "write", from: temp })),
      ...areasAt("read", [...SYSTEM_FILES, ...(hasNetwork ? DATABASE_SOCKETS : [])]),
      ...areasAt(
        "read",
        narrow([...atHome(TOOLS), ...namedFolders(machine, TOOL_VARIABLE), ...interpretersOf(checkout)]),
      ),
      ...areasAt("read", [checkout, commonFolderOf(checkout)]),
      ...areasAt(
        "write",
        narrow([...atHome(CACHES), ...namedCaches(machine)]).filter((path) => !isInside(checkout, path)),
      ),
      ...settingsWithoutLogins([...atHome(SETTINGS), join(commonFolderOf(checkout), "config")], own),
      ...areasAt("hidden", [...logins, ...ownFolders]),
      ...areasAt("read", hasRegistryLogins ? forDownloads : []),
      ...areas,
      ...areasAt("write", allowed),
    ],
    hasNetwork,
    unset: Object.keys({ ...NO_KEYS, ...NO_LOGINS, ...(hasRegistryLogins ? {} : NO_REGISTRY_LOGINS) }),
    temp,
  };
}

/** A copy that code may write in. Its git settings stay as they are, since our own git runs there outside the fence. */
export const copyAreas = (path: string): Area[] => [
  ...areasAt("write", [path, join(path, ".git")]),
  ...areasAt("read", [join(path, ".git", "config")]),
];

/** The area that decides about a path. */
export const areaAround = (path: string, areas: Area[]): Area | undefined =>
  lowestFirst(
    areas.filter((area) => isInside(area.path, path)),
    (area) => area.path.length,
  ).at(-1);

const hides = (area: Area | undefined): boolean =>
  area !== undefined && (area.access === "empty" || area.access === "hidden" || area.from !== undefined);

/** Whether the code sees the real thing at this path. */
export const isVisible = (path: string, areas: Area[]): boolean => !hides(areaAround(path, areas));

/** The areas that exist and change something, by their real paths and the outermost first. */
export function resolvedAreas(areas: Area[]): Area[] {
  const existing = areas.filter(({ path }) => existsSync(path)).map((area) => ({ ...area, path: realPath(area.path) }));
  const kept: Area[] = [];
  for (const area of lowestFirst(
    uniqueBy(existing, ({ path }) => path),
    ({ path }) => path.length,
  )) {
    const outer = areaAround(area.path, kept);
    const isAsOuter =
      area.access === "hidden"
        ? hides(outer)
        : area.access === "read" && !area.from && !hides(outer) && outer?.access !== "write";
    if (!isAsOuter) kept.push(area);
  }
  return kept;
}
