import * as v from "valibot";
import type { Parsed } from "../core/record";
import { optionalText } from "../core/record";
import { redact } from "../core/redact";
import { clip } from "../core/values";
import type { Thread } from "../forge/forge";

// What a pull request's reviewers still wait for. Each of our replies ends in a mark that names what it answers.

export interface Remark {
  /** The id of the thread's last comment, or a name for a commit's failed checks. */
  id: string;
  replyTo: string | undefined;
  place: string | undefined;
  said: string[];
}

const MAX_COMMENT_LENGTH = 3000;
const OUR_MARK = "<!-- away-team ";

export const markOf = (id: string): string => `${OUR_MARK}answers ${id} -->`;

export const isAnswered = (id: string, threads: Thread[]): boolean =>
  threads.some(({ comments }) => comments.some(({ text }) => text.includes(markOf(id))));

/** A quotation of our reply carries its mark along, but not as its own last line. */
const isOwnReply = (text: string): boolean => text.trimEnd().split("\n").at(-1)?.startsWith(OUR_MARK) ?? false;

export function unansweredIn(threads: Thread[]): Remark[] {
  return threads.flatMap(({ replyTo, place, comments }) => {
    const last = comments.at(-1);
    if (!last || isOwnReply(last.text) || isAnswered(last.id, threads)) return [];
    const said = comments.slice(-5).map(({ text }) => redact(clip(text, MAX_COMMENT_LENGTH)));
    return { id: last.id, replyTo, place, said };
  });
}

/** `quote` is the start of what it answers. */
export const answerSchema = v.object({
  id: v.string(),
  replyTo: optionalText,
  quote: v.string(),
  isChanged: v.boolean(),
  text: v.string(),
});

export type Answer = Parsed<typeof answerSchema>;

export const REPLY_FORMAT =
  "Above your report, answer each item on a line of its own: `Reply N: changed: WHAT` or `Reply N: declined: WHY`.";

const REPLY = /^\W*Reply (\d+)\W+(changed|declined)\b[\s:*_,-]*(.+)$/gim;

/** The agent's answers to remarks, which it knows by their numbers. */
export function answersIn(reply: string, remarks: Remark[]): Answer[] {
  const given = new Map(
    [...reply.matchAll(REPLY)].map(([, number, kind = "", text = ""]) => [Number(number), { kind, text }]),
  );
  return remarks.flatMap(({ id, replyTo, said }, at) => {
    const { kind, text } = given.get(at + 1) ?? {};
    const quote = clip(said.at(-1)?.trim().split("\n")[0] ?? "", 120);
    return kind && text ? { id, replyTo, quote, isChanged: kind.toLowerCase() === "changed", text } : [];
  });
}
