import { type Fields, fieldsOf, numberOf, textOrEmpty as text, textOf } from "../core/values";
import type { ForgeClient } from "./client";
import type {
  Author,
  Checks,
  CiJob,
  Comment,
  Forge,
  Item,
  NewPullRequest,
  PullRequest,
  Repository,
  Thread,
} from "./forge";
import { isSamePath } from "./forge";
import { checksAt, failedJobsAt } from "./github-checks";
import { commentOf, lineThreads, standingReviews } from "./github-threads";
import type { ForgeProject, Link } from "./links";
import { ForgeError, unlessRefused } from "./reply";

function mergingOf({ mergeable, mergeable_state: state }: Fields): PullRequest["merging"] {
  if (mergeable === false || state === "behind") return "stale";
  return state === "clean" ? "clear" : "unknown";
}

function pullRequestOf(pull: Fields): PullRequest {
  const { ref, sha, repo } = fieldsOf(pull.head);
  const ended = pull.merged_at || pull.merged ? "merged" : "closed";
  return {
    number: numberOf(pull.number),
    url: text(pull.html_url),
    title: text(pull.title),
    body: text(pull.body),
    state: pull.state === "open" ? "open" : ended,
    author: text(fieldsOf(pull.user).login),
    branch: text(ref),
    commit: text(sha),
    ref: `refs/pull/${numberOf(pull.number)}/head`,
    source: text(fieldsOf(repo).full_name),
    allowsEdits: pull.maintainer_can_modify === true,
    base: text(fieldsOf(pull.base).ref),
    merging: mergingOf(pull),
  };
}

const headOf = (branch: string, source: string): string => `${source.split("/")[0]}:${branch}`;

export class GitHub implements Forge {
  private readonly path: string;
  private readonly repositories = new Map<string, Repository>();
  private readonly trusted = new Map<string, boolean>();

  constructor(private readonly client: ForgeClient) {
    this.path = `repos/${client.project.path}`;
  }

  get project(): ForgeProject {
    return this.client.project;
  }

  get requests(): number {
    return this.client.requests;
  }

  async repository(path = this.project.path): Promise<Repository> {
    const known = this.repositories.get(path);
    if (known) return known;
    const { default_branch: name, permissions, fork, archived } = await this.client.get(`repos/${path}`);
    // For an app's token every permission is false, whatever it may do.
    const { push, pull } = fieldsOf(permissions);
    const isRefused = archived === true || (pull === true && push === false);
    const isFork = typeof fork === "boolean" ? fork : undefined;
    return this.repositories.getOrInsert(path, {
      defaultBranch: textOf(name),
      mayPush: !isRefused && (push === true || undefined),
      isFork,
    });
  }

  async viewer(): Promise<string | undefined> {
    return textOf((await this.client.get("user").catch(unlessRefused))?.login);
  }

  /** A bot can write here only if the repository has installed it. A member of the organisation may have no right at all. */
  async isTrusted({ login, isBot, association = "" }: Author): Promise<boolean> {
    if (isBot || association === "OWNER") return true;
    if (/^(NONE|FIRST_TIME|MANNEQUIN)/.test(association)) return false;
    if (!this.trusted.has(login)) {
      const path = `${this.path}/collaborators/${encodeURIComponent(login)}/permission`;
      const known = login ? textOf((await this.client.get(path).catch(unlessRefused))?.permission) : undefined;
      this.trusted.set(login, /^(admin|maintain|write|MEMBER|COLLABORATOR)$/.test(known ?? association));
    }
    return this.trusted.get(login) === true;
  }

  /** Issues that match a query, the oldest first. GitHub lists pull requests among them. */
  issues(query: string): Promise<Fields[]> {
    return this.client.list(`${this.path}/issues?${query}&sort=created&direction=asc`);
  }

  issueFields(number: string | number): Promise<Fields> {
    return this.client.get(`${this.path}/issues/${number}`);
  }

  async labels(): Promise<string[] | undefined> {
    return (await this.client.list(`${this.path}/labels`).catch(unlessRefused))?.map(({ name }) => text(name));
  }

