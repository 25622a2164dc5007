import { closeSync, openSync, readSync } from "node:fs";
import { sumOf, unique } from "../../core/values";
import type { CheckResult } from "../../instruments/check/result";
import type { Contents } from "../../patch/content";
import type { CheckOutcome } from "../../store/proof";
import type { ProvingCopy } from "../copy";
import { isStoppedBySandbox } from "../sandbox";
import { type CheckRun, checkRunOf, harmlessOutcome, NEVER_ENDS, newProblems, surplus } from "./compare";
import { type Check, isTestCheck } from "./find";

const MAX_LOG_BYTES = 5_000_000;
/** With less time than this left, a check is not started. */
const LEAST_SECONDS = 3;
/** A failure is new only if it shows with the patch, and not on the base, this many times. */
const ROUNDS = 3;

/** No runner waits for a key or fetches itself, and under pytest one failure hides no other, whatever its settings say. */
const UNATTENDED = {
  CI: "true",
  npm_config_yes: "false",
  PYTEST_ADDOPTS: "--continue-on-collection-errors --maxfail=0",
};

export interface CheckPlan {
  copy: ProvingCopy;
  /** The files of each side. */
  patched: Contents;
  base: Contents;
  /** When the time budget ends. */
  deadline: number;
  /** A command that the caller named. It gets this long, whatever the budget says. */
  unhurried?: { command: string; seconds: number } | undefined;
  /** Whether the patch's own test ran under a runner that counts its tests. */
  countsTests?: boolean;
}

export interface CheckReport extends CheckOutcome {
  /** Its first run with the patch. */
  run: CheckResult | undefined;
}

export const passedBuilds = (reports: CheckReport[]): CheckReport[] =>
  reports.filter(({ kind, status }) => kind === "build" && status === "passed");

/** The start of a run's output, with paths from the top of the copy. */
export function logOf({ log }: CheckResult, root: string): string {
  const file = openSync(log, "r");
  const start = Buffer.allocUnsafe(MAX_LOG_BYTES);
  const size = readSync(file, start);
  closeSync(file);
  return Bun.stripANSI(start.toString("utf8", 0, size)).replaceAll(`${root}/`, "");
}

/** A run and what failed in it, with paths from the top of the copy. Runs that are compared must be read alike. */
export function withProblems(run: CheckResult, root: string): CheckRun {
  const { problems, signs } = checkRunOf(run, () => logOf(run, root));
  return { run, signs, problems: problems.map((each) => each.replaceAll(`${root}/`, "")) };
}

export const secondsLeft = ({ deadline }: Pick<CheckPlan, "deadline">): number => (deadline - Date.now()) / 1000;

/** Runs checks on one side, from a fresh state, each for as long as `limitOf` says. One with too little is left out. */
export async function runSide(
  plan: CheckPlan,
  files: Contents,
  checks: Check[],
  limitOf: (check: Check) => number,
): Promise<Map<Check, CheckRun>> {
  const { copy, unhurried } = plan;
  const runs = new Map<Check, CheckRun>();
  copy.reset(files);
  for (const check of checks) {
    const seconds = check.command === unhurried?.command ? unhurried.seconds : limitOf(check);
    if (seconds < LEAST_SECONDS && check.command !== unhurried?.command) continue;
    const run = await copy.run([check.command], { seconds, env: UNATTENDED });
    runs.set(check, withProblems(run, copy.path));
  }
  return runs;
}

/** A check that did not pass with the patch, while it is being found out why. */
interface Suspect {
  check: Check;
  first: CheckRun;
  latest: CheckRun;
  /** Undefined until the base has run. */
  fresh?: string[];
  flaky: string[];
}

/** Keeps only the failures that a further run bears out. */
function narrow(suspect: Suspect, confirmed: string[]): void {
  const earlier = suspect.fresh ?? confirmed;
  const dropped = surplus(earlier, confirmed);
  suspect.flaky.push(...dropped);
  suspect.fresh = surplus(earlier, dropped);
}

