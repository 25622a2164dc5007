import { type Fields, fieldsOf, numberOf, recordsIn, textOrEmpty as text, textOf } from "../core/values";
import { type ForgeClient, ForgeError } from "./client";
import type { FailedJob, Forge, Item, NewPullRequest, PullRequest, Thread } from "./forge";
import type { ForgeProject, Link } from "./links";

const THREADS = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 50, after: $after) {
    pageInfo { hasNextPage endCursor }
    nodes { isResolved path line comments(first: 100) { nodes { fullDatabaseId body } } }
  } } }
}`;

export const isByPerson = ({ user }: Fields): boolean => fieldsOf(user).type !== "Bot";

/** The last step that failed, from its start to its end. An earlier one was tolerated, and what follows is clean-up. */
export function failedStep(log: string): string {
  const exit = log.lastIndexOf("##[error]Process completed with exit code");
  const last = exit < 0 ? log.lastIndexOf("##[error]") : exit;
  if (last < 0) return log;
  const start = log.lastIndexOf("\n", log.lastIndexOf("##[group]Run ", last)) + 1;
  return log.slice(start, `${log}\n`.indexOf("\n", last));
}

/** A cancelled job has often hung, but it counts only where none has failed: one failure cancels the others. */
function failedAmong(jobs: Fields[]): Fields[] {
  const failed = jobs.filter(({ conclusion }) => conclusion === "failure" || conclusion === "timed_out");
  return failed.length > 0 ? failed : jobs.filter(({ conclusion }) => conclusion === "cancelled");
}

function pullRequestOf({ number, html_url: url, title, body, state, head }: Fields): PullRequest {
  const { ref, sha } = fieldsOf(head);
  return {
    number: numberOf(number),
    url: text(url),
    title: text(title),
    body: text(body),
    isOpen: state === "open",
    branch: text(ref),
    commit: text(sha),
    ref: `refs/pull/${numberOf(number)}/head`,
  };
}

const ownerOf = ({ path }: ForgeProject): string => path.split("/")[0] ?? "";

export class GitHub implements Forge {
  private readonly repository: string;

  constructor(private readonly client: ForgeClient) {
    this.repository = `repos/${client.project.path}`;
  }

  /** The open issues, the oldest first, or the one of this number. */
  async issues(only: number | undefined): Promise<Fields[]> {
    const listed = only
      ? [await this.client.get(`${this.repository}/issues/${only}`)]
      : await this.client.list(`${this.repository}/issues?state=open&sort=created&direction=asc`);
    return listed.filter((each) => !each.pull_request && each.state !== "closed");
  }

  comments(issue: string | number): Promise<Fields[]> {
    return this.client.list(`${this.repository}/issues/${issue}/comments`);
  }

  comment(issue: number, body: string): Promise<Fields> {
    return this.client.send("POST", `${this.repository}/issues/${issue}/comments`, { body });
  }

  assign(issue: number, login: string): Promise<Fields> {
    return this.client.send("POST", `${this.repository}/issues/${issue}/assignees`, { assignees: [login] });
  }

  async issue(number: string): Promise<Item> {
    const { title, body } = await this.client.get(`${this.repository}/issues/${number}`);
    const comments = (await this.comments(number)).filter(isByPerson).map((each) => text(each.body));
    return { title: text(title), body: text(body), comments };
  }

  private jobOf({ id, name, head_sha: commit }: Fields): FailedJob {
    const log = async (): Promise<string> =>
      failedStep(await this.client.log(`${this.repository}/actions/jobs/${Number(id)}/logs`));
    return { name: text(name), commit: textOf(commit), log };
  }

  async failedJobs({ kind, number, attempt }: Link): Promise<FailedJob[]> {
    const run = `${this.repository}/actions/runs/${number}${attempt ? `/attempts/${attempt}` : ""}`;
    const jobs =
      kind === "job"
        ? [await this.client.get(`${this.repository}/actions/jobs/${number}`)]
        : await this.client.list(`${run}/jobs`, "jobs");
    return failedAmong(jobs).map((job) => this.jobOf(job));
  }

  async defaultBranch(): Promise<string | undefined> {
    return textOf((await this.client.get(this.repository)).default_branch);
  }

  async pullRequest(number: string | number): Promise<PullRequest> {
    return pullRequestOf(await this.client.get(`${this.repository}/pulls/${number}`));
  }

  async sourceOf({ number }: PullRequest): Promise<string> {
    const { head } = await this.client.get(`${this.repository}/pulls/${number}`);
    return text(fieldsOf(fieldsOf(head).repo).full_name);
  }

  async openPullRequests(filter = ""): Promise<PullRequest[]> {
    return (await this.client.list(`${this.repository}/pulls?state=open${filter}`)).map(pullRequestOf);
  }

  async openFor(branch: string, from: ForgeProject): Promise<PullRequest | undefined> {
    const found = await this.openPullRequests(`&head=${encodeURIComponent(`${ownerOf(from)}:${branch}`)}`);
    return found.find((pull) => pull.branch === branch);
  }

  async open({ branch, from, base, title, body, isDraft }: NewPullRequest): Promise<PullRequest> {
    const isFork = from.path.toLowerCase() !== this.client.project.path.toLowerCase();
    const source = isFork ? { head: `${ownerOf(from)}:${branch}`, head_repo: from.path } : { head: branch };
    const wanted = { ...source, base, title, body, draft: isDraft };
    return pullRequestOf(await this.client.send("POST", `${this.repository}/pulls`, wanted));
  }

  async setBody({ number }: PullRequest, body: string): Promise<void> {
    await this.client.send("PATCH", `${this.repository}/pulls/${number}`, { body });
  }

  /** Only GraphQL tells whether a thread is resolved. */
  private async lineThreads(number: number, after?: unknown): Promise<Thread[]> {
    const [owner, name] = this.client.project.path.split("/");
    const variables = { owner, name, number, after };
    const { data } = await this.client.send("POST", "graphql", { query: THREADS, variables });
    const { nodes, pageInfo } = fieldsOf(fieldsOf(fieldsOf(fieldsOf(data).repository).pullRequest).reviewThreads);
    if (!nodes) throw new ForgeError(`GitHub gave no threads for pull request ${number}.`);
    const open = recordsIn(nodes).filter(({ isResolved }) => !isResolved);
    const threads = open.map(({ path, line, comments: page }): Thread => {
      const comments = recordsIn(fieldsOf(page).nodes).map(({ fullDatabaseId: id, body }) => ({
        id: String(id),
        text: text(body),
      }));
      return { replyTo: comments[0]?.id, place: line ? `${path}:${line}` : text(path), comments };
    });
    const { hasNextPage, endCursor } = fieldsOf(pageInfo);
    return hasNextPage ? [...threads, ...(await this.lineThreads(number, endCursor))] : threads;
  }

  async threads({ number }: PullRequest): Promise<Thread[]> {
    const reviews = await this.client.list(`${this.repository}/pulls/${number}/reviews`);
    const asking = reviews.filter(({ state }) => state === "CHANGES_REQUESTED" || state === "COMMENTED");
    // Our own replies may come from a bot's token, and must be seen for what they answer.
    const said = [...asking, ...(await this.comments(number))].filter(
      (each) => text(each.body).trim() && (isByPerson(each) || text(each.body).includes("<!-- away-team ")),
    );
    const topLevel = said.map(({ id, body }) => ({
      replyTo: undefined,
      place: undefined,
      comments: [{ id: String(id), text: text(body) }],
    }));
    return [...(await this.lineThreads(number)), ...topLevel];
  }

  async failedChecks({ commit }: PullRequest): Promise<FailedJob[]> {
    const runs = await this.client.list(`${this.repository}/commits/${commit}/check-runs`, "check_runs");
    return failedAmong(runs).map((run) => {
      if (fieldsOf(run.app).slug === "github-actions") return this.jobOf(run);
      const { title, summary, text: details } = fieldsOf(run.output);
      return { name: text(run.name), log: async () => [title, summary, details].map(text).join("\n") };
    });
  }

  async reply({ number }: PullRequest, replyTo: string | undefined, body: string): Promise<void> {
    if (!replyTo) await this.comment(number, body);
    else await this.client.send("POST", `${this.repository}/pulls/${number}/comments/${replyTo}/replies`, { body });
  }
}
