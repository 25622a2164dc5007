import { type Fields, fieldsOf, textOrEmpty as text, textOf } from "../core/values";
import type { ForgeClient } from "./client";
import type { Checks, CiCheck } from "./forge";
import { unlessRefused } from "./reply";

// On GitLab a commit's checks are one pipeline, which also holds the statuses of other services.

/** GitLab itself nests pipelines no deeper. */
const MAX_PIPELINE_DEPTH = 3;

export const projectAt = (path: unknown): string => `projects/${encodeURIComponent(String(path))}`;

const hasFailed = ({ status, allow_failure: isTolerated }: Fields): boolean => status === "failed" && !isTolerated;

const scriptIn = (trace: string): string =>
  (/section_start:\d+:step_script(.*?)section_end:\d+:step_script/s.exec(trace)?.[1] ?? trace).trimStart();

export function failedCheckOf(client: ForgeClient, project: string, job: Fields): CiCheck {
  const path = `${project}/jobs/${Number(job.id)}`;
  async function hasRunBefore(): Promise<boolean> {
    const tries = await client.list(
      `${project}/pipelines/${Number(fieldsOf(job.pipeline).id)}/jobs?include_retried=true`,
    );
    return tries.some(({ id, name }) => name === job.name && id !== job.id);
  }
  return {
    name: text(job.name),
    state: "failed",
    commit: textOf(fieldsOf(job.commit).id),
    branch: textOf(job.ref),
    wasCutShort: /runner|timeout|api_failure|scheduler/.test(text(job.failure_reason)),
    log: async () => scriptIn(await client.log(`${path}/trace`)),
    rerun: { hasRunBefore, start: () => client.send("POST", `${path}/retry`, {}) },
  };
}

/** A child pipeline's jobs are not in its parent's list, but behind a bridge. */
export async function failedIn(client: ForgeClient, project: string, pipeline: unknown, depth = 0): Promise<CiCheck[]> {
  const path = `${project}/pipelines/${Number(pipeline)}`;
  const jobs = (await client.list(`${path}/jobs`)).filter(hasFailed).map((job) => failedCheckOf(client, project, job));
  if (jobs.length > 0 || depth >= MAX_PIPELINE_DEPTH) return jobs;
  for (const bridge of (await client.list(`${path}/bridges`)).filter(hasFailed)) {
    const { id, project_id: owner } = fieldsOf(bridge.downstream_pipeline);
    if (id) jobs.push(...(await failedIn(client, projectAt(owner), id, depth + 1)));
  }
  return jobs;
}

async function failuresOf(client: ForgeClient, { id, project_id: owner, sha }: Fields): Promise<CiCheck[]> {
  const jobs = await failedIn(client, projectAt(owner), id);
  if (jobs.length > 0) return jobs;
  const statuses = await client.list(`${projectAt(owner)}/repository/commits/${text(sha)}/statuses`);
  return statuses.filter(hasFailed).map(({ name, description, target_url: url }) => ({
    name: text(name),
    state: "failed",
    log: async () => `${text(description)}\nIts log is on another service: ${text(url)}`,
  }));
}

const STATES: Record<string, CiCheck["state"]> = {
  success: "passed",
  failed: "failed",
  canceled: "held",
  manual: "held",
};

export async function checksOfPipeline(client: ForgeClient, pipeline: Fields): Promise<Checks> {
  if (!pipeline.id || pipeline.status === "skipped") return { checks: [], unread: [] };
  const state = STATES[text(pipeline.status)] ?? "pending";
  const whole = { name: "pipeline", state, log: async (): Promise<string> => text(pipeline.yaml_errors) };
  const failures = state === "failed" ? await failuresOf(client, pipeline).catch(unlessRefused) : [];
  if (!failures) return { checks: [], unread: ["the jobs of its failed pipeline"] };
  return { checks: failures.length > 0 ? failures : [whole], unread: [] };
}
