import type { ForgeProject, Link } from "./links";

// What the product needs of a forge. Each has one file that answers this.

export interface Item {
  title: string;
  body: string;
  comments: string[];
  /** Set where the number turned out to be a pull request's. */
  isPullRequest?: boolean;
  /** Set for an issue that only the project's members can see. */
  isConfidential?: boolean;
  /** How many comments were left out, as only members can see them. */
  internalNotes?: number;
}

export interface CiJob {
  name: string;
  /** The commit and the branch that it ran on. */
  commit?: string | undefined;
  branch?: string | undefined;
  log(): Promise<string>;
}

export interface ForgeReader {
  issue(number: string): Promise<Item>;
  failedJobs(link: Link): Promise<CiJob[]>;
}

export interface Repository {
  defaultBranch: string | undefined;
  /** These are undefined where the forge does not say. */
  mayPush: boolean | undefined;
  isFork: boolean | undefined;
}

export interface Author {
  login: string;
  isBot: boolean;
  /** GitLab's number for them. */
  id?: number;
  /** GitHub's word for what they are to the repository. */
  association?: string;
}

export interface PullRequest {
  number: number;
  url: string;
  title: string;
  body: string;
  state: "open" | "merged" | "closed";
  author: string;
  branch: string;
  commit: string;
  /** The ref in the base project that holds its commits. */
  ref: string;
  /** The path of the project that holds its branch. */
  source: string;
  /** Whether a fork lets the base project's maintainers push to that branch. */
  allowsEdits: boolean;
  base: string;
  /** `stale` where the forge wants the base merged in first, for a conflict or by a rule. */
  merging: "clear" | "stale" | "unknown";
}

export interface Comment {
  id: string;
  text: string;
  author: Author;
  isInternal?: boolean;
}

/** An open thread, or one top-level comment, or the text of one review. */
export interface Thread {
  /** What a reply is posted under. Undefined at the top level. */
  replyTo: string | undefined;
  /** As `PATH:LINE` or `PATH:FROM-TO`. */
  place?: string | undefined;
  /** The code that it was written on, if that has changed since. */
  oldCode?: string | undefined;
  verdict?: "approved" | "changes requested" | undefined;
  isResolved?: boolean | undefined;
  comments: Comment[];
}

export interface CiCheck extends CiJob {
  /** One that is `held` waits for a person to start it. */
  state: "pending" | "held" | "passed" | "failed";
  /** Set for a failure that is no verdict of its own: it was cancelled, timed out or lost its runner. */
  wasCutShort?: boolean;
  /** Only the forge's own CI has these. */
  rerun?: { hasRunBefore(): Promise<boolean>; start(): Promise<unknown> };
}

export interface Checks {
  checks: CiCheck[];
  /** What the forge would not show. */
  unread: string[];
}

export interface NewPullRequest {
  branch: string;
  /** The path of the project that the branch was pushed to: the base project, or a fork of it. */
  source: string;
  base: string;
  title: string;
  body: string;
  isDraft: boolean;
}

export interface Forge extends ForgeReader {
  readonly project: ForgeProject;
  /** How many requests it has made. */
  readonly requests: number;
  /** This project, or another of the same forge. */
  repository(path?: string): Promise<Repository>;
  /** The login that is in use. An app's token has none. */
  viewer(): Promise<string | undefined>;
  /** Whether they may write to the project, or are one of its own bots. */
  isTrusted(author: Author): Promise<boolean>;
  pullRequest(number: string | number): Promise<PullRequest>;
  /** Those of this branch, in any state. */
  pullRequestsFrom(branch: string, source: string): Promise<PullRequest[]>;
  open(wanted: NewPullRequest): Promise<PullRequest>;
  setBody(pull: PullRequest, body: string): Promise<void>;
  /** All that has been said on it, and is not resolved. */
  threads(pull: PullRequest): Promise<Thread[]>;
  checksOf(pull: PullRequest): Promise<Checks>;
  checksOfBranch(branch: string, commit: string): Promise<Checks>;
  reply(pull: PullRequest, replyTo: string | undefined, text: string): Promise<void>;
}

export const isOpen = ({ state }: PullRequest): boolean => state === "open";

export const isSamePath = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();

export function placeText(path: unknown, from: unknown, to: unknown): string | undefined {
  if (!path) return undefined;
  if (!to) return String(path);
  return from && from !== to ? `${path}:${from}-${to}` : `${path}:${to}`;
}
