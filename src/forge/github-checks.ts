import { type Fields, fieldsOf, numberOf, textOrEmpty as text, textOf } from "../core/values";
import type { ForgeClient } from "./client";
import type { Checks, CiCheck, CiJob } from "./forge";
import type { Link } from "./links";
import { unlessRefused } from "./reply";

// GitHub has two kinds of check: check runs, which Actions and apps make, and the statuses of Jenkins and its kin.

/** The last step that failed, from its start to its end. An earlier one was tolerated, and what follows is clean-up. */
export function failedStep(log: string): string {
  const exit = log.lastIndexOf("##[error]Process completed with exit code");
  const last = exit < 0 ? log.lastIndexOf("##[error]") : exit;
  if (last < 0) return log;
  const start = log.lastIndexOf("\n", log.lastIndexOf("##[group]Run ", last)) + 1;
  return log.slice(start, `${log}\n`.indexOf("\n", last));
}

const PASSING = ["success", "neutral", "skipped"];
const CUT_SHORT = ["cancelled", "timed_out", "stale", "startup_failure"];

const isCancelled = ({ conclusion }: Fields): boolean => conclusion === "cancelled";

function stateOf({ status, conclusion }: Fields): CiCheck["state"] {
  if (!conclusion) return status === "waiting" ? "held" : "pending";
  return PASSING.includes(text(conclusion)) ? "passed" : "failed";
}

/** A cancelled job has often hung. But one failure cancels the others, and so does a newer run of the same. */
function withoutBystanders(runs: Fields[]): Fields[] {
  const others = runs.filter((run) => !isCancelled(run));
  if (others.some((run) => stateOf(run) === "failed")) return others;
  const isReplaced = (run: Fields): boolean =>
    others.some(
      ({ name, id, conclusion }) => name === run.name && conclusion !== "skipped" && numberOf(id) > numberOf(run.id),
    );
  return runs.filter((run) => !isCancelled(run) || !isReplaced(run));
}

const jobPath = ({ project }: ForgeClient, id: unknown): string => `repos/${project.path}/actions/jobs/${Number(id)}`;

function jobOf(client: ForgeClient, { id, name, head_sha: commit, head_branch: branch }: Fields): CiJob {
  const log = async (): Promise<string> => failedStep(await client.log(`${jobPath(client, id)}/logs`));
  return { name: text(name), commit: textOf(commit), branch: textOf(branch), log };
}

export async function failedJobsAt(client: ForgeClient, { kind, number, attempt }: Link): Promise<CiJob[]> {
  const run = `repos/${client.project.path}/actions/runs/${number}${attempt ? `/attempts/${attempt}` : ""}`;
  const jobs = kind === "job" ? [await client.get(jobPath(client, number))] : await client.list(`${run}/jobs`, "jobs");
  return withoutBystanders(jobs)
    .filter((job) => stateOf(job) === "failed")
    .map((job) => jobOf(client, job));
}

function checkOfRun(client: ForgeClient, run: Fields): CiCheck {
  const outcome = { state: stateOf(run), wasCutShort: CUT_SHORT.includes(text(run.conclusion)) };
  if (fieldsOf(run.app).slug !== "github-actions") {
    const { title, summary, text: details } = fieldsOf(run.output);
    return { ...outcome, name: text(run.name), log: async () => [title, summary, details].map(text).join("\n") };
  }
  const job = jobPath(client, run.id);
  const rerun = {
    hasRunBefore: async (): Promise<boolean> => numberOf((await client.get(job)).run_attempt) > 1,
    start: (): Promise<unknown> => client.send("POST", `${job}/rerun`, {}),
  };
  return { ...outcome, ...jobOf(client, run), rerun };
}

const STATUS_STATES: Record<string, CiCheck["state"]> = { success: "passed", pending: "pending" };

const checkOfStatus = ({ state, context, description, target_url: url }: Fields): CiCheck => ({
  name: text(context),
  state: STATUS_STATES[text(state)] ?? "failed",
  log: async () => `${text(description)}\nIts log is on another service: ${text(url)}`,
});

export async function checksAt(client: ForgeClient, commit: string): Promise<Checks> {
  const path = `repos/${client.project.path}/commits/${commit}`;
  const runs = await client.list(`${path}/check-runs`, "check_runs").catch(unlessRefused);
  const statuses = await client.list(`${path}/status`, "statuses").catch(unlessRefused);
  return {
    checks: [
      ...withoutBystanders(runs ?? []).map((run) => checkOfRun(client, run)),
      ...(statuses ?? []).map(checkOfStatus),
    ],
    unread: [...(runs ? [] : ["its check runs"]), ...(statuses ? [] : ["its commit statuses"])],
  };
}