  async comments(issue: string | number): Promise<Comment[]> {
    return (await this.client.list(`${this.path}/issues/${issue}/comments`)).map(commentOf);
  }

  private post(path: string, listed: string, body: string): Promise<Fields> {
    const isIt = (each: Fields): boolean => text(each.body).trim() === body.trim();
    return this.client.create(path, { body }, async () => (await this.client.list(listed)).find(isIt));
  }

  comment(issue: number, body: string): Promise<Fields> {
    const path = `${this.path}/issues/${issue}/comments`;
    return this.post(path, path, body);
  }

  /** Shows that work has begun. */
  async acknowledge(issue: number): Promise<void> {
    await this.client.send("POST", `${this.path}/issues/${issue}/reactions`, { content: "eyes" }).catch(unlessRefused);
  }

  assign(issue: number, login: string): Promise<Fields> {
    return this.client.send("POST", `${this.path}/issues/${issue}/assignees`, { assignees: [login] });
  }

  async issue(number: string): Promise<Item> {
    const { title, body, pull_request: pull } = await this.issueFields(number);
    const comments = (await this.comments(number)).filter(({ author }) => !author.isBot).map((each) => each.text);
    return { title: text(title), body: text(body), comments, isPullRequest: Boolean(pull) };
  }

  failedJobs(link: Link): Promise<CiJob[]> {
    return failedJobsAt(this.client, link);
  }

  async pullRequest(number: string | number): Promise<PullRequest> {
    return pullRequestOf(await this.client.get(`${this.path}/pulls/${number}`));
  }

  async openPullRequests(): Promise<PullRequest[]> {
    return (await this.client.list(`${this.path}/pulls?state=open`)).map(pullRequestOf);
  }

  private async listFrom(branch: string, source: string, state: "open" | "all"): Promise<Fields[]> {
    const found = await this.client.list(
      `${this.path}/pulls?state=${state}&head=${encodeURIComponent(headOf(branch, source))}`,
    );
    return found.filter(({ head }) => fieldsOf(head).ref === branch);
  }

  async pullRequestsFrom(branch: string, source: string): Promise<PullRequest[]> {
    return (await this.listFrom(branch, source, "all")).map(pullRequestOf);
  }

  async open(wanted: NewPullRequest): Promise<PullRequest> {
    const { branch, source, base, title, body, isDraft } = wanted;
    const head = isSamePath(source, this.project.path)
      ? { head: branch }
      : { head: headOf(branch, source), head_repo: source };
    const find = async (): Promise<Fields | undefined> => (await this.listFrom(branch, source, "open"))[0];
    try {
      return pullRequestOf(
        await this.client.create(`${this.path}/pulls`, { ...head, base, title, body, draft: isDraft }, find),
      );
    } catch (error) {
      if (!(error instanceof ForgeError) || error.status !== 422) throw error;
      // Some plans have no drafts.
      if (isDraft && /\bdraft/i.test(error.message)) return this.open({ ...wanted, isDraft: false });
      const opened = await find();
      if (!opened) throw error;
      return pullRequestOf(opened);
    }
  }

  async setBody({ number }: PullRequest, body: string): Promise<void> {
    await this.client.send("PATCH", `${this.path}/pulls/${number}`, { body });
  }

  async threads({ number }: PullRequest): Promise<Thread[]> {
    const reviews = standingReviews(await this.client.list(`${this.path}/pulls/${number}/reviews`));
    const comments = (await this.comments(number)).map((comment) => ({ replyTo: undefined, comments: [comment] }));
    return [...(await lineThreads(this.client, number)), ...reviews, ...comments];
  }

  checksOf({ commit }: PullRequest): Promise<Checks> {
    return checksAt(this.client, commit);
  }

  checksOfBranch(_branch: string, commit: string): Promise<Checks> {
    return checksAt(this.client, commit);
  }

  async reply({ number }: PullRequest, replyTo: string | undefined, body: string): Promise<void> {
    const onLines = `${this.path}/pulls/${number}/comments`;
    await (replyTo ? this.post(`${onLines}/${Number(replyTo)}/replies`, onLines, body) : this.comment(number, body));
  }
}
