import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { projectCatalog } from "../catalog/load";
import { UserError } from "../core/errors";
import { tryGit } from "../core/git";
import { withLock } from "../core/lock";
import type { Machine } from "../core/machine";
import { PROJECT_FOLDER } from "../core/machine";
import { catchSignals } from "../core/process";
import { projectRoot } from "../core/read";
import { remoteOf } from "../forge/remote";
import type { HostId } from "../hosts/registry";
import { databaseQuestion, HOW_TO_ANSWER } from "../patch/scratch/database";
import type { Ready } from "../run/prepare";
import { chooseCrew, prepareRun } from "../run/prepare";
import { GitHub } from "./github";
import { Ledger } from "./ledger";
import { type Result, type Round, runRound } from "./round";

export const DEFAULTS = { interval: 10, concurrency: 2, maxRuns: 10 };

export interface Polling {
  repo: string | undefined;
  execute: boolean;
  once: boolean;
  interval: number | undefined;
  issue: number | undefined;
  concurrency: number | undefined;
  "max-runs": number | undefined;
  retry: boolean;
  "stop-file": string | undefined;
  patches: string | undefined;
  crew: string | undefined;
  target: HostId | undefined;
  model: string | undefined;
  seconds: number;
}

export interface Listener {
  warn(message: string): void;
  result(result: Result): void;
  round(results: Result[]): void;
}

/** Runs rounds until it is told to stop, and returns the exit code. */
export async function poll(machine: Machine, wish: Polling, listener: Listener): Promise<number> {
  const root = projectRoot(machine.cwd);
  const stopFile = wish["stop-file"] ? resolve(machine.cwd, wish["stop-file"]) : join(root, PROJECT_FOLDER, "stop");
  if (existsSync(stopFile)) throw new UserError(`The stop file ${stopFile} is there. Remove it to start.`);
  if (wish.execute && !tryGit(root, "rev-parse", "HEAD"))
    throw new UserError("--execute needs a git repository with a commit, to make worktrees from.");
  const question = wish.execute && databaseQuestion(root, machine);
  if (question) throw new UserError(`${question} ${HOW_TO_ANSWER}`);
  const finish = new AbortController();
  const abort = new AbortController();
  const [, host, repository] = /^(?:([^/]+)\/)?([^/]+\/[^/]+)$/.exec(wish.repo ?? "") ?? [];
  const remote = remoteOf(root);
  // gh takes the repository from the remote, but not its host. A name with no dot is an alias in the ssh config.
  const known = remote?.forge === "github" ? new URL(remote.origin).host : undefined;
  const GH_HOST =
    host ?? machine.env.GH_HOST ?? (known?.includes(".") && !known.startsWith("github.com") ? known : undefined);
  const github = new GitHub({ ...machine, env: { ...machine.env, GH_HOST } }, repository ?? "{owner}/{repo}", {
    signal: finish.signal,
    tell: (seconds) => listener.warn(`GitHub's rate limit: waiting ${seconds} s.`),
  });
  const crew = chooseCrew(machine, wish.crew);
  const ready: Ready | undefined = wish.execute ? await prepareRun(machine, crew, wish.target) : undefined;
  if (
    ready?.place.scope === "project" &&
    tryGit(root, "cat-file", "-e", `HEAD:${PROJECT_FOLDER}/manifest.json`) === undefined
  )
    throw new UserError("The project install is not committed, so a worktree would have no crew. Commit it first.");
  const ledger = new Ledger(machine, wish.repo ?? tryGit(root, "ls-remote", "--get-url")?.trim() ?? root);
  const settings = {
    model: wish.model,
    seconds: wish.seconds,
    signal: abort.signal,
    cap: undefined,
    patches: wish.patches && resolve(machine.cwd, wish.patches),
  };
  const round: Omit<Round, "retries"> = {
    desk: { github, ledger },
    crew,
    catalog: projectCatalog(root),
    only: wish.issue,
    maxRuns: wish["max-runs"] ?? DEFAULTS.maxRuns,
    execution: ready && { ready, settings, concurrency: wish.concurrency ?? DEFAULTS.concurrency },
    tell: listener.result,
  };
  const release = catchSignals(() => {
    if (!finish.signal.aborted) listener.warn("Stopping after this round. A second signal ends its runs now.");
    (finish.signal.aborted ? abort : finish).abort();
  });
  const isOver = (): boolean => finish.signal.aborted || existsSync(stopFile);

  async function rounds(): Promise<number> {
    for (let isFirst = true; ; isFirst = false) {
      const results = await runRound({ ...round, retries: wish.retry && isFirst }).catch((error) => {
        // An outage is no reason to give up a watch that has worked.
        if (isFirst || !(error instanceof UserError) || !error.message.startsWith("GitHub")) throw error;
        listener.warn(error.message);
      });
      if (results) listener.round(results);
      if (wish.once || wish.issue) return results?.some(({ action }) => action === "failed") ? 1 : 0;
      const next = Date.now() + (wish.interval ?? DEFAULTS.interval) * 60_000;
      while (!isOver() && Date.now() < next) await sleep(Math.min(250, next - Date.now()));
      if (isOver()) return 0;
    }
  }
  return (wish.execute ? withLock(join(ledger.folder, "lock"), rounds, 0) : rounds()).finally(release);
}
