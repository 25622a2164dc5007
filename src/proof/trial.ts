import type { CheckResult } from "../instruments/check/result";
import type { Contents } from "../patch/content";
import { NEVER_FAILED, type Objection, objectionOf, objectionToRate, objectionWith, objectionWithout } from "./judge";
import type { Withheld } from "./split";

// One test command, run without the fix and then with it.

/** With no --repeat, each side still runs several times if that is quick, so that a flaky test shows itself. */
const UNASKED = { runs: 4, ms: 8000 };
/** A run without the fix is stopped after this long, in case it hangs. It gets more if the one with the fix is slow too. */
const FIRST_LIMIT_SECONDS = 30;
/** A hang is a proof when the run with the fix ends this many times sooner. */
const HANG_FACTOR = 5;

export interface TrialPlan {
  /** Runs the command from a fresh state, with these files in place. */
  run(files: Contents, seconds?: number): Promise<CheckResult>;
  whole: Contents;
  fix: Withheld[];
  /** For a fix to build files. */
  isStrict: boolean;
  repeat: number | undefined;
  seconds: number;
}

export interface Trial {
  objection?: Objection | undefined;
  without: CheckResult;
  with?: CheckResult | undefined;
  runs: number;
  failures: number;
}

export const withoutFix = (whole: Contents, fix: Withheld[]): Contents =>
  new Map([...whole, ...fix.map(({ path, without }) => [path, without] as const)]);

/** The first run without the fix. If that hung, the run with the fix has been made too. */
async function firstRuns(plan: TrialPlan, lacking: Contents): Promise<Pick<Trial, "without" | "with">> {
  const { run, whole, seconds } = plan;
  const limit = Math.min(seconds, FIRST_LIMIT_SECONDS);
  const without = await run(lacking, limit);
  if (without.result !== "timed-out") return { without };
  const fixed = await run(whole);
  const needed = Math.min(seconds, fixed.seconds * HANG_FACTOR);
  if (fixed.result !== "passed" || needed <= limit) return { without, with: fixed };
  return { without: await run(lacking, needed), with: fixed };
}

function judgeHang(without: CheckResult, fixed: CheckResult): Objection | undefined {
  const isClear = fixed.result !== "passed" || without.seconds + 0.5 >= fixed.seconds * HANG_FACTOR;
  if (isClear) return objectionWith(fixed, without, false);
  return objectionOf("the run without the fix was stopped at the time limit, and the one with it came close");
}

export async function runTrial(plan: TrialPlan): Promise<Trial> {
  const { run, whole, fix, isStrict, repeat } = plan;
  const lacking = withoutFix(whole, fix);
  const started = Date.now();
  const first = await firstRuns(plan, lacking);
  if (first.with && first.without.result === "timed-out")
    return { ...first, objection: judgeHang(first.without, first.with), runs: 1, failures: 1 };

  const runMs = first.without.seconds * 1000 + Math.min(Date.now() - started, 1000);
  const runs = repeat ?? Math.max(1, Math.min(UNASKED.runs, Math.floor(UNASKED.ms / runMs)));
  const failed: CheckResult[] = [];
  for (let count = 1; count <= runs; count++) {
    const latest = count === 1 ? first.without : await run(lacking);
    const objection = objectionWithout(latest, fix);
    const mayBeChance = objection === NEVER_FAILED && (repeat !== undefined || count > 1);
    if (objection && !mayBeChance) return { objection, without: latest, runs: count, failures: 0 };
    if (!objection) failed.push(latest);
  }

  const trial: Trial = { without: failed[0] ?? first.without, runs, failures: failed.length };
  trial.objection = objectionToRate(failed.length, runs, repeat !== undefined);
  for (let count = 1; count <= runs && !trial.objection; count++) {
    trial.with = await run(whole);
    const objection = objectionWith(trial.with, trial.without, isStrict);
    const which = count > 1 ? `, in run ${count} of ${runs}` : "";
    trial.objection = objection && { ...objection, reason: objection.reason + which };
  }
  return trial;
}
