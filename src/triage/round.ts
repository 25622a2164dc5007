import type { Catalog } from "../catalog/load";
import type { Crew } from "../catalog/schema";
import { messageOf, UserError } from "../core/errors";
import { isAccountError } from "../run/failure";
import type { Ready } from "../run/prepare";
import { type Desk, handToCopilot, isPosted, type Job, keyOf, post, type RunSettings, work } from "./job";
import { isLabelled, issueOf, routeIssue } from "./route";

export interface Result {
  issue: number;
  title: string;
  action: "would-run" | "would-assign" | "posted" | "assigned" | "done" | "waiting" | "skipped" | "failed";
  agents: string[];
  why: string | null;
}

export interface Round {
  desk: Desk;
  crew: Crew;
  catalog: Catalog;
  /** Only this issue. */
  only: number | undefined;
  retries: boolean;
  /** Undefined to show what would be done, and do none of it. */
  execution: { ready: Ready; settings: RunSettings; concurrency: number } | undefined;
  maxRuns: number;
  tell(result: Result): void;
}

async function jobsOf({ desk: { github }, crew, catalog, only }: Round): Promise<Job[]> {
  // GitHub's label filter means "all of these", so it cannot ask for any one of ours.
  const listed = only
    ? [await github.get(`issues/${only}`)]
    : await github.list("issues", "state=open&sort=created&direction=asc&");
  const issues = listed
    .filter((each) => !each.pull_request && each.state !== "closed")
    .map(issueOf)
    .filter(isLabelled);
  return [...new Map(issues.map((issue) => [issue.number, issue])).values()].map((issue) => ({
    issue,
    routing: routeIssue(issue, crew, catalog),
  }));
}

type Step = [Result["action"], string?];

/** `seat` takes one of the round's runs, if any is left. */
async function handle(job: Job, round: Round, seat: { isFree(): boolean; take(): boolean }): Promise<Step> {
  const { desk, execution } = round;
  const { issue, routing } = job;
  if (routing.kind === "skip") return ["skipped", routing.why];
  const entry = desk.ledger.read(keyOf(job));
  if (
    entry.state === "done" ||
    (routing.kind === "copilot" && issue.assignees.some((login) => /^copilot/i.test(login)))
  )
    return ["done"];
  if ((entry.state === "started" || entry.state === "failed") && !round.retries)
    return [
      "skipped",
      `its run ${entry.state === "failed" ? `failed (${entry.why})` : "was cut off"}; --retry runs it again`,
    ];
  const waiting: Step = ["waiting", "the cap on runs is reached"];
  if (!execution) return seat.take() ? [routing.kind === "run" ? "would-run" : "would-assign"] : waiting;
  if (entry.state !== "answered" && !seat.isFree()) return waiting;
  if (routing.kind === "copilot") return seat.take() ? handToCopilot(job, desk).then(() => ["assigned"]) : waiting;
  if (await isPosted(job, desk)) {
    desk.ledger.write(keyOf(job), { state: "done" });
    return ["done"];
  }
  if (entry.state !== "answered" && !seat.take()) return waiting;
  const comment =
    entry.state === "answered"
      ? entry.comment
      : await work({ issue, routing }, execution.ready, execution.settings, desk);
  // Another machine may have finished first.
  if (entry.state !== "answered" && (await isPosted(job, desk))) return ["done"];
  await post(job, comment, desk);
  return ["posted"];
}

/** Looks at every labelled issue once. */
export async function runRound(round: Round): Promise<Result[]> {
  const jobs = await jobsOf(round);
  const queue = jobs.values();
  const results: Result[] = [];
  let left = round.maxRuns;
  let fatal: unknown;
  const seat = { isFree: () => left > 0, take: () => left-- > 0 };
  async function worker(): Promise<void> {
    for (const job of queue) {
      if (fatal || round.execution?.settings.signal.aborted) return;
      const [action, why = null] = await handle(job, round, seat).catch((error): Step => {
        if (!(error instanceof UserError) || isAccountError(error.message)) fatal = error;
        return ["failed", messageOf(error)];
      });
      const result = {
        issue: job.issue.number,
        title: job.issue.title,
        action,
        agents: job.routing.kind === "run" ? job.routing.agents : [],
        why,
      };
      results.push(result);
      round.tell(result);
    }
  }
  await Promise.all(jobs.slice(0, round.execution?.concurrency ?? 1).map(worker));
  if (fatal) throw fatal;
  return results;
}
