import { unique } from "../../core/values";
import type { Contents } from "../../patch/content";
import type { Outcome } from "../../runners/results";
import { failuresIn, surplus } from "../../runners/results";
import type { Run } from "../execute";
import { keyOfCommand } from "../own-test";
import { isStoppedBySandbox } from "../sandbox";
import type { Bench } from "./bench";
import type { Check, CheckReport } from "./check";
import { isTestCheck, reportOf } from "./check";
import { NEVER_ENDS, newFailures, statusWithoutNews } from "./status";

/** A quick check's new failure must show in this many runs of each side. A slow one runs only once more. */
const ROUNDS = 3;
const QUICK_SECONDS = 10;

export interface CheckPlan {
  bench: Bench;
  /** The files of each side. */
  patched: Contents;
  base: Contents;
  /** How long one run may take. */
  seconds: number;
  /** Runs that have been made with the patch already, by `keyOfCommand`. */
  known?: Map<string, Run> | undefined;
}

/** Keeps the failures that further runs bear out. A run that was cut off clears nothing. */
async function borneOut(check: Check, suspects: Outcome[], first: Run, plan: CheckPlan): Promise<Outcome[]> {
  const { bench, patched, base } = plan;
  const isSteady = (first.isKnown && !isTestCheck(check)) || suspects.some(({ id }) => id === NEVER_ENDS);
  const took = first.seconds + bench.secondsBefore(check);
  const sides = took < QUICK_SECONDS ? Array.from({ length: ROUNDS - 1 }, () => [patched, base]).flat() : [patched];
  let left = suspects;
  for (const side of isSteady ? [] : sides) {
    bench.leave();
    const { run } = await bench.run(side, check, took * 2 + 10);
    if (!run) continue;
    const failing = failuresIn(run.results);
    if (side === patched && run.results.isComplete)
      left = run.result === "no-tests" ? left : surplus(left, surplus(left, failing));
    // The base may have a namesake that always fails, which has been counted already.
    if (side === base) left = surplus(left, surplus(failing, surplus(failuresIn(first.results), suspects)));
    if (left.length === 0) break;
  }
  return left;
}

async function statusOf(check: Check, run: Run, plan: CheckPlan): Promise<CheckReport> {
  const { bench, seconds } = plan;
  if (run.result === "passed") return reportOf(check, "passed");
  const limit = run.result === "timed-out" ? seconds / 2 : seconds;
  const base = bench.stage.reset && (await bench.run(plan.base, check, limit)).run;
  const suspects = base ? newFailures(base, run) : [];
  const broken = suspects.length > 0 ? await borneOut(check, suspects, run, plan) : [];
  const idsOf = (outcomes: Outcome[]): string[] => unique(outcomes.map(({ id }) => id));
  // What the fence stopped is no failure of the patch, and no test that ran.
  const isAllFenced = broken.every(({ message }) => bench.stage.refusalIn?.(message));
  if (run.refusal && isAllFenced) return reportOf(check, "unfinished", run.refusal);
  if (broken.length > 0 && check.isLeftOutOfCi && base && base.result !== "passed")
    return reportOf(check, "advice", "it fails without the patch too, and CI does not run it", ...idsOf(broken));
  if (broken.length > 0) return { ...reportOf(check, "broken", ...idsOf(broken)), broken };
  if (isStoppedBySandbox(run)) return reportOf(check, "stopped");
  return suspects.length > 0 ? reportOf(check, "flaky", ...idsOf(suspects)) : statusWithoutNews(check, base, run);
}

/** Runs a check with the patch, and says whether the patch broke it. The base runs only if it fails. */
export async function runCheckOnSides(check: Check, plan: CheckPlan): Promise<CheckReport> {
  const known = plan.known?.get(keyOfCommand(check.command));
  const { run, blockedBy } =
    known?.result === "passed"
      ? { run: known, blockedBy: undefined }
      : await plan.bench.run(plan.patched, check, plan.seconds);
  if (!run) return reportOf(check, "cannot run", `\`${blockedBy.label}\` fails before it`);
  return { ...(await statusOf(check, run, plan)), run, outcomes: run.results.outcomes, seconds: run.seconds };
}
