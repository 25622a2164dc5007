import type { Catalog } from "../catalog/load";
import type { Crew } from "../catalog/schema";
import { asUserError, messageOf, UserError } from "../core/errors";
import { uniqueBy } from "../core/values";
import { asEvidence } from "../forge";
import type { PullRequest } from "../forge/forge";
import { issuesClosedBy } from "../forge/public-text";
import type { Cause } from "../run/failure";
import type { Ready } from "../run/prepare";
import { savePatchFile } from "../store/patch-file";
import type { WaitingPatch } from "../store/stories";
import { type Finding, findingOn, findingsIn, patchFileOf, saveFinding } from "./finding";
import { type Job, keyOf, peoplesComments, reportsIn, standingOf } from "./job";
import { type Desk, type Outcome, postFinding } from "./post";
import { isLabelled, issueOf, type Routing, routeIssue } from "./route";
import { NoAnswer, type RunSettings, work } from "./work";

const COPILOT_LOGIN = "copilot-swe-agent[bot]";

export interface Result {
  issue: number;
  title: string;
  action: "would-run" | "would-assign" | "posted" | "written" | "assigned" | "done" | "waiting" | "skipped" | "failed";
  agents: string[];
  why: string | null;
  /** What a run ended in. */
  outcome: Outcome | null;
  link: string | null;
  /** Dollars. */
  cost: number | null;
}

interface Execution {
  ready: Ready;
  settings: RunSettings;
  concurrency: number;
  posts: boolean;
}

export interface Round {
  desk: Desk;
  crew: Crew;
  catalog: Catalog;
  /** Only this issue. */
  only: number | undefined;
  retries: boolean;
  /** Undefined to show what would be done, and do none of it. */
  execution: Execution | undefined;
  maxRuns: number;
  tell(result: Result): void;
}

/** What the jobs of one round share. */
interface Shared {
  runsLeft: number;
  openPullRequests(): Promise<PullRequest[]>;
  /** Findings are posted one at a time, so that two with one patch see each other. */
  posting: Promise<unknown>;
}

type Step = Pick<Result, "action"> & Partial<Result>;

const NOTHING = { agents: [], why: null, outcome: null, link: null, cost: null };

function capReached({ execution }: Round, { runsLeft }: Shared): Step | undefined {
  if ((execution?.settings.cap?.left ?? 1) <= 0) return { action: "waiting", why: "the cap on cost is reached" };
  return runsLeft <= 0 ? { action: "waiting", why: "the cap on runs is reached" } : undefined;
}

async function handToCopilot(job: Job, { github, ledger }: Desk): Promise<Step> {
  const reply = await github.assign(job.issue.number, COPILOT_LOGIN);
  // GitHub drops an assignee that it cannot assign, and still answers 201.
  const isAssigned = /copilot/i.test(JSON.stringify(reply.assignees ?? ""));
  const why =
    "GitHub did not assign Copilot. That takes a user's token, and the cloud agent enabled in this repository.";
  ledger.write(keyOf(job), isAssigned ? { state: "done" } : { state: "failed", why });
  return isAssigned ? { action: "assigned" } : { action: "failed", why };
}

async function post(finding: Finding, desk: Desk, fresh?: WaitingPatch): Promise<Step> {
  const posted = await postFinding(finding, desk, fresh);
  desk.ledger.write(finding.key, { state: finding.isBlocked ? "asked" : "done" });
  return posted ? { action: "posted", ...posted, cost: finding.cost } : { action: "done" };
}

function postInTurn(finding: Finding, desk: Desk, shared: Shared, fresh?: WaitingPatch): Promise<Step> {
  const step = shared.posting.then(() => post(finding, desk, fresh));
  shared.posting = step.catch(() => {});
  return step;
}

const causeIn = (error: unknown): Cause | undefined => (error instanceof NoAnswer ? error.kind : undefined);

async function runCrewOn(
  job: Job & { routing: Routing & { kind: "run" } },
  comments: Parameters<typeof standingOf>[0],
  { ready, settings }: Execution,
  { ledger, folder }: Desk,
): Promise<{ finding: Finding; patch: WaitingPatch | undefined }> {
  const { number, title, body } = job.issue;
  const key = keyOf(job);
  const evidence = asEvidence(`issue ${number}`, { title, body, comments: peoplesComments(comments) });
  const issue = { ...evidence, origin: { source: `issue ${number}`, issue: `#${number}` } };
  const { cap } = settings;
  const hadWholeCap = cap?.left === cap?.dollars;
  ledger.write(key, { state: "started" });
  const worked = await work(number, issue, job.routing, ready, settings).catch((error) => {
    // Neither an account's limit nor what other issues have spent is this issue's fault.
    const isBlameless = causeIn(error) === "account" || (causeIn(error) === "cost" && !hadWholeCap);
    ledger.write(key, isBlameless ? { state: "new" } : { state: "failed", why: messageOf(error) });
    throw error;
  });
  const { report, notes, isBlocked, patch, cost } = worked;
  if (patch) savePatchFile(patchFileOf(folder, number), patch);
  const facts = { issue: number, title, key, earlierReports: reportsIn(comments, key), cost };
  const finding = { version: 1, ...facts, report, notes, isBlocked, hasPatch: patch !== undefined } as const;
  saveFinding(folder, finding);
  ledger.write(key, { state: "found", folder });
  return { finding, patch };
}

