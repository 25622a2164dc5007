import type { Contents, FileChange, Patch } from "../../patch/content";
import { sideOf } from "../../patch/content";
import { lineOf } from "../../runners/command";
import { WHOLE } from "../../runners/results";
import type { Naming } from "../../store/proof";
import type { OwnRun } from "../own-test";
import { keyOfCommand } from "../own-test";
import type { Stage } from "./bench";
import { Bench } from "./bench";
import type { Check, CheckGroup, CheckReport, Sides } from "./check";
import { isTestCheck, reportOf } from "./check";
import type { Keeping } from "./kept";
import { keptOr } from "./kept";
import type { TestsRun } from "./old-tests";
import type { CheckPlan } from "./run";
import { runCheckOnSides } from "./run";
import { whyNotOwn } from "./versions";

export interface CheckRequest {
  stage: Stage;
  /** Whose `checks.yaml` counts, committed or not. */
  checkout: string;
  patch: Patch;
  /** The files of the patch that are wholly tests. */
  tests: FileChange[];
  naming: Naming;
  /** The patch's own test, as it ran with the fix and with nothing of an agent's. */
  own: OwnRun | undefined;
  /** One more command of tests. */
  suite?: string | undefined;
  /** False to run nothing but `suite`. */
  findsChecks: boolean;
  /** How long a check may take. */
  seconds: number;
  keeping: Keeping | undefined;
  /** Whether the guard and the user's deny list let this shell line run in that folder. */
  mayRun(line: string, folder: string): boolean;
  /** Told how things stand before each check. */
  onProgress?(reports: CheckReport[]): void;
}

const REFUSED = "the guard refuses it";

export const hasRunTests = (report: CheckReport): boolean =>
  isTestCheck(report) && !["cannot run", "not run"].includes(report.status);

/** Runs the checks of one patch, each once and in order. */
export class Checking {
  /** By `keyOfCommand`, so that a step which two scripts share runs once. */
  readonly done = new Map<string, TestsRun>();
  private readonly plan: CheckPlan;
  private waiting: Check[] = [];

  constructor(
    private readonly request: CheckRequest,
    private readonly sides: Sides,
    readonly patched: Contents,
  ) {
    const { stage, patch, seconds, own } = request;
    const isAsPatched = patch.every(({ path, after }) => patched.get(path) === after);
    this.plan = {
      bench: new Bench(stage),
      patched,
      base: sideOf(patch, "before"),
      seconds,
      known: isAsPatched ? own?.steps : undefined,
    };
  }

  get reports(): CheckReport[] {
    return [...this.done.values()].map(({ report }) => report);
  }

  private whyNot(check: Check): string | undefined {
    const { mayRun, stage } = this.request;
    return check.leftOut ?? (check.isGiven || mayRun(lineOf(check.command), stage.path) ? undefined : REFUSED);
  }

  run = (check: Check, files: Contents): Promise<CheckReport> => {
    const allowed = { ...check, needs: check.needs.filter((need) => !this.whyNot(need)) };
    const plan = files === this.patched ? this.plan : { ...this.plan, patched: files, known: undefined };
    return keptOr(() => runCheckOnSides(allowed, plan), allowed, files, this.request.keeping);
  };

  private async judge(check: Check): Promise<CheckReport> {
    const why = this.whyNot(check);
    if (why) return reportOf(check, why === REFUSED && isTestCheck(check) ? "cannot run" : "not run", why);
    const report = await this.run(check, this.patched);
    const { status, broken = [], details } = report;
    const mayBeOutdated = check.rewritten && status === "broken" && broken.every(({ id }) => id === WHOLE);
    if (mayBeOutdated) return reportOf(check, "unfinished", "the patch changes this command, and the old one fails");
    if (check.rewritten === "the new one runs" && status !== "broken")
      return reportOf(check, "unfinished", "the patch changes what it runs");
    const notOwn = status === "broken" && (await whyNotOwn(check, this.sides.base, this.request.stage));
    return notOwn ? reportOf(check, "advice", notOwn, ...details) : report;
  }

  private async runEach(checks: Check[]): Promise<CheckReport[]> {
    const reports: CheckReport[] = [];
    for (const check of checks) {
      const key = keyOfCommand(check.command);
      const left = [check, ...this.waiting].filter(
        (each) => !each.leftOut && !this.done.has(keyOfCommand(each.command)),
      );
      const pending = new Map(left.map((each) => [keyOfCommand(each.command), reportOf(each, "pending")]));
      if (!this.done.has(key)) this.request.onProgress?.([...this.reports, ...pending.values()]);
      const report = this.done.get(key)?.report ?? (await this.judge(check));
      this.done.set(key, { check, report });
      reports.push(report);
    }
    return reports;
  }

  /** Returns whether any of its tests ran, or those of what took its place. */
  private async runTestsOf({ checks, instead }: CheckGroup): Promise<boolean> {
    const first = checks.filter((check) => isTestCheck(check) || check.kind === "build");
    const reports = await this.runEach(first);
    if (reports.some((report) => hasRunTests(report) || report.status === "broken") || !instead)
      return reports.some(hasRunTests);
    const hasRun = await this.runTestsOf(instead);
    // Only one of them is told of: what ran, or else what the project itself says. That is still named if it said more.
    const untold = hasRun ? first : instead.checks.filter((each) => !first.some(({ label }) => label === each.label));
    for (const check of untold) {
      const key = keyOfCommand(check.command);
      const { report } = this.done.get(key) ?? {};
      if (hasRun && report?.status === "cannot run")
        this.done.set(key, { check, report: { ...report, status: "not run" } });
      if (!hasRun) this.done.delete(key);
    }
    return hasRun;
  }

  /** The tests come first, as they are what a patch most often breaks. */
  async runGroups(groups: CheckGroup[]): Promise<void> {
    this.waiting = groups.flatMap(({ checks }) => checks);
    for (const group of groups) await this.runTestsOf(group);
    await this.runEach(this.waiting.filter((check) => check.kind === "types"));
    await this.runEach(this.waiting.filter((check) => check.kind === "lint"));
    this.waiting = [];
  }
}
