import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { projectCatalog } from "../catalog/load";
import { UserError } from "../core/errors";
import { isCommitted, tryGit } from "../core/git";
import type { HostId } from "../core/host-ids";
import { withLock } from "../core/lock";
import { type Machine, PROJECT_FOLDER } from "../core/machine";
import { catchSignals } from "../core/process";
import { projectRoot } from "../core/read";
import { ForgeClient, type Patience } from "../forge/client";
import { GitHub } from "../forge/github";
import type { ForgeProject } from "../forge/links";
import { remoteOf } from "../forge/remote";
import { ForgeError } from "../forge/reply";
import { requireBranchName } from "../land/target";
import { publishOptions, standingOf } from "../pipeline/publish";
import { beforeAnyModel, settle } from "../pipeline/settle";
import type { Wanted } from "../publish/base";
import { requireRightToPush, settleDestination } from "../publish/destination";
import { capOf } from "../run/cost-cap";
import { chooseCrew, type Ready } from "../run/prepare";
import { Ledger } from "./ledger";
import type { Desk } from "./post";
import { pipelineAt } from "./post";
import type { TriageRound } from "./round";
import { publishFindings, type Result, runRound } from "./round";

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
  pr: boolean;
  "no-post": boolean;
  publish: string | undefined;
  "max-cost": number | undefined;
  crew: string | undefined;
  target: HostId | undefined;
  model: string | undefined;
  seconds: number;
  wanted: Wanted;
}

export interface Listener {
  warn(message: string): void;
  /** Told when a model starts on an issue, which may take long. */
  begun?: TriageRound["onBegun"];
  result(result: Result): void;
  round(results: Result[]): void;
}

function projectOf({ repo }: Polling, root: string, { env }: Machine): ForgeProject {
  const remote = remoteOf(root);
  const own = remote?.forge === "github" ? remote : undefined;
  const [, host = env.GH_HOST, path = own?.path] = /^(?:([^/]+)\/)?([^/]+\/[^/]+)$/.exec(repo ?? "") ?? [];
  if (!path) throw new UserError("This repository has no remote on GitHub. Name one with --repo OWNER/NAME.");
  return { forge: "github", origin: host ? `https://${host}` : (own?.origin ?? "https://github.com"), path };
}

function deskOf(machine: Machine, wish: Polling, patience: Patience): Desk {
  const root = projectRoot(machine.cwd);
  const project = projectOf(wish, root, machine);
  const ledger = new Ledger(machine, project.path);
  const named = wish.publish ?? wish.patches;
  return {
    github: new GitHub(new ForgeClient(project, machine, patience)),
    ledger,
    machine,
    root,
    patience,
    folder: named ? resolve(machine.cwd, named) : ledger.folder,
    isFolderNamed: named !== undefined,
    opensPullRequests: wish.pr,
    runsCode: wish.publish === undefined,
    tends: wish.pr || wish["no-post"],
    wanted: wish.wanted,
  };
}

async function settleTriage(wish: Polling, desk: Desk): Promise<Ready> {
  const posting = wish.pr ? "publish" : "land";
  const pipeline = pipelineAt(desk, "", wish["no-post"] ? "wait" : posting);
  if (wish.wanted.branch) requireBranchName(desk.root, wish.wanted.branch);
  if (wish.pr)
    await beforeAnyModel(async () => {
      const standing = { ...standingOf(desk.root), branch: undefined };
      await requireRightToPush(await settleDestination(standing, wish.wanted, publishOptions(pipeline)));
    });
  const capped = wish["max-cost"] === undefined ? undefined : { model: wish.model };
  return settle(pipeline, { crew: wish.crew, target: wish.target, capped, expectsPatch: true });
}

const exitCodeOf = (results: Result[]): number => (results.some(({ action }) => action === "failed") ? 1 : 0);

/** `--publish`. Returns the exit code. */
export async function publish(machine: Machine, wish: Polling, listener: Listener): Promise<number> {
  const desk = deskOf(machine, wish, { tell: listener.warn });
  if (!existsSync(desk.folder)) throw new UserError(`There is no folder ${desk.folder}.`);
  const results = await publishFindings({ desk, only: wish.issue, tell: listener.result });
  listener.round(results);
  return exitCodeOf(results);
}

/** Runs rounds until it is told to stop, and returns the exit code. */
export async function poll(machine: Machine, wish: Polling, listener: Listener): Promise<number> {
  const root = projectRoot(machine.cwd);
  const stopFile = wish["stop-file"] ? resolve(machine.cwd, wish["stop-file"]) : join(root, PROJECT_FOLDER, "stop");
  if (existsSync(stopFile)) throw new UserError(`The stop file ${stopFile} is there. Remove it to start.`);
  if (wish.execute && !tryGit(root, "rev-parse", "HEAD"))
    throw new UserError("--execute needs a git repository with a commit, to make worktrees from.");
  const finish = new AbortController();
  const abort = new AbortController();
  const desk = deskOf(machine, wish, { signal: finish.signal, tell: listener.warn });
  const crew = chooseCrew(machine, wish.crew);
  const ready = wish.execute ? await settleTriage(wish, desk) : undefined;
  if (ready?.place.scope === "project" && !isCommitted(join(root, PROJECT_FOLDER, "manifest.json")))
    throw new UserError("The project install is not committed, so a worktree would have no crew. Commit it first.");
  const round = (isFirst: boolean): Promise<Result[]> => {
    const settings = { model: wish.model, seconds: wish.seconds, signal: abort.signal, cap: capOf(wish["max-cost"]) };
    const concurrency = wish.concurrency ?? DEFAULTS.concurrency;
    return runRound({
      desk,
      crew,
      catalog: projectCatalog(root),
      only: wish.issue,
      retries: wish.retry && isFirst,
      maxRuns: wish["max-runs"] ?? DEFAULTS.maxRuns,
      execution: ready && { ready, settings, concurrency, posts: !wish["no-post"] },
      tell: listener.result,
      onBegun: listener.begun,
    });
  };
  const release = catchSignals(() => {
    if (!finish.signal.aborted) listener.warn("Stopping after this round. A second signal ends its runs now.");
    (finish.signal.aborted ? abort : finish).abort();
  });
  const isOver = (): boolean => finish.signal.aborted || existsSync(stopFile);

  async function rounds(): Promise<number> {
    for (let isFirst = true; ; isFirst = false) {
      const results = await round(isFirst).catch((error) => {
        // An outage is no reason to give up a watch that has worked.
        if (isFirst || !(error instanceof ForgeError)) throw error;
        listener.warn(error.message);
      });
      if (results) listener.round(results);
      if (wish.once || wish.issue || wish["no-post"]) return exitCodeOf(results || []);
      const next = Date.now() + (wish.interval ?? DEFAULTS.interval) * 60_000;
      while (!isOver() && Date.now() < next) await sleep(Math.min(250, next - Date.now()));
      if (isOver()) return 0;
    }
  }
  return (wish.execute ? withLock(join(desk.ledger.folder, "lock"), rounds, 0) : rounds()).finally(release);
}
