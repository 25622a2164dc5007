import { firstFew } from "../core/values";
import { logsOf } from "../forge";
import type { CiCheck } from "../forge/forge";
import { unlessRefused } from "../forge/reply";
import { checksId, conflictId, type Reading } from "./reading";
import type { Remark } from "./remarks";

// What a pull request needs next. Only `work` costs a model, and so does a `merge` that git cannot finish.

export type Move =
  | { kind: "wait"; why: string }
  | { kind: "rerun"; checks: CiCheck[] }
  | { kind: "merge" }
  | { kind: "work"; remarks: Remark[] }
  /** It is green if nothing is `left`. */
  | { kind: "end"; left: string[] };

export interface Timing {
  /** Seconds since its commit was pushed. */
  age: number;
  /** Whether its project has a CI that should report on that commit. */
  expectsChecks: boolean;
  /** Whether the caller will look again. If not, nothing is waited for or run again. */
  comesBack: boolean;
  /** The checks that the caller has had run again, or has been refused that for. */
  tried: string[];
}

const SECONDS = {
  /** For the first check to appear, and then for the others. */
  firstCheck: 120,
  otherChecks: 15,
  /** For the other checks to end once one is red, so that one round mends them all. */
  batch: 600,
};

const MAX_REMARKS = 20;

const PASSING_TROUBLE =
  /\b(ECONNRESET|ETIMEDOUT|EAI_AGAIN|ENOSPC)\b|socket hang up|connection (reset|timed out)|TLS handshake timeout|temporary failure in name resolution|could not resolve host|no space left on device|(502 bad gateway|503 service unavailable|504 gateway time-?out)|rate limit exceeded|toomanyrequests|runner has received a shutdown|lost communication with the server|exceeded timeout of \d|timeout of \d+ ?ms exceeded|test timed out/i;

const namesOf = (checks: CiCheck[]): string =>
  firstFew(
    checks.map(({ name }) => name),
    5,
  );

async function deservesRerun(check: CiCheck): Promise<boolean> {
  const { rerun, wasCutShort } = check;
  if (!rerun) return false;
  const looksFlaky = wasCutShort || PASSING_TROUBLE.test((await check.log().catch(unlessRefused)) ?? "");
  return looksFlaky && (await rerun.hasRunBefore().catch(unlessRefused)) === false;
}

async function remarkOn(failed: CiCheck[], { review }: Reading): Promise<Remark> {
  const logs = (await logsOf(failed)).map(({ name, log }) => `${name}:\n${log}`);
  return {
    id: checksId(review),
    replyTo: undefined,
    said: [...logs, `Failed checks: ${failed.map(({ name }) => name).join(", ")}`],
  };
}

/** The red checks that are the pull request's own, and those that are red on its base too. */
async function sortFailures({
  review: { forge, pull },
  checks,
  baseTip,
}: Reading): Promise<{ own: CiCheck[]; inherited: CiCheck[] }> {
  const failed = checks.filter(({ state }) => state === "failed");
  const onBase = failed.length > 0 ? (await forge.checksOfBranch(pull.base, baseTip)).checks : [];
  const isInherited = (check: CiCheck): boolean =>
    onBase.some(({ name, state, wasCutShort }) => name === check.name && state === "failed" && !wasCutShort);
  return { own: failed.filter((check) => !isInherited(check)), inherited: failed.filter(isInherited) };
}

/** All that keeps it from being green, when there is nothing more to do about it. */
function whatIsLeft(reading: Reading, own: CiCheck[], inherited: CiCheck[], { expectsChecks }: Timing): string[] {
  const { checks, merge, unread, review } = reading;
  const [pending, held] = ["pending", "held"].map((state) => checks.filter((check) => check.state === state));
  const isSilent = expectsChecks && checks.length === 0 && unread.length === 0;
  return [
    merge && `It conflicts with ${review.pull.base}.`,
    own.length > 0 && `These checks are red: ${namesOf(own)}.`,
    inherited.length > 0 && `These checks are red on ${review.pull.base} too: ${namesOf(inherited)}.`,
    pending?.length && `These checks have not ended: ${namesOf(pending)}.`,
    held?.length && `These checks wait for a person: ${namesOf(held)}.`,
    isSilent && "No check has started. Its workflows may be waiting for approval, or may skip this change.",
    ...unread.map((what) => `This could not be read: ${what}.`),
  ].flatMap((line) => line || []);
}

export async function nextMove(reading: Reading, timing: Timing): Promise<Move> {
  const { checks, remarks, answered, merge, review } = reading;
  const { age, comesBack } = timing;
  if (merge && !answered.includes(conflictId(reading))) return { kind: "merge" };
  const pending = checks.filter(({ state }) => state === "pending");
  const mayWait = comesBack && remarks.length === 0;
  const forPending: Move = { kind: "wait", why: `Waiting for ${namesOf(pending)}` };
  if (mayWait && pending.length > 0 && (age < SECONDS.batch || checks.every(({ state }) => state !== "failed")))
    return forPending;

  const { own, inherited } = await sortFailures(reading);
  const open = answered.includes(checksId(review)) ? [] : own;
  const flaky: CiCheck[] = [];
  for (const check of comesBack ? open.filter(({ name }) => !timing.tried.includes(name)) : [])
    if (await deservesRerun(check)) flaky.push(check);
  if (flaky.length > 0) return { kind: "rerun", checks: flaky };
  const items = [...(open.length > 0 ? [await remarkOn(open, reading)] : []), ...remarks];
  if (items.length > 0) return { kind: "work", remarks: items.slice(0, MAX_REMARKS) };

  if (mayWait && pending.length > 0) return forPending;
  const first = timing.expectsChecks && reading.unread.length === 0 ? SECONDS.firstCheck : 0;
  if (mayWait && age < (checks.length > 0 ? SECONDS.otherChecks : first))
    return { kind: "wait", why: "Waiting for its checks to start" };
  return { kind: "end", left: whatIsLeft(reading, own, inherited, timing) };
}
