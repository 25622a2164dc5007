import type { Contents } from "../patch/content";
import { NEVER_FAILED, type Objection, objectionOf, objectionToRate, objectionWith, objectionWithout } from "./judge";
import type { OwnRun } from "./own-test";
import type { Withheld } from "./split";

// One test command, run without the fix and then with it.

const QUICK_SECONDS = 8;
const MOST_UNASKED = 4;
/** A run without the fix is stopped after this long, in case it hangs. It gets more if the one with the fix is slow too. */
const FIRST_LIMIT_SECONDS = 30;
/** A hang is a proof when the run with the fix ends this many times sooner. */
const HANG_FACTOR = 5;

export interface TrialPlan {
  /** Runs the command from a fresh state, with these files in place. */
  run(files: Contents, seconds?: number): Promise<OwnRun>;
  whole: Contents;
  fix: Withheld[];
  /** For a fix to build files. */
  isStrict: boolean;
  repeat: number | undefined;
  seconds: number;
}

export interface Trial {
  objection?: Objection | undefined;
  without: OwnRun;
  with?: OwnRun | undefined;
  /** How often it ran without the fix, how often it failed there, and how often it ran with the fix. */
  runs: number;
  failures: number;
  passes: number;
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

function judgeHang(without: OwnRun, fixed: OwnRun): Objection | undefined {
  const isClear = fixed.result !== "passed" || without.seconds + 0.5 >= fixed.seconds * HANG_FACTOR;
  if (isClear) return objectionWith(fixed, without, false);
  return objectionOf("the run without the fix was stopped at the time limit, and the one with it came close");
}

/** Without --repeat, the side that must fail runs twice if that is quick, and the other once. `runsAgain` adds to that. */
export async function runTrial(plan: TrialPlan): Promise<Trial> {
  const { run, whole, fix, repeat } = plan;
  const lacking = withoutFix(whole, fix);
  const first = await firstRuns(plan, lacking);
  if (first.with && first.without.result === "timed-out")
    return { ...first, objection: judgeHang(first.without, first.with), runs: 1, failures: 1, passes: 1 };

  const runs = repeat ?? (first.without.seconds < QUICK_SECONDS ? 2 : 1);
  const failed: OwnRun[] = [];
  for (let count = 1; count <= runs; count++) {
    const latest = count === 1 ? first.without : await run(lacking);
    const objection = objectionWithout(latest, fix);
    const mayBeChance = objection === NEVER_FAILED && (repeat !== undefined || count > 1);
    if (objection && !mayBeChance) return { objection, without: latest, runs: count, failures: 0, passes: 0 };
    if (!objection) failed.push(latest);
  }

  const trial: Trial = { without: failed[0] ?? first.without, runs, failures: failed.length, passes: 0 };
  trial.objection = objectionToRate(failed.length, runs, repeat !== undefined);
  while (trial.passes < (repeat ?? 1) && !trial.objection) await passOnceMore(trial, plan);
  return trial;
}

async function passOnceMore(trial: Trial, { run, whole, isStrict }: TrialPlan): Promise<void> {
  trial.with = await run(whole);
  trial.passes++;
  const objection = objectionWith(trial.with, trial.without, isStrict);
  const which = trial.passes > 1 ? `, in run ${trial.passes} of ${Math.max(trial.runs, trial.passes)}` : "";
  trial.objection = objection && { ...objection, reason: objection.reason + which };
}

/** Runs each side a few times more, in turn and as often as `mayRun` allows, so that a flaky test shows itself. */
export async function runsAgain(given: Trial, plan: TrialPlan, mayRun: () => boolean): Promise<Trial> {
  const trial = { ...given };
  const isSettled = plan.repeat !== undefined || trial.without.result === "timed-out";
  while (!isSettled && !trial.objection && trial.passes < MOST_UNASKED && mayRun()) {
    if (trial.passes < trial.runs) {
      await passOnceMore(trial, plan);
      continue;
    }
    const latest = await plan.run(withoutFix(plan.whole, plan.fix));
    trial.runs++;
    if (latest.result !== "passed") trial.failures++;
    trial.objection = objectionToRate(trial.failures, trial.runs, false);
  }
  return trial;
}
