import { type Fields, fieldsOf, numberOf, recordsIn, textOrEmpty as text, textOf } from "../core/values";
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
import { placeText } from "./forge";
import { checksOfPipeline, failedCheckOf, failedIn, projectAt } from "./gitlab-checks";
import type { ForgeProject, Link } from "./links";
import { unlessRefused } from "./reply";

/** The least role that may push. */
const DEVELOPER = 30;

/** The user behind a project's or a group's access token. */
const OWN_BOT = /^(project|group)_\d+_bot/;

const isInternal = ({ internal, confidential }: Fields): boolean => Boolean(internal || confidential);

function commentOf(note: Fields): Comment {
  const { id, username, bot } = fieldsOf(note.author);
  const login = text(username);
  const isBot = bot === true || OWN_BOT.test(login) || /[-_]bot$/i.test(login);
  return {
    id: String(note.id),
    text: text(note.body),
    author: { login, isBot, id: numberOf(id) },
    isInternal: isInternal(note),
  };
}

function placeOf({
  new_path: path,
  new_line: line,
  old_path: oldPath,
  old_line: oldLine,
  line_range: range,
}: Fields): string | undefined {
  const start = fieldsOf(fieldsOf(range).start);
  if (line || !oldLine) return placeText(path, start.new_line, line);
  return `${placeText(oldPath, start.old_line, oldLine)}, as the base has it`;
}

function threadOf({ id, notes: given, individual_note: isAlone }: Fields): Thread[] {
  const notes = recordsIn(given).filter(({ system }) => !system);
  const [first] = notes;
  if (!first) return [];
  return [
    {
      replyTo: isAlone ? undefined : String(id),
      place: placeOf(fieldsOf(first.position)),
      isResolved: Boolean(first.resolved),
      comments: notes.map(commentOf),
    },
  ];
}

function mergingOf({ has_conflicts: conflicts, detailed_merge_status: status }: Fields): PullRequest["merging"] {
  if (conflicts === true || status === "conflict" || status === "need_rebase") return "stale";
  return status === "mergeable" ? "clear" : "unknown";
}

const STATES: Record<string, PullRequest["state"]> = { opened: "open", locked: "open", merged: "merged" };

export class GitLab implements Forge {
  private readonly path: string;
  /** The projects that have been read, by path or by number. */
  private readonly projects = new Map<string, Promise<Fields>>();
  private readonly roles = new Map<string, number>();

  constructor(private readonly client: ForgeClient) {
    this.path = projectAt(client.project.path);
  }

  get project(): ForgeProject {
    return this.client.project;
  }

  get requests(): number {
    return this.client.requests;
  }

  private projectFields(name: unknown): Promise<Fields> {
    const read = (): Promise<Fields> =>
      this.client.get(projectAt(name)).catch((error) => {
        this.projects.delete(String(name));
        throw error;
      });
    return this.projects.getOrInsertComputed(String(name), read);
  }

  private requestAt(number: string | number): string {
    return `${this.path}/merge_requests/${number}`;
  }

  async repository(path = this.project.path): Promise<Repository> {
    const { default_branch: name, archived, forked_from_project: parent, permissions } = await this.projectFields(path);
    const { project_access: own, group_access: inherited } = fieldsOf(permissions);
    const role = Math.max(numberOf(fieldsOf(own).access_level), numberOf(fieldsOf(inherited).access_level));
    // A role that comes through a shared group is not shown.
    const mayPush = archived !== true && (role >= DEVELOPER || undefined);
    return { defaultBranch: textOf(name), mayPush, isFork: Boolean(parent) };
  }

  async viewer(): Promise<string | undefined> {
    return textOf((await this.client.get("user").catch(unlessRefused))?.username);
  }

  async isTrusted({ id, login }: Author): Promise<boolean> {
    if (!this.roles.has(login)) {
      const member = await this.client.get(`${this.path}/members/all/${id}`).catch(unlessRefused);
      this.roles.set(login, numberOf(member?.access_level));
    }
    return (this.roles.get(login) ?? 0) >= (OWN_BOT.test(login) ? 1 : DEVELOPER);
  }

  async issue(number: string): Promise<Item> {
    const { title, description, confidential } = await this.client.get(`${this.path}/issues/${number}`);
    const notes = (await this.client.list(`${this.path}/issues/${number}/notes?sort=asc`)).filter(
      ({ system }) => !system,
    );
    return {
      title: text(title),
      body: text(description),
      comments: notes.filter((note) => !isInternal(note)).map(({ body }) => text(body)),
      isConfidential: confidential === true,
      internalNotes: notes.filter(isInternal).length,
    };
  }