/** The base runs only what failed. A failure that looks new is tried again while time lasts, as it may be flaky. */
async function compareWithBase(
  plan: CheckPlan,
  builds: Check[],
  suspects: Suspect[],
  first: Map<Check, CheckRun>,
): Promise<void> {
  const tookOf = (check: Check): number => first.get(check)?.run.seconds ?? 0;
  const limitOf = (check: Check): number => {
    const { run, problems } = first.get(check) ?? {};
    if (run?.result !== "timed-out") return tookOf(check) * 2 + 10;
    return Math.max(LEAST_SECONDS, problems?.length ? run.seconds : run.seconds / 2);
  };
  let open = suspects;
  for (let round = 1; round <= ROUNDS && open.length > 0; round++) {
    const checks = unique([...builds, ...open.map(({ check }) => check)]);
    const needed = sumOf(checks, tookOf);
    if (round > 1 && needed > secondsLeft(plan)) return;
    if (round > 1) {
      const again = await runSide(plan, plan.patched, checks, limitOf);
      for (const suspect of open) {
        suspect.latest = again.get(suspect.check) ?? suspect.latest;
        if (suspect.latest.run.result === "passed") narrow(suspect, []);
      }
      open = open.filter(({ fresh }) => fresh?.length);
      if (open.length === 0 || needed > secondsLeft(plan)) return;
    }
    const base = await runSide(plan, plan.base, checks, limitOf);
    for (const suspect of open) {
      const before = base.get(suspect.check);
      if (before) narrow(suspect, newProblems(suspect.latest, before));
    }
    open = open.filter(({ fresh }) => fresh?.length && !fresh.includes(NEVER_ENDS));
  }
}

/** The first suspects, as many as can run again in the time that is left, and at least one. */
function thoseThatFit(plan: CheckPlan, suspects: Suspect[]): Suspect[] {
  let needed = 0;
  return suspects.filter(({ first }, at) => {
    needed += first.run.seconds;
    return at === 0 || needed <= secondsLeft(plan);
  });
}

/** Runs the checks with the patch, in order, and says of each whether the patch broke it. */
export async function runChecks(plan: CheckPlan, checks: Check[]): Promise<CheckReport[]> {
  if (checks.length === 0) return [];
  // Half of what is left stays for the base, which a suite that passes never needs. The build and the nearest tests matter too much to be left out.
  const limitOf = ({ kind }: Check): number =>
    Math.max(secondsLeft(plan) / (kind === "suite" ? 1 : 2), kind === "build" || kind === "nearest tests" ? 20 : 0);
  const first = await runSide(plan, plan.patched, checks, limitOf);
  const suspects = [...first]
    .filter(([, { run }]) => run.result !== "passed")
    .map(([check, run]): Suspect => ({ check, first: run, latest: run, flaky: [] }));
  const builds = checks.filter(({ kind }) => kind === "build");
  const fitting = thoseThatFit(plan, suspects);
  const late = suspects.slice(fitting.length);
  await compareWithBase(plan, builds, fitting, first);
  // Once the patch is refused, more of the same is not worth the host stopping the command before it says so.
  const isRefused = fitting.some(({ fresh }) => fresh?.length);
  if (!isRefused) await compareWithBase(plan, builds, late, first);
  return checks.map((check): CheckReport => {
    const run = first.get(check)?.run;
    const suspect = suspects.find((each) => each.check === check);
    if (!run) return { ...check, run, status: "not run", details: ["the time budget was spent"] };
    if (!suspect) return { ...check, run, status: "passed", details: [] };
    if (isRefused && late.includes(suspect)) return { ...check, run, status: "unfinished", details: [] };
    if (suspect.fresh?.length) return { ...check, run, status: "broken", details: unique(suspect.fresh) };
    const isStopped = isStoppedBySandbox(run, plan.copy.path);
    const shouldCountTests = plan.countsTests && isTestCheck(check);
    return { ...check, run, ...harmlessOutcome(suspect.first, suspect.flaky, isStopped, shouldCountTests) };
  });
}
