import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { projectCatalog } from "../catalog/load";
import { UsageError, UserError } from "../core/errors";
import { tryGit } from "../core/git";
import { withLock } from "../core/lock";
import { PROJECT_FOLDER } from "../core/machine";
import { catchSignals } from "../core/process";
import { findRepository, projectRoot, readText } from "../core/read";
import { repository as ownRepository } from "../core/release";
import { clip, printable } from "../core/values";
import { backUp } from "../core/write";
import { ALL_HOSTS, HOSTS } from "../hosts";
import { chooseCrew, prepareRun, type Ready } from "../run/prepare";
import { requireInside, writeInside } from "../team/files";
import { GitHub } from "../triage/github";
import { Ledger } from "../triage/ledger";
import { type Result, type Round, runRound } from "../triage/round";
import { WORKFLOW_FILE, workflowFor } from "../triage/workflow";
import { shortName } from "./bills";
import { command, type Invocation } from "./command";
import { DEFAULT_SECONDS, RUN_FLAGS } from "./run";
import { print, warn, wrapped } from "./terminal";

const DEFAULTS = { interval: 10, concurrency: 2, maxRuns: 10 };

const FLAGS = {
  repo: { type: "string", hint: "OWNER/NAME", description: "The GitHub repository (default: this one's remote)" },
  execute: { type: "boolean", description: "Run the crew and post its reports" },
  once: { type: "boolean", description: "One round, then stop" },
  interval: { type: "number", hint: "MINUTES", description: `Between rounds (default ${DEFAULTS.interval})` },
  issue: { type: "number", hint: "NUMBER", description: "Only this issue" },
  concurrency: { type: "number", hint: "COUNT", description: `Runs at a time (default ${DEFAULTS.concurrency})` },
  "max-runs": { type: "number", hint: "COUNT", description: `Runs in a round (default ${DEFAULTS.maxRuns})` },
  retry: { type: "boolean", description: "In the first round, repeat runs that failed or were cut off" },
  "stop-file": { type: "string", hint: "FILE", description: `Stop once it exists (default ${PROJECT_FOLDER}/stop)` },
  ...RUN_FLAGS,
  init: { type: "boolean", description: "Write a GitHub Actions workflow that does this" },
  force: { type: "boolean", description: "With --init: replace that file, after a backup" },
  json: { type: "boolean", description: "Print one JSON object for each issue" },
} as const;

type Given = Invocation<typeof FLAGS>;

function init({ flags, machine }: Given): void {
  const root = findRepository(machine.cwd);
  if (!root) throw new UserError("Run this in a git repository.");
  const host = (flags.target && HOSTS[flags.target]) || ALL_HOSTS.find(({ headless }) => headless.unattended);
  if (!host) throw new UsageError("--target is missing.");
  const [file, text] = [
    requireInside(root, join(root, WORKFLOW_FILE)),
    workflowFor(host, chooseCrew(machine, flags.crew)),
  ];
  const old = readText(file)?.replaceAll("\r\n", "\n");
  if (old === text) return print(`${WORKFLOW_FILE} is up to date.`);
  if (old !== undefined && !flags.force)
    throw new UserError(`${WORKFLOW_FILE} is there already. --force replaces it, after a backup.`);
  if (old !== undefined) print(`Backed up as ${backUp(file)}`);
  writeInside(root, file, text);
  const variable = ownRepository ? "" : ", and the variable AWAY_TEAM_FROM with the address of a release";
  print(
    wrapped(
      `Wrote ${WORKFLOW_FILE}. Commit it, and give the repository the secret ${host.headless.unattended?.secret}${variable}.`,
    ),
  );
}

function showResult({ issue, title, action, agents, why }: Result): void {
  if (action === "done" || action === "waiting") return;
  const name = clip(printable(title), 40);
  print(
    wrapped(
      `#${issue} ${name}: ${action.replace("-", " ")}${why ? `, ${why}` : agents.length > 0 ? ` (${agents.map(shortName).join(", ")})` : " (Copilot)"}`,
    ),
  );
}

function summaryOf(results: Result[], executes: boolean): string {
  const counts = [...Map.groupBy(results, ({ action }) => action)].map(
    ([action, own]) => `${own.length} ${action.replace("-", " ")}`,
  );
  return results.length === 0
    ? "No open issue is labelled away-team."
    : `${counts.join(", ")}.${executes ? "" : " Nothing was done; --execute does it."}`;
}

