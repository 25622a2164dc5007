import * as v from "valibot";
import type { Parsed } from "../core/record";
import { optionalText } from "../core/record";
import { redact } from "../core/redact";
import { clip, shortHash, unique } from "../core/values";
import type { Comment, Thread } from "../forge/forge";
import { visibleText } from "../forge/visible";
import { asksForSomething } from "./requests";

// What a pull request's reviewers still wait for. Each of our replies ends in marks that name what it answers.

export interface Remark extends Pick<Thread, "replyTo" | "place" | "oldCode"> {
  /** The id of the last comment that asks for something, or a name for a commit's failed checks or its conflict. */
  id: string;
  said: string[];
}

const MAX_COMMENT_LENGTH = 3000;
const OUR_MARK = "<!-- away-team ";

export const markOf = (id: string): string => `${OUR_MARK}answers ${id} -->`;
export const roundMark = (key: string): string => `${OUR_MARK}round ${key} -->`;

/** The same for two rounds that would be given the same items. */
export const roundKeyOf = (remarks: Remark[]): string => shortHash(remarks.map(({ id }) => id).join());

/** A quotation of our reply carries its mark along, but not as its own last line. */
export const isOwnReply = ({ text }: Comment): boolean =>
  text.trimEnd().split("\n").at(-1)?.startsWith(OUR_MARK) ?? false;

/** What the marks of one kind name, in all our replies. */
export function markedIn(threads: Thread[], kind: "answers" | "round"): string[] {
  const mark = new RegExp(`^${OUR_MARK}${kind} (\\S+) -->`, "gm");
  const replies = threads.flatMap(({ comments }) => comments.filter(isOwnReply));
  return unique(replies.flatMap(({ text }) => [...text.matchAll(mark)].map(([, id = ""]) => id)));
}

/** A long comment loses what its author folded away first, and then its middle. */
function shortened(text: string): string {
  const innermost = /<details\b[^>]*>(?:\s*<summary>([^\n]*?)<\/summary>)?(?:(?!<details\b)[\s\S])*?<\/details>/gi;
  let short = text;
  for (let depth = 0; depth < 5 && short.length > MAX_COMMENT_LENGTH; depth++)
    short = short.replace(innermost, "(folded: $1)");
  if (short.length <= MAX_COMMENT_LENGTH) return short;
  return `${clip(short, MAX_COMMENT_LENGTH * 0.7)}\n${short.slice(-MAX_COMMENT_LENGTH * 0.3)}`;
}

/** A bot's note at the top level is a report on coverage or a preview, unless it asks for changes. */
function asks(comment: Comment, { replyTo, verdict }: Thread): boolean {
  if (isOwnReply(comment) || (comment.author.isBot && !replyTo && verdict !== "changes requested")) return false;
  return asksForSomething(visibleText(comment.text), verdict === "approved");
}

/** A comment that came while a model worked lies before our reply, and is not answered by that. */
export function unansweredIn(threads: Thread[]): Remark[] {
  const answered = new Set(markedIn(threads, "answers"));
  return threads.flatMap((thread) => {
    const { replyTo, place, oldCode, comments } = thread;
    const since = comments.slice(comments.findLastIndex(({ id }) => answered.has(id)) + 1);
    const last = since.findLast((comment) => asks(comment, thread));
    if (!last) return [];
    const kept = comments.filter((_comment, at) => at === 0 || at >= comments.length - 5);
    const said = kept.map(({ text }) => shortened(redact(visibleText(text))));
    return { id: last.id, replyTo, place, oldCode: oldCode && redact(oldCode), said };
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
  "Above your report, answer each item on a line of its own: `Reply N: changed: WHAT` or `Reply N: declined: WHY`, which also answers a question.";

const REPLY = /^\W*Reply (\d+)\W+(changed|declined)\b[\s:*_,-]*(.+)$/gim;

export const quoteOf = ({ said }: Remark): string => clip(said.at(-1)?.trim().split("\n")[0] ?? "", 120);

/** The agent's answers to remarks, which it knows by their numbers. */
export function answersIn(reply: string, remarks: Remark[]): Answer[] {
  const given = new Map(
    [...reply.matchAll(REPLY)].map(([, number, kind = "", text = ""]) => [Number(number), { kind, text }]),
  );
  return remarks.flatMap((remark, at) => {
    const { id, replyTo } = remark;
    const { kind, text } = given.get(at + 1) ?? {};
    const quote = quoteOf(remark);
    return kind && text ? { id, replyTo, quote, isChanged: kind.toLowerCase() === "changed", text } : [];
  });
}

/** The comments that a commit answers. */
export const changedIn = (answers: Answer[]): string[] =>
  answers.filter(({ id, isChanged }) => isChanged && /^\d+$/.test(id)).map(({ id }) => id);