async function handle(job: Job, round: Round, shared: Shared): Promise<Step> {
  const { desk, execution } = round;
  const { issue, routing } = job;
  if (routing.kind === "skip") return { action: "skipped", why: routing.why };
  const key = keyOf(job);
  const entry = desk.ledger.read(key);
  const isCopilots = routing.kind === "copilot" && issue.assignees.some((login) => /^copilot/i.test(login));
  if (entry.state === "done" || isCopilots) return { action: "done" };
  if ((entry.state === "started" || entry.state === "failed") && !round.retries) {
    const ending = entry.state === "failed" ? `failed (${entry.why})` : "was cut off";
    return { action: "skipped", why: `its run ${ending}; --retry runs it again` };
  }
  const kept = entry.state === "found" ? findingOn(entry.folder, issue.number) : undefined;
  if (entry.state === "found" && kept && execution?.posts)
    return postInTurn(kept, { ...desk, folder: entry.folder }, shared);

  const waiting = capReached(round, shared);
  if (waiting && entry.state !== "asked") return waiting;
  const comments = routing.kind === "run" ? await desk.github.comments(issue.number) : [];
  const standing = standingOf(comments, key);
  if (standing !== "due") {
    if (execution) desk.ledger.write(key, { state: standing });
    return { action: "done" };
  }
  const closes = ({ title, body }: PullRequest): boolean =>
    issuesClosedBy(`${title}\n${body}`, issue.repository).includes(issue.number);
  const closing = (await shared.openPullRequests()).find(closes);
  if (closing) return { action: "skipped", why: "an open pull request closes it", link: closing.url };
  // Others may have started while this waited for GitHub.
  const late = capReached(round, shared);
  if (late) return late;
  shared.runsLeft--;
  if (!execution) return { action: routing.kind === "run" ? "would-run" : "would-assign" };
  if (routing.kind === "copilot")
    return execution.posts ? handToCopilot(job, desk) : { action: "skipped", why: "--no-post assigns nothing" };
  const { finding, patch } = await runCrewOn({ issue, routing }, comments, execution, desk);
  if (execution.posts) return postInTurn(finding, desk, shared, patch);
  const withoutPatch = finding.isBlocked ? "blocked" : "report";
  return { action: "written", outcome: finding.hasPatch ? "patch" : withoutPatch, cost: finding.cost };
}

/** Looks at every labelled issue once. */
export async function runRound(round: Round): Promise<Result[]> {
  const { desk, crew, catalog, execution } = round;
  // GitHub's label filter means "all of these", so it cannot ask for any one of ours.
  const labelled = (await desk.github.issues(round.only)).map(issueOf).filter(isLabelled);
  const issues = uniqueBy(labelled, ({ number }) => number);
  const queue = issues.map((issue) => ({ issue, routing: routeIssue(issue, crew, catalog) })).values();
  let pulls: Promise<PullRequest[]> | undefined;
  const shared: Shared = {
    runsLeft: round.maxRuns,
    posting: Promise.resolve(),
    openPullRequests() {
      pulls ??= desk.github.openPullRequests();
      return pulls;
    },
  };
  const results: Result[] = [];
  let fatal: unknown;
  async function worker(): Promise<void> {
    for (const job of queue) {
      if (fatal || execution?.settings.signal.aborted) return;
      const step = await handle(job, round, shared).catch((error): Step => {
        if (!(error instanceof UserError) || causeIn(error) === "account") fatal = error;
        return { action: "failed", why: messageOf(error) };
      });
      const agents = job.routing.kind === "run" ? job.routing.agents : [];
      const result = { issue: job.issue.number, title: job.issue.title, ...NOTHING, agents, ...step };
      results.push(result);
      round.tell(result);
    }
  }
  await Promise.all(issues.slice(0, execution?.concurrency ?? 1).map(worker));
  if (fatal) throw fatal;
  return results;
}

/** Posts what `--no-post` has written. */
export async function publishFindings({ desk, only, tell }: Pick<Round, "desk" | "only" | "tell">): Promise<Result[]> {
  const results: Result[] = [];
  for (const finding of findingsIn(desk.folder).filter(({ issue }) => !only || issue === only)) {
    const step = await post(finding, desk).catch(
      (error): Step => ({ action: "failed", why: asUserError(error).message }),
    );
    const result = { issue: finding.issue, title: finding.title, ...NOTHING, ...step };
    results.push(result);
    tell(result);
  }
  return results;
}
