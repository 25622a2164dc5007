import { PRODUCT } from "../core/roles";
import { type Fields, fieldsOf, shortHash, textOf } from "../core/values";
import { isByPerson } from "../forge/github";
import type { Issue, Routing } from "./route";

// One issue on one route, and how its comments tell whether that is done.

/** How often a person's answer makes the crew look again. */
const MAX_LOOKS = 3;

export interface Job {
  issue: Issue;
  routing: Routing;
}

/** An issue is done once for each route, so a new label can ask for more. */
export const keyOf = ({ issue, routing }: Job): string =>
  `${issue.number}-${routing.kind === "run" ? shortHash(routing.agents.join()) : routing.kind}`;

export const markerOf = (key: string): string => `<!-- ${PRODUCT} triage ${key} -->`;

/** Ends a comment that waits for an answer. */
export const ASKING = "Answer here, and the crew looks again.";

const bodyOf = (comment: Fields): string => textOf(comment.body) ?? "";

const isStranger = ({ user, author_association: role }: Fields): boolean =>
  fieldsOf(user).type !== "Bot" && /^(NONE|FIRST_TIME|CONTRIBUTOR|MANNEQUIN)/.test(textOf(role) ?? "");

const isReport = (comment: Fields, key: string): boolean =>
  bodyOf(comment).trimEnd().endsWith(markerOf(key)) && !isStranger(comment);

export const reportsIn = (comments: Fields[], key: string): number =>
  comments.filter((each) => isReport(each, key)).length;

/** What people have said on an issue. */
export const peoplesComments = (comments: Fields[]): string[] =>
  comments.filter((each) => isByPerson(each) && !/<!-- away-team triage \S+ -->\s*$/.test(bodyOf(each))).map(bodyOf);

/** `due` is for an issue with no report yet, or one whose last report was Blocked and has been answered. */
export function standingOf(comments: Fields[], key: string): "due" | "asked" | "done" {
  const last = comments.findLastIndex((each) => isReport(each, key));
  if (last < 0) return "due";
  const report = bodyOf(comments[last] ?? {});
  const asks = report.includes(ASKING) || /^## Blocked/m.test(report);
  if (!asks || reportsIn(comments, key) >= MAX_LOOKS) return "done";
  return peoplesComments(comments.slice(last + 1)).length > 0 ? "due" : "asked";
}
