import { PRODUCT } from "../core/roles";
import { shortHash } from "../core/values";
import type { Author, Comment } from "../forge/forge";
import type { Issue, Routing } from "./route";

// One issue on one route, and how its comments tell whether that is done. They are all that a fresh runner knows.

export const MAX_TRIES = 3;

export interface IssueJob {
  issue: Issue;
  routing: Routing;
}

/** An issue is done once for each route, so a new label can ask for more. */
export const keyOf = ({ issue, routing }: IssueJob): string =>
  `${issue.number}-${routing.kind === "run" ? shortHash(routing.agents.join()) : routing.kind}`;

export const markerOf = (key: string): string => `<!-- ${PRODUCT} triage ${key} -->`;

/** How a try ended that was not the end of the matter. `unopened` is a pushed branch whose pull request was refused. */
export type Setback = "failed" | "postponed" | "unopened";

export const setbackMark = (setback: Setback): string => `<!-- ${PRODUCT} ${setback} -->`;

/** Ends a comment that waits for an answer. */
export const ASKING = "Answer here, and the crew looks again.";

const isStranger = ({ isBot, association = "" }: Author): boolean =>
  !isBot && /^(NONE|FIRST_TIME|CONTRIBUTOR|MANNEQUIN)/.test(association);

export const reportsIn = (comments: Comment[], key: string): Comment[] =>
  comments.filter(({ text, author }) => text.trimEnd().endsWith(markerOf(key)) && !isStranger(author));

export const endedIn = (report: Comment | undefined, setback: Setback): boolean =>
  report?.text.includes(setbackMark(setback)) ?? false;

/** What people have said on an issue. */
export const byPeople = (comments: Comment[]): Comment[] =>
  comments.filter(({ text, author }) => !author.isBot && !/<!-- away-team triage \S+ -->\s*$/.test(text));

const isNoise = (text: string): boolean =>
  /^\W*(\+1|thanks?( you)?|bump|any (news|updates?)|same( here)?|me too)?\W*$/iu.test(text) &&
  !/[^\p{ASCII}\P{L}]/u.test(text);

export interface Voices {
  reporter: string;
  isTrusted(author: Author): Promise<boolean>;
}

/** One that is `asked` or `failed` is due again on a word from someone who may write. So is one whose reporter answers its question. */
export async function standingOf(
  comments: Comment[],
  key: string,
  { reporter, isTrusted }: Voices,
): Promise<"due" | "asked" | "failed" | "done"> {
  const reports = reportsIn(comments, key);
  const last = reports.at(-1);
  if (!last) return "due";
  const hasFailed = endedIn(last, "failed") || endedIn(last, "postponed");
  const asks = last.text.includes(ASKING) || /^## Blocked/m.test(last.text);
  if (!hasFailed && !asks) return "done";
  if (reports.length >= MAX_TRIES) return hasFailed ? "failed" : "done";
  if (endedIn(last, "postponed")) return "due";
  for (const { author, text } of byPeople(comments.slice(comments.indexOf(last) + 1))) {
    const isReporters = !hasFailed && author.login !== "" && author.login === reporter;
    if (!isNoise(text) && (isReporters || (await isTrusted(author)))) return "due";
  }
  return hasFailed ? "failed" : "asked";
}
