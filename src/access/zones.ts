import { lstatSync, readlinkSync, type Stats } from "node:fs";
import { posix } from "node:path";
import { HOST_IDS } from "../core/host-ids";
import { type Machine, ownFolder, ownTempFolder } from "../core/machine";
import { escapeRegExp } from "../core/quote";
import { realPath } from "../core/read";
import { checkoutsOf } from "../core/repository";
import { unique, words } from "../core/values";
import { REGISTRY } from "../hosts/registry";
import { portablePath } from "./analysis";
import { UNKNOWN } from "./effects";

const DEVICE = /^\/dev\/(null|zero|std(in|out|err)|tty|fd\/\d+|(tcp|udp)\/.*)$|^\/proc\/self\/fd\/\d+$/;
const WILD = /[*?[\uE000]/;
const MAX_LINKS = 40;

/** The inverse of `portablePath`, for asking the disk. */
export const nativePath = (path: string): string =>
  process.platform === "win32" ? path.replace(/^\/([a-z])(\/|$)/, "$1:/") : path;

export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(nativePath(path), { throwIfNoEntry: false });
  } catch {
    // A name that is too long, or that goes through a file, names nothing.
    return undefined;
  }
}

/** Resolves a path as the kernel would, one part at a time, so that dangling symlinks and `link/..` are followed too. */
export function physicalPath(path: string, followsLast = true): string {
  const pending = path.split("/").reverse();
  let resolved = "/";
  let links = 0;
  for (let part = pending.pop(); part !== undefined; part = pending.pop()) {
    const next = posix.join(resolved, part);
    if (part && (followsLast || pending.length > 0) && statOf(next)?.isSymbolicLink()) {
      if (++links > MAX_LINKS) return UNKNOWN;
      const target = portablePath(readlinkSync(nativePath(next)));
      if (target.startsWith("/")) resolved = "/";
      pending.push(...target.split("/").reverse());
    } else resolved = next;
  }
  return resolved;
}

const fold = (path: string): string => (process.platform === "linux" ? path : path.toLowerCase());

export const holds = (folder: string, path: string): boolean =>
  `${fold(path)}/`.startsWith(folder === "/" ? "/" : `${fold(folder)}/`);

/** Whether the first parts of a path with wildcards may spell `folder`, or all of it one of that folder's parents. */
function mayReach(pattern: string, folder: string, coversChildren: boolean): boolean {
  const parts = pattern.split("/");
  const wanted = folder.split("/");
  if (parts.length < wanted.length && !coversChildren) return false;
  return wanted.every((name, at) => {
    const part = parts[at];
    if (part === undefined || !WILD.test(part)) return part === undefined || fold(part) === fold(name);
    // An unknown name at the end of a plain write is a new file, not the repository.
    if (part.includes(UNKNOWN) && !coversChildren && at === parts.length - 1) return false;
    const source = part
      .split(/(?:[*?\uE000]|\[[^\]]*\])+/)
      .slice(0, 4)
      .map(escapeRegExp)
      .join(".*");
    return new RegExp(`^${source}`).test(name);
  });
}

/** The variables that say where settings and caches lie, so that a command that uses one is followed there. */
export function settingsVariables({ env }: Machine): Record<string, string> {
  const names = [
    ...words("XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME XDG_CACHE_HOME APPDATA LOCALAPPDATA"),
    ...HOST_IDS.map((id) => REGISTRY[id].wire().homeVariable),
  ];
  return Object.fromEntries(names.flatMap((name) => (env[name] ? [[name, portablePath(env[name])]] : [])));
}

/** `scratches` is our own folder under the temp folder. */
export type Zone = "device" | "temp" | "scratches" | "settings" | "repository" | "elsewhere" | "unknown";

/** Tells temp from the repository, wherever either really lives. */
export class Zones {
  private readonly temps: string[];
  private moved: string[] | undefined;
  private all: string[] | undefined;

  /** `given` are physical paths, the main repository first. */
  constructor(
    private readonly given: string[],
    temp: string,
    private readonly home: string,
    private readonly machine: Machine,
  ) {
    this.temps = [temp, "/tmp", "/var/tmp", "/dev/shm", "/private/tmp"];
  }

  /** Those and their other worktrees. One that an agent may have made for itself under the temp folder is no user's. */
  get roots(): string[] {
    this.all ??= unique([
      ...this.given,
      ...this.given.flatMap((root) =>
        checkoutsOf(nativePath(root))
          .map(portablePath)
          .filter((other) => this.tempOf(root) || !this.tempOf(other)),
      ),
    ]);
    return this.all;
  }

  private tempOf(path: string): string | undefined {
    return this.temps.map((folder) => portablePath(realPath(nativePath(folder)))).find((folder) => holds(folder, path));
  }

  /** The crew's and the hosts' folders, wherever a variable has put them. */
  private get settings(): string[] {
    const own = (["config", "data", "state"] as const).map((kind) => ownFolder(this.machine, kind));
    const hosts = HOST_IDS.flatMap((id) => this.machine.env[REGISTRY[id].wire().homeVariable] || []);
    this.moved ??= [...own, ...hosts].map((folder) => physicalPath(portablePath(folder)));
    return this.moved;
  }

  get scratches(): string {
    return physicalPath(portablePath(ownTempFolder(this.machine)));
  }

  /** The innermost checkout that holds a path. */
  rootOf(path: string): string | undefined {
    return this.roots.filter((folder) => holds(folder, path)).sort((a, b) => b.length - a.length)[0];
  }

  /** `coversChildren` is for a change that reaches into folders, as `rm -r` does. */
  of(path: string, coversChildren: boolean, followsLast = true): { zone: Zone; path: string } {
    if (path.startsWith(UNKNOWN)) return { zone: "unknown", path };
    if (DEVICE.test(path)) return { zone: "device", path };
    const physical = physicalPath(path, followsLast);
    const zone = (found: Zone): { zone: Zone; path: string } => ({ zone: found, path: physical });
    if (physical === UNKNOWN) return zone("unknown");
    if (this.settings.some((folder) => holds(folder, physical) && !this.given.some((root) => holds(folder, root))))
      return zone("settings");
    if (this.roots.some((root) => mayReach(physical, root, coversChildren))) return zone("repository");
    if (
      holds(this.scratches, physical) ||
      (coversChildren && mayReach(physical, this.scratches, true) && !physical.includes(UNKNOWN))
    )
      return zone("scratches");
    const temp = this.tempOf(physical);
    // A home that lives under the temp folder is no scratch space either.
    const isHome = temp !== undefined && temp !== this.home && holds(temp, this.home) && holds(this.home, physical);
    return zone(temp !== undefined && !isHome ? "temp" : "elsewhere");
  }

  /** The path from the root of the repository that holds it. */
  relative(path: string): string {
    const root = this.rootOf(path);
    return root === undefined ? path : posix.relative(root, path) || ".";
  }
}
