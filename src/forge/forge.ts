import type { ForgeProject, Link } from "./links";

// What the product needs of a forge. Each has one file that answers this.

export interface Item {
  title: string;
  body: string;
  comments: string[];
}

export interface FailedJob {
  name: string;
  /** The commit that it ran on. */
  commit?: string | undefined;
  log(): Promise<string>;
}

export interface Reader {
  issue(number: string): Promise<Item>;
  failedJobs(link: Link): Promise<FailedJob[]>;
}

export interface PullRequest {
  number: number;
  url: string;
  title: string;
  body: string;
  isOpen: boolean;
  branch: string;
  commit: string;
  /** The ref in the base project that holds its commits. */
  ref: string;
}

export interface Comment {
  id: string;
  text: string;
}

/** An open thread on a line, or one top-level comment. */
export interface Thread {
  /** What a reply is posted under. Undefined for a top-level comment. */
  replyTo: string | undefined;
  place: string | undefined;
  comments: Comment[];
}

export interface NewPullRequest {
  branch: string;
  /** The project that the branch was pushed to: the base project, or a fork of it. */
  from: ForgeProject;
  base: string;
  title: string;
  body: string;
  isDraft: boolean;
}

export interface Forge extends Reader {
  defaultBranch(): Promise<string | undefined>;
  pullRequest(number: string | number): Promise<PullRequest>;
  /** The path of the project that holds a pull request's branch. */
  sourceOf(pull: PullRequest): Promise<string>;
  openFor(branch: string, from: ForgeProject): Promise<PullRequest | undefined>;
  open(wanted: NewPullRequest): Promise<PullRequest>;
  setBody(pull: PullRequest, body: string): Promise<void>;
  /** What people have said on it that is not resolved. */
  threads(pull: PullRequest): Promise<Thread[]>;
  failedChecks(pull: PullRequest): Promise<FailedJob[]>;
  reply(pull: PullRequest, replyTo: string | undefined, text: string): Promise<void>;
}
