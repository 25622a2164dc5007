import { posix } from "node:path";
import { type Effect, UNKNOWN, Unreadable } from "./effects";

const MAX_DEPTH = 64;
/** Hosts let a call through when its hook times out, so the guard gives up first. */
const TIME_LIMIT_MS = 600;

export interface Surroundings {
  cwd: string;
  home: string;
  temp: string;
  /** The folder that holds the scratches. */
  scratches: string;
  /** The scratch that our instruments work in when they are given no --in. */
  ownScratch: string | undefined;
  /** The repository's root. */
  root: string;
  /** Command prefixes from the config, as words. */
  allowed: string[][];
  denied: string[][];
  /** The variables that name folders of settings, as the host has them. */
  variables: Record<string, string>;
  /** The commands that the user denies in the host's own settings. */
  hostDenied(): RegExp[];
}

/** Paths are compared with forward slashes on every platform; a drive letter becomes the first folder, as in Git Bash. */
export const portablePath = (path: string): string =>
  /^[a-z]:[\\/]/i.test(path) ? `/${path.charAt(0).toLowerCase()}${path.slice(2).replaceAll("\\", "/")}` : path;

/** What is learned while one tool call is followed. */
export class Analysis {
  readonly effects: Effect[] = [];
  /** Files that the call writes with known text, so that running one later is followed too. */
  readonly contents = new Map<string, string>();
  /** Symlinks that the call makes. */
  readonly links = new Map<string, string>();
  /** The branch that the call has switched to, and the remote's branch that it starts from. */
  switched: { branch: string; from?: string | undefined } | undefined;
  /** What the call has set with `git -c` or `git config`, as `key=value`. */
  readonly gitSettings: string[] = [];
  hasListedProcesses = false;
  /** Set while following a command that one of ours runs, which the host's own rules do not see. */
  isCarrying = false;
  private readonly deadline = Date.now() + TIME_LIMIT_MS;
  private depth = 0;

  constructor(readonly around: Surroundings) {}

  checkTime(): void {
    if (Date.now() > this.deadline) throw new Unreadable("it is too long to check in time");
  }

  nested<T>(work: () => T): T {
    if (++this.depth > MAX_DEPTH) throw new Unreadable("it is nested too deeply");
    this.checkTime();
    try {
      return work();
    } finally {
      this.depth--;
    }
  }

  /** An absolute path, or UNKNOWN. `..` is left in place, since it climbs from where a symlink points. */
  resolve(cwd: string, path: string): string {
    const given = portablePath(path);
    const full = given.startsWith("/") || given.startsWith(UNKNOWN) ? given : `${cwd}/${given}`;
    if (full.startsWith(UNKNOWN)) return UNKNOWN;
    if (full.length > 4096) throw new Unreadable("it names a path of over 4,096 characters");
    return full.includes("..") ? full : posix.normalize(full);
  }

  /** Where a path leads once the call's own symlinks exist. */
  throughLinks(path: string): string {
    for (let end = path.length; this.links.size > 0 && end > 0; end = path.lastIndexOf("/", end - 1)) {
      const target = this.links.get(path.slice(0, end));
      if (target) return target + path.slice(end);
    }
    return path;
  }
}