async function poll({ flags, machine }: Given): Promise<number> {
  const root = projectRoot(machine.cwd);
  const stopFile = flags["stop-file"] ? resolve(machine.cwd, flags["stop-file"]) : join(root, PROJECT_FOLDER, "stop");
  if (existsSync(stopFile)) throw new UserError(`The stop file ${stopFile} is there. Remove it to start.`);
  if (flags.execute && !tryGit(root, "rev-parse", "HEAD"))
    throw new UserError("--execute needs a git repository with a commit, to make worktrees from.");
  const [finish, abort] = [new AbortController(), new AbortController()];
  const github = new GitHub(machine, flags.repo ?? "{owner}/{repo}", {
    signal: finish.signal,
    tell: (seconds) => warn(`GitHub's rate limit: waiting ${seconds} s.`),
  });
  const crew = chooseCrew(machine, flags.crew);
  const ready: Ready | undefined = flags.execute ? await prepareRun(machine, crew, flags.target) : undefined;
  if (
    ready?.place.scope === "project" &&
    tryGit(root, "cat-file", "-e", `HEAD:${PROJECT_FOLDER}/manifest.json`) === undefined
  )
    throw new UserError("The project install is not committed, so a worktree would have no crew. Commit it first.");
  const ledger = new Ledger(machine, flags.repo ?? tryGit(root, "ls-remote", "--get-url")?.trim() ?? root);
  const settings = { model: flags.model, seconds: flags.timeout ?? DEFAULT_SECONDS, signal: abort.signal };
  const round: Omit<Round, "retries"> = {
    desk: { github, ledger },
    crew,
    catalog: projectCatalog(root),
    only: flags.issue,
    maxRuns: flags["max-runs"] ?? DEFAULTS.maxRuns,
    execution: ready && { ready, settings, concurrency: flags.concurrency ?? DEFAULTS.concurrency },
    tell: flags.json ? (result) => print(JSON.stringify(result)) : showResult,
  };
  const release = catchSignals(() => {
    if (!finish.signal.aborted) warn("Stopping after this round. A second signal ends its runs now.");
    (finish.signal.aborted ? abort : finish).abort();
  });
  const isOver = (): boolean => finish.signal.aborted || existsSync(stopFile);

  async function rounds(): Promise<number> {
    for (let isFirst = true; ; isFirst = false) {
      const results = await runRound({ ...round, retries: flags.retry && isFirst }).catch((error) => {
        // An outage is no reason to give up a watch that has worked.
        if (isFirst || !(error instanceof UserError) || !error.message.startsWith("GitHub")) throw error;
        warn(error.message);
      });
      if (results && !flags.json) print(summaryOf(results, flags.execute));
      if (flags.once || flags.issue) return results?.some(({ action }) => action === "failed") ? 1 : 0;
      const next = Date.now() + (flags.interval ?? DEFAULTS.interval) * 60_000;
      while (!isOver() && Date.now() < next) await sleep(Math.min(250, next - Date.now()));
      if (isOver()) return 0;
    }
  }
  return (flags.execute ? withLock(join(ledger.folder, "lock"), rounds, 0) : rounds()).finally(release);
}

export const triage = command({
  summary: "Route a GitHub repository's labelled issues to a crew",
  flags: FLAGS,
  examples: [
    "away-team triage --once",
    "away-team triage --execute --interval 5",
    "away-team triage --init --target claude",
  ],
  run(given) {
    const { flags } = given;
    if (flags.once && flags.interval) throw new UsageError("--once and --interval cannot go together.");
    const [extra] =
      Object.entries(flags).find(([name, value]) => value && !["init", "force", "target", "crew"].includes(name)) ?? [];
    if (flags.init && extra)
      throw new UsageError(`--init cannot go with --${extra}. Edit the workflow that it writes.`);
    if (flags.repo && !/^\w[\w.-]*\/(?!\.+$)[\w.-]+$/.test(flags.repo))
      throw new UsageError(`--repo must be OWNER/NAME, not ${flags.repo}.`);
    const fraction = (["issue", "concurrency", "max-runs"] as const).find(
      (name) => !Number.isInteger(flags[name] ?? 0),
    );
    if (fraction) throw new UsageError(`--${fraction} needs a whole number.`);
    return flags.init ? init(given) : poll(given);
  },
});