  async failedJobs({ kind, number }: Link): Promise<CiJob[]> {
    if (kind !== "job") return failedIn(this.client, this.path, number);
    const job = await this.client.get(`${this.path}/jobs/${number}`);
    return job.status === "failed" || job.status === "canceled" ? [failedCheckOf(this.client, this.path, job)] : [];
  }

  private async pullRequestOf(request: Fields): Promise<PullRequest> {
    const { source_project_id: source, target_project_id: target } = request;
    const fork = source && source !== target ? await this.projectFields(source).catch(unlessRefused) : undefined;
    return {
      number: numberOf(request.iid),
      url: text(request.web_url),
      title: text(request.title),
      body: text(request.description),
      state: STATES[text(request.state)] ?? "closed",
      author: text(fieldsOf(request.author).username),
      branch: text(request.source_branch),
      commit: text(request.sha),
      ref: `refs/merge-requests/${numberOf(request.iid)}/head`,
      source: source === target ? this.project.path : text(fork?.path_with_namespace),
      allowsEdits: request.allow_collaboration === true,
      base: text(request.target_branch),
      merging: mergingOf(request),
    };
  }

  async pullRequest(number: string | number): Promise<PullRequest> {
    return this.pullRequestOf(await this.client.get(this.requestAt(number)));
  }

  private async listFrom(branch: string, source: string, state: "opened" | "all"): Promise<Fields[]> {
    const { id } = await this.projectFields(source);
    const requests = await this.client.list(
      `${this.path}/merge_requests?state=${state}&source_branch=${encodeURIComponent(branch)}`,
    );
    return requests.filter((request) => request.source_project_id === id && request.source_branch === branch);
  }

  async pullRequestsFrom(branch: string, source: string): Promise<PullRequest[]> {
    return Promise.all((await this.listFrom(branch, source, "all")).map((request) => this.pullRequestOf(request)));
  }

  /** A fork's merge request is made in the fork, and names its target. */
  async open({ branch, source, base, title, body, isDraft }: NewPullRequest): Promise<PullRequest> {
    const wanted = {
      source_branch: branch,
      target_branch: base,
      target_project_id: (await this.projectFields(this.project.path)).id,
      title: isDraft ? `Draft: ${title}` : title,
      description: body,
    };
    const find = async (): Promise<Fields | undefined> => (await this.listFrom(branch, source, "opened"))[0];
    return this.pullRequestOf(await this.client.create(`${projectAt(source)}/merge_requests`, wanted, find));
  }

  async setBody({ number }: PullRequest, description: string): Promise<void> {
    await this.client.send("PUT", this.requestAt(number), { description });
  }

  async threads({ number }: PullRequest): Promise<Thread[]> {
    return (await this.client.list(`${this.requestAt(number)}/discussions`)).flatMap(threadOf);
  }

  async checksOf({ number, commit }: PullRequest): Promise<Checks> {
    const request = await this.client.get(this.requestAt(number));
    const pipeline = fieldsOf(request.head_pipeline);
    const isCurrent = request.sha === commit && (await this.hasRunOn(pipeline, commit));
    return checksOfPipeline(this.client, isCurrent ? pipeline : {});
  }

  /** A pipeline of the merged result runs on a commit of GitLab's own, which may have merged an earlier push. */
  private async hasRunOn({ sha, ref }: Fields, commit: string): Promise<boolean> {
    if ((sha ?? commit) === commit || text(ref).endsWith("/train")) return true;
    if (!text(ref).endsWith("/merge")) return false;
    const merge = await this.client.get(`${this.path}/repository/commits/${text(sha)}`).catch(unlessRefused);
    return !Array.isArray(merge?.parent_ids) || merge.parent_ids.includes(commit);
  }

  async checksOfBranch(branch: string): Promise<Checks> {
    const latest = `${this.path}/pipelines/latest?ref=${encodeURIComponent(branch)}`;
    return checksOfPipeline(this.client, (await this.client.get(latest).catch(unlessRefused)) ?? {});
  }

  async reply({ number }: PullRequest, replyTo: string | undefined, body: string): Promise<void> {
    const thread = replyTo ? `/discussions/${encodeURIComponent(replyTo)}` : "";
    const notes = `${this.requestAt(number)}/notes`;
    const find = async (): Promise<Fields | undefined> =>
      (await this.client.list(notes)).find((note) => text(note.body).trim() === body.trim());
    await this.client.create(`${this.requestAt(number)}${thread}/notes`, { body }, find);
  }
}
