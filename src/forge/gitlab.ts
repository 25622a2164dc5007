import { type Fields, fieldsOf, numberOf, recordsIn, textOrEmpty as text, textOf } from "../core/values";
import type { ForgeClient } from "./client";
import type { FailedJob, Forge, Item, NewPullRequest, PullRequest, Thread } from "./forge";
import type { ForgeProject, Link } from "./links";

/** GitLab itself nests pipelines no deeper. */
const MAX_PIPELINE_DEPTH = 3;

const projectAt = (path: unknown): string => `projects/${encodeURIComponent(String(path))}`;
const hasFailed = ({ status, allow_failure: isTolerated }: Fields): boolean => status === "failed" && !isTolerated;

const scriptIn = (trace: string): string =>
  (/section_start:\d+:step_script(.*?)section_end:\d+:step_script/s.exec(trace)?.[1] ?? trace).trimStart();

const pullRequestOf = (request: Fields): PullRequest => ({
  number: numberOf(request.iid),
  url: text(request.web_url),
  title: text(request.title),
  body: text(request.description),
  isOpen: request.state === "opened",
  branch: text(request.source_branch),
  commit: text(request.sha),
  ref: `refs/merge-requests/${numberOf(request.iid)}/head`,
});

function threadOf({ id, notes: given, individual_note: isAlone }: Fields): Thread[] {
  const notes = recordsIn(given).filter(({ system }) => !system);
  const [first] = notes;
  if (!first || first.resolved) return [];
  const { new_path: path, new_line: line } = fieldsOf(first.position);
  const comments = notes.map((note) => ({ id: String(note.id), text: text(note.body) }));
  return [{ replyTo: isAlone ? undefined : String(id), place: path ? `${path}:${line ?? 1}` : undefined, comments }];
}

export class GitLab implements Forge {
  private readonly project: string;

  constructor(private readonly client: ForgeClient) {
    this.project = projectAt(client.project.path);
  }

  private requestAt(number: string | number): string {
    return `${this.project}/merge_requests/${number}`;
  }

  async issue(number: string): Promise<Item> {
    const { title, description } = await this.client.get(`${this.project}/issues/${number}`);
    const notes = await this.client.list(`${this.project}/issues/${number}/notes?sort=asc`);
    const comments = notes.filter(({ system }) => !system).map(({ body }) => text(body));
    return { title: text(title), body: text(description), comments };
  }

  private jobOf(project: string, { id, name, commit }: Fields): FailedJob {
    const log = async (): Promise<string> => scriptIn(await this.client.log(`${project}/jobs/${Number(id)}/trace`));
    return { name: text(name), commit: textOf(fieldsOf(commit).id), log };
  }

  /** A child pipeline's jobs are not in its parent's list, but behind a bridge. */
  private async failedIn(project: string, pipeline: unknown, depth = 0): Promise<FailedJob[]> {
    const path = `${project}/pipelines/${Number(pipeline)}`;
    const jobs = (await this.client.list(`${path}/jobs`)).filter(hasFailed).map((job) => this.jobOf(project, job));
    if (jobs.length > 0 || depth >= MAX_PIPELINE_DEPTH) return jobs;
    for (const bridge of (await this.client.list(`${path}/bridges`)).filter(hasFailed)) {
      const { id, project_id: owner } = fieldsOf(bridge.downstream_pipeline);
      if (id) jobs.push(...(await this.failedIn(projectAt(owner), id, depth + 1)));
    }
    return jobs;
  }

  async failedJobs({ kind, number }: Link): Promise<FailedJob[]> {
    if (kind !== "job") return this.failedIn(this.project, number);
    const job = await this.client.get(`${this.project}/jobs/${number}`);
    return job.status === "failed" || job.status === "canceled" ? [this.jobOf(this.project, job)] : [];
  }

  async defaultBranch(): Promise<string | undefined> {
    return textOf((await this.client.get(this.project)).default_branch);
  }

  async pullRequest(number: string | number): Promise<PullRequest> {
    return pullRequestOf(await this.client.get(this.requestAt(number)));
  }

  async sourceOf({ number }: PullRequest): Promise<string> {
    const { source_project_id: source } = await this.client.get(this.requestAt(number));
    return text((await this.client.get(projectAt(source))).path_with_namespace);
  }

  async openFor(branch: string, from: ForgeProject): Promise<PullRequest | undefined> {
    const { id } = await this.client.get(projectAt(from.path));
    const filter = `state=opened&source_branch=${encodeURIComponent(branch)}`;
    const requests = await this.client.list(`${this.project}/merge_requests?${filter}`);
    return requests.filter(({ source_project_id: source }) => source === id).map(pullRequestOf)[0];
  }

  /** A fork's merge request is made in the fork, and names its target. */
  async open({ branch, from, base, title, body, isDraft }: NewPullRequest): Promise<PullRequest> {
    const wanted = {
      source_branch: branch,
      target_branch: base,
      target_project_id: (await this.client.get(this.project)).id,
      title: isDraft ? `Draft: ${title}` : title,
      description: body,
    };
    return pullRequestOf(await this.client.send("POST", `${projectAt(from.path)}/merge_requests`, wanted));
  }

  async setBody({ number }: PullRequest, description: string): Promise<void> {
    await this.client.send("PUT", this.requestAt(number), { description });
  }

  async threads({ number }: PullRequest): Promise<Thread[]> {
    return (await this.client.list(`${this.requestAt(number)}/discussions`)).flatMap(threadOf);
  }

  async failedChecks({ number }: PullRequest): Promise<FailedJob[]> {
    const { id, status, project_id: owner } = fieldsOf((await this.client.get(this.requestAt(number))).head_pipeline);
    return status === "failed" ? this.failedIn(projectAt(owner), id) : [];
  }

  async reply({ number }: PullRequest, replyTo: string | undefined, body: string): Promise<void> {
    const thread = replyTo ? `/discussions/${encodeURIComponent(replyTo)}` : "";
    await this.client.send("POST", `${this.requestAt(number)}${thread}/notes`, { body });
  }
}
