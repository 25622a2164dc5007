import { UserError } from "./errors";

/** Runs git and returns what it printed, or undefined if it failed. It takes no optional lock, so it changes nothing. */
export function tryGit(cwd: string, ...args: string[]): string | undefined {
  // Loaded on use: most hook calls start no process, and the module costs two milliseconds.
  const { spawnSync } = require("node:child_process") as typeof import("node:child_process");
  const settings = ["--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false"];
  const result = spawnSync("git", [...settings, ...args], {
    cwd,
    encoding: "utf8",
    maxBuffer: 1 << 30,
    stdio: ["ignore", "pipe", "ignore"],
  });
  return result.status === 0 ? result.stdout : undefined;
}

export function git(cwd: string, ...args: string[]): string {
  const output = tryGit(cwd, ...args);
  if (output === undefined)
    throw new UserError(
      `\`git ${args.join(" ")}\` failed in ${cwd}. Is git installed, and is this a repository with a commit?`,
    );
  return output;
}

export const splitNul = (output: string | undefined): string[] => (output ?? "").split("\0").filter(Boolean);
