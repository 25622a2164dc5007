import { clip, unique } from "../../core/values";
import type { Outcome } from "../../runners/results";
import { compare, failedAside, failuresIn, passesIn, ranTests, surplus, WHOLE } from "../../runners/results";
import { loadFailureIn } from "../../runners/unknown";
import type { Run } from "../execute";
import { OFFLINE } from "../offline";
import type { Check, CheckReport } from "./check";
import { isTestCheck, reportOf } from "./check";

// What a check's runs with the patch and on the base say, taken together. Nothing here runs anything.

export type Compared = Pick<Run, "result" | "results" | "seconds" | "exitCode" | "isKnown">;

export const NEVER_ENDS = "it no longer ends";

/** What fails with the patch, and is known not to on the base. */
export function newFailures(base: Compared, patched: Compared): Outcome[] {
  const { broken } = compare(base.results, patched.results);
  if (broken.length > 0 || !base.results.isComplete) return broken;
  const worse = (id: string): Outcome[] => [failedAside(id, "")];
  if (patched.result === "timed-out") return base.seconds * 2 <= patched.seconds ? worse(NEVER_ENDS) : [];
  if (!patched.results.isComplete) return worse("the runner no longer reaches its end");
  return patched.result === "no-tests" && ranTests(base.results) ? worse("no test runs any more") : [];
}

const linesIn = (outcomes: Outcome[]): Set<string> =>
  new Set(outcomes.flatMap(({ message }) => message.split("\n").map((line) => line.replace(/\d+/g, "N").trim())));

/** Why nothing ran, in a line. */
function causeOf([first]: Outcome[]): string {
  const lines = first?.message.split("\n").filter((line) => line.trim()) ?? [];
  return clip(
    loadFailureIn(first?.message ?? "") ?? lines.find((line) => /error/i.test(line)) ?? lines.at(-1) ?? "",
    160,
  ).trim();
}

/** The status of a check that did not pass with the patch, and has no failure that is known to be new. */
export function statusWithoutNews(check: Check, base: Compared | undefined, patched: Compared): CheckReport {
  const failures = failuresIn(patched.results);
  const isTests = isTestCheck(check);
  if (patched.result === "timed-out") return reportOf(check, "unfinished", "it ran into the time limit");
  if (patched.result === "no-tests") return reportOf(check, "cannot run", "it finds no test");
  if (patched.exitCode === 127 && !isTests && check.kind !== "build")
    return reportOf(check, "not run", "it is not installed");
  if (!isTests && check.kind !== "build" && failures.some(({ id, message }) => OFFLINE.test(id + message)))
    return reportOf(check, "not run", "it needs the network");
  const hasLoaded = failures.some(({ status }) => status === "failed") || passesIn(patched.results).length > 0;
  if ((failures.length > 0 && !hasLoaded) || (check.kind === "build" && !patched.isKnown))
    return reportOf(check, "cannot run", ...[causeOf(failures)].filter(Boolean));
  if (!base) return reportOf(check, "unfinished", "it fails, and what it did before the patch is not known");
  const before = failuresIn(base.results);
  // Of a program that names nothing, only its words can be compared.
  const saysMore =
    !isTests && failures.some(({ id }) => id === WHOLE) && !linesIn(failures).isSubsetOf(linesIn(before));
  if (!patched.results.isComplete || saysMore || surplus(failures, before).length > 0) {
    const why = patched.isKnown ? "it stops early, also without the patch" : "it fails without the patch too";
    const last = patched.isKnown && isTests ? failures.findLast(({ id }) => id !== WHOLE) : undefined;
    const lead = last ? ` (its last failure is ${last.id})` : "";
    return reportOf(check, "unfinished", `${why}, which may hide a new failure${lead}`);
  }
  return reportOf(check, "red before", ...unique(failures.map(({ id }) => id)));
}
