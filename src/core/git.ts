import { basename, dirname } from "node:path";
import { debugRun } from "./debug";
import { codeOf, UserError } from "./errors";
import { clip, words } from "./values";

/** Git sets these for its hooks. Left in place, they would turn a command in any folder on that hook's repository. */
const REPOSITORY_VARIABLES = words(
  "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_COMMON_DIR GIT_PREFIX GIT_OBJECT_DIRECTORY GIT_ALTERNATE_OBJECT_DIRECTORIES",
);

export const NO_REPOSITORY_VARIABLES: Record<string, undefined> = Object.fromEntries(
  REPOSITORY_VARIABLES.map((name) => [name, undefined]),
);

export interface GitOptions {
  input?: string | Buffer;
  env?: Record<string, string>;
}

export interface GitResult {
  /** Null when git did not start, or was killed. */
  status: number | null;
  stdout: Buffer;
  stderr: string;
}

let secondsEach: number | undefined;

/** Limits each later call. A checkout filter or a partial clone's fetch can stall for ever. */
export function limitGit(seconds: number): void {
  secondsEach = seconds;
}

/** Runs git. It takes no optional lock, so a command that reads changes nothing. */
export function runGit(cwd: string, args: string[], { input = "", env }: GitOptions = {}): GitResult {
  // Loaded on use: most hook calls start no process, and the module costs two milliseconds.
  const { spawnSync } = require("node:child_process") as typeof import("node:child_process");
  const settings = ["--no-optional-locks", "-c", "core.fsmonitor=false", "-c", "core.quotePath=false"];
  const tellEnd = debugRun(["git", ...args]);
  const { status, stdout, stderr, error } = spawnSync("git", [...settings, ...args], {
    cwd,
    input,
    env: { ...process.env, ...NO_REPOSITORY_VARIABLES, ...env },
    maxBuffer: 1 << 30,
    timeout: secondsEach && Math.min(secondsEach * 1000, 2 ** 31 - 1),
  });
  tellEnd(status);
  if (codeOf(error) === "ETIMEDOUT")
    throw new UserError(`\`git ${args[0]}\` was stopped at the time limit of ${secondsEach} s.`);
  return { status, stdout: stdout ?? Buffer.of(), stderr: String(stderr ?? "").trim() || (error?.message ?? "") };
}

/** What git printed. A failure is an error, in git's own words. */
export function gitBytes(cwd: string, args: string[], options?: GitOptions): Buffer {
  const { status, stdout, stderr } = runGit(cwd, args, options);
  if (status !== 0) throw new UserError(`\`git ${clip(args.join(" "), 100)}\` failed in ${cwd}: ${clip(stderr, 600)}`);
  return stdout;
}

export const git = (cwd: string, ...args: string[]): string => gitBytes(cwd, args).toString();

/** For a question to which failure is an answer: is there such a commit, branch or setting? */
export function tryGit(cwd: string, ...args: string[]): string | undefined {
  const { status, stdout } = runGit(cwd, args);
  return status === 0 ? stdout.toString() : undefined;
}

export const splitNul = (output: string | undefined): string[] => (output ?? "").split("\0").filter(Boolean);

export const commitOf = (cwd: string, revision: string): string | undefined =>
  tryGit(cwd, "rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`)?.trim();

/** What git ignores in a checkout. A folder that is wholly ignored is one entry, which ends in a slash. */
export const ignoredIn = (checkout: string): string[] =>
  splitNul(git(checkout, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"));

export function ignoredAmong(checkout: string, paths: string[]): Set<string> {
  const ignored =
    paths.length > 0 ? runGit(checkout, ["check-ignore", "-z", "--stdin"], { input: paths.join("\0") }) : undefined;
  return new Set(splitNul(ignored?.stdout.toString()));
}

/** What `ls-tree -z` or `ls-files -z --stage` printed: for each path, what `read` makes of the columns before it. */
export const listingOf = <T>(output: string, read: (columns: string[]) => T): Map<string, T> =>
  new Map(
    splitNul(output).map((line) => {
      const tab = line.indexOf("\t");
      return [line.slice(tab + 1), read(line.slice(0, tab).split(/ +/))];
    }),
  );

/** Whether the repository around a file ignores it. */
export const isIgnored = (path: string): boolean =>
  tryGit(dirname(path), "check-ignore", "--quiet", "--", `./${basename(path)}`) !== undefined;

/** Whether HEAD holds this file. */
export const isCommitted = (path: string): boolean =>
  tryGit(dirname(path), "cat-file", "-e", `HEAD:./${basename(path)}`) !== undefined;

export const branchOf = (checkout: string): string | undefined =>
  tryGit(checkout, "symbolic-ref", "--quiet", "HEAD")?.trim().replace("refs/heads/", "");

export const isAncestor = (cwd: string, older: string, newer: string): boolean =>
  tryGit(cwd, "merge-base", "--is-ancestor", older, newer) !== undefined;

export const PUBLIC_REFS = ["refs/heads", "refs/remotes", "refs/tags"];

export const shortCommit = (commit: string): string => commit.slice(0, 7);

/** Every value of a key in git config. A value that is not of this type is an error. */
export function gitSettings(cwd: string, key: string, type?: "int" | "bool"): string[] {
  const typed = type ? [`--type=${type}`] : [];
  const { status, stdout, stderr } = runGit(cwd, ["config", "-z", ...typed, "--get-all", key]);
  if (status !== 0 && status !== 1) throw new UserError(`git config ${key}: ${stderr}`);
  return splitNul(stdout.toString());
}
