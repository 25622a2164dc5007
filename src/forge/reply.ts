import { UserError } from "../core/errors";
import { fieldsOf, isFields, parseLine, recordsIn, unique } from "../core/values";

// What a forge's command line printed, and what that means.

/** A forge did not answer as it should. A watch outlasts that. */
export class ForgeError extends UserError {
  constructor(
    message: string,
    /** Zero where there was no reply. */
    readonly status = 0,
  ) {
    super(message);
  }
}

/** For a `catch` on a question to which "that is not for you to see" is an answer. */
export function unlessRefused(error: unknown): undefined {
  if (error instanceof ForgeError && [403, 404, 410].includes(error.status)) return undefined;
  throw error;
}

export interface ForgeReply {
  code: number;
  /** Zero where the tool did not say. */
  status: number;
  headers: Headers;
  body: string;
  /** What the tool said on standard error. */
  said: string;
}

export function replyOf(code: number, stdout: string, said: string): ForgeReply {
  const [, printed, head = "", body = stdout] = /^HTTP\S* (\d+).*\r?\n(.*?)\r?\n\r?\n(.*)/s.exec(stdout) ?? [];
  const status = Number(printed ?? /\b(?:HTTP )?([45]\d\d)\b/.exec(said)?.[1] ?? 0);
  const pairs = [...head.matchAll(/^([\w-]+): ([ -~]*)/gm)].map(([, name = "", value = ""]) => [name, value]);
  return { code, status, headers: new Headers(pairs as [string, string][]), body, said };
}

/** GraphQL says so with status 200. */
const isGraphQlLimit = (body: string): boolean =>
  body.length < 10_000 && recordsIn(parseLine(body)?.errors).some(({ type }) => /^RATE_LIMIT/.test(String(type)));

/** How long a forge wants us to wait, or undefined if this is no rate limit. */
export function waitSeconds(
  { status, headers, body }: Pick<ForgeReply, "status" | "headers" | "body">,
  attempt: number,
): number | undefined {
  if (status !== 403 && status !== 429 && !isGraphQlLimit(body)) return undefined;
  if (headers.has("retry-after")) return Number(headers.get("retry-after")) || 1;
  if (headers.get("x-ratelimit-remaining") === "0")
    return Math.max(1, Number(headers.get("x-ratelimit-reset")) - Date.now() / 1000 + 1);
  return status !== 403 || /rate limit/i.test(body) ? 60 * 2 ** attempt : undefined;
}

function sentencesIn(value: unknown): string[] {
  if (Array.isArray(value)) return value.flatMap(sentencesIn);
  if (!isFields(value)) return value ? [String(value)] : [];
  if (value.message) return sentencesIn(value.message);
  if (value.code) return [[value.field, value.code].filter(Boolean).join(" is ")];
  return Object.entries(value).map(([field, problems]) => `${field}: ${sentencesIn(problems).join(", ")}`);
}

/** The forge's own reason for a refusal. Both tools leave most of it in the body. */
export function reasonOf({ body, said }: Pick<ForgeReply, "body" | "said">): string {
  const { message, errors, error, error_description: description } = fieldsOf(parseLine(body));
  const reasons = unique(sentencesIn([message, errors, description ?? error]));
  return [said, ...reasons.filter((reason) => !said.includes(reason))].join(": ");
}

/** Whether the same request may get through later. */
export const mayPass = (error: unknown): boolean =>
  error instanceof ForgeError && (error.status === 0 || error.status === 429 || error.status >= 500);
