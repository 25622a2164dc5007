import type { Verdict } from "../api/events";
import { shortCommit } from "../core/git";
import { ownTempFolder } from "../core/machine";
import { realPath } from "../core/read";
import { firstFew, plural, unique } from "../core/values";
import type { CheckResult } from "../instruments/check/result";
import { kindOf } from "../instruments/files";
import { differencesFrom, hiddenEditsIn } from "../patch/baseline";
import { bytesOf, type Contents, changesOnly, isSame, type Patch, pathsIn, sideOf } from "../patch/content";
import { rebasePatch } from "../patch/merge";
import type { CopyOptions } from "../scratch/fill";
import { type Proof, type ProofFacts, type Side, seal } from "../store/proof";
import { type CheckRequest, checkPatch } from "./checks";
import { type CheckReport, logOf, passedBuilds } from "./checks/run";
import type { ProvingCopy } from "./copy";
import { NEVER_FAILED, type Objection, objectionOf, objectionToPass } from "./judge";
import { isStoppedBySandbox } from "./sandbox";
import { type Split, splitPatch, type Withheld } from "./split";
import type { Subject } from "./subject";
import { type Comparison, differingLines, untestedParts } from "./thoroughness";
import { treeAt } from "./tree";
import { runTrial, type Trial, withoutFix } from "./trial";

// The one prover. `verify`, `fix`, `land` and triage all come through `prove`.

const UNCHECKED = { reports: [], changedTests: [] };

export interface ProveOptions extends CopyOptions, Pick<CheckRequest, "mayRun"> {
  repeat?: number | undefined;
  /** A command whose output is compared between the two sides. */
  compare?: string | undefined;
  /** What an agent's shell has set. It reaches the patch's own test, and no check. */
  variables?: Record<string, string> | undefined;
  skipsUntested?: boolean;
}

/** A proof, and what else the one who asked for it should see. */
export interface ProofResult {
  proof: Proof;
  objection: Objection | undefined;
  fix: Withheld[];
  without: CheckResult | null;
  with: CheckResult | null;
  reports: CheckReport[];
  compared: Comparison | null;
  /** Whether a host's sandbox, and not the patch, may have made its test fail. */
  wasStopped?: boolean | undefined;
}

export function refusal(facts: ProofFacts, objection: Objection): ProofResult {
  const proof = seal(facts, "Unproven", objection.reason);
  return { proof, objection, fix: [], without: null, with: null, reports: [], compared: null };
}

/** The proofs that this process has made, and how their tests ran. */
export const MADE_HERE = new WeakMap<Proof, "by itself" | "with an agent's variables">();

function filesOf(split: Split, fix: Withheld[]): Pick<Proof, "fixFiles" | "testFiles"> {
  const keptBuild = split.build.filter((change) => !fix.includes(change));
  const shared = fix.filter(({ before, without }) => !isSame(before, without));
  return { fixFiles: pathsIn(fix), testFiles: pathsIn([...split.tests, ...keptBuild, ...shared]) };
}

function nothingToProve(patch: Patch, base: string): string {
  const changed = patch.length > 0 ? `only ${plural(patch.length, "test file")}` : "nothing";
  const hint = patch.length > 0 ? "; if one is part of the product, name it with --fix" : "";
  return `${changed} changed since ${shortCommit(base)}, so there is no fix to prove${hint}`;
}

type Runner = (files: Contents, seconds?: number) => Promise<CheckResult>;

/** Build files stay on both sides at first. They are taken for the fix only if the tests then show no bug. */
async function tryFix(
  split: Split,
  whole: Contents,
  run: Runner,
  options: ProveOptions,
): Promise<Trial & { fix: Withheld[] }> {
  const plan = { run, whole, repeat: options.repeat, seconds: options.seconds };
  const hasBuild = split.build.length > 0;
  if (!hasBuild || split.fix.some(({ path }) => kindOf(path) !== "prose")) {
    const trial = await runTrial({ ...plan, fix: split.fix, isStrict: false });
    if (!hasBuild || trial.objection?.kind !== "never failed") return { ...trial, fix: split.fix };
  }
  const fix = [...split.fix, ...split.build];
  return { ...(await runTrial({ ...plan, fix, isStrict: true })), fix };
}

const noTrial = ({ fix, build }: Split): Omit<Trial, "without"> & { fix: Withheld[]; without?: undefined } => ({
  objection: NEVER_FAILED,
  fix: [...fix, ...build],
  runs: 0,
  failures: 0,
});

/** What a change may be called, where a bug's fix would be refused. */
const LESSER_VERDICTS: Partial<Record<Objection["kind"], Verdict>> = { "set-up": "Tested", "never failed": "Checked" };

const sideOfRun = (run: CheckResult | undefined, runs: number, failures: number): Side | null =>
  run ? { runs, failures, exitCode: run.exitCode, tests: run.tests } : null;

function objectionToChecks(reports: CheckReport[], suite: string | undefined): Objection | undefined {
  const broken = reports.filter(({ status }) => status === "broken");
  const what = unique(broken.map(({ kind }) => `the ${kind}`)).join(" and ");
  if (broken.length > 0)
    return objectionOf(`the patch breaks ${what}: ${firstFew(unique(broken.flatMap(({ details }) => details)), 10)}`);
  const given = suite ? reports.find(({ kind }) => kind === "suite")?.run : undefined;
  const hasEnded = !given || given.result === "passed" || given.result === "failed";
  return hasEnded ? undefined : objectionOf(`the suite did not run to its end (${given.result})`);
}

/** One call of `prove`. */
interface Proving {
  copy: ProvingCopy;
  subject: Subject;
  options: ProveOptions;
  started: number;
}

/** Each side is built first. A script that loads a bundle would otherwise see the same one on both. */
async function compareSides(
  { copy, subject, options }: Proving,
  sides: Contents[],
  reports: CheckReport[],
): Promise<Comparison | null> {
  if (!options.compare) return null;
  const outputs: string[] = [];
  let exitCode = 0;
  for (const files of sides) {
    copy.reset(files);
    for (const { command } of passedBuilds(reports)) await copy.run([command]);
    const run = await copy.run([options.compare], { folder: subject.naming.folder });
    exitCode = run.exitCode;
    outputs.push(`${logOf(run, copy.path).replace(/\n?$/, "\n")}exit ${run.exitCode}\n`);
  }
  return { differences: differingLines(outputs[0] ?? "", outputs[1] ?? ""), exitCode };
}

/** `isFinal` is false while another foundation may do better. */
type Attempt = ProofResult & { isFinal: boolean };

/** Proves a patch on the foundation that the copy stands on: its own test, then the project's checks, then its parts. */
async function proveHere(proving: Proving, facts: ProofFacts): Promise<Attempt> {
  const { copy, subject, options, started } = proving;
  const { patch, naming, task } = facts;
  const isChange = task !== "bug";
  const split = splitPatch(patch, naming, treeAt(subject.tree), isChange);
  const hasFix = split.fix.length + split.build.length > 0;
  if (patch.length === 0 || (!hasFix && !isChange))
    return {
      ...refusal({ ...facts, ...filesOf(split, []) }, objectionOf(nothingToProve(patch, facts.base), "no fix")),
      isFinal: true,
    };

  const whole = sideOf(patch, "after");
  const run: Runner = (files, seconds) => {
    copy.reset(files);
    return copy.run(naming.command, { folder: naming.folder, seconds, variables: options.variables });
  };
  const hasTest = naming.command.length > 0;
  const trial = hasTest ? await tryFix(split, whole, run, options) : noTrial(split);
  const { fix, without, runs, failures } = trial;
  const lesser = isChange && trial.objection ? LESSER_VERDICTS[trial.objection.kind] : undefined;
  const fixed = lesser && hasTest ? await run(whole) : trial.with;
  const testObjection = lesser ? fixed && objectionToPass(fixed) : trial.objection;
  const passed = testObjection ? undefined : fixed;

  const suite = subject.suite?.command;
  const { findsChecks } = subject;
  const request = { ...options, copy, patch, tests: split.tests, naming, suite, findsChecks, started };
  const { reports, changedTests } =
    !testObjection && (findsChecks || suite) ? await checkPatch({ ...request, own: passed }) : UNCHECKED;
  const objection = testObjection ?? objectionToChecks(reports, suite);
  const asksForMore = passed && !objection && findsChecks && !lesser && failures === runs && !options.skipsUntested;
  const untested = asksForMore ? await untestedParts(fix, whole, run, passed.seconds) : [];
  const compared = await compareSides(proving, [withoutFix(whole, fix), whole], reports);
  const failing = unique(without?.names.failed.length ? without.names.failed : (without?.failing ?? []));

  const found = {
    ...facts,
    ...filesOf(split, fix),
    failing: lesser ? [] : failing.slice(0, 200),
    assertion: lesser ? [] : without?.assertion,
    without: sideOfRun(without, runs, failures),
    with: sideOfRun(fixed, lesser ? 1 : runs, 0),
    checks: reports.map(({ run: _run, details, ...outcome }) => ({ ...outcome, details: details.slice(0, 50) })),
    changedTests,
    untested,
  };
  const proof = seal(found, objection ? "Unproven" : (lesser ?? "Verified"), objection?.reason);
  MADE_HERE.set(proof, options.variables ? "with an agent's variables" : "by itself");
  const last = fixed ?? without;
  const wasStopped = testObjection && last && isStoppedBySandbox(last, copy.path);
  return {
    proof,
    wasStopped,
    objection,
    fix,
    without: without ?? null,
    with: fixed ?? null,
    reports,
    compared,
    isFinal: !testObjection,
  };
}

const uncommittedIn = (checkout: string, base: string): string[] => [
  ...differencesFrom(checkout, base).map(({ path }) => path),
  ...hiddenEditsIn(checkout),
];

/** A patch that names a copy by its path would break once that is gone. */
function namesOurFolder({ after }: Patch[number], options: CopyOptions): boolean {
  const folder = ownTempFolder(options.machine);
  return [folder, realPath(folder)].some((name) => bytesOf(after).includes(name));
}

/** The same change, made to what the copy stands on. */
async function proveRebased(proving: Proving, facts: ProofFacts): Promise<Attempt> {
  const { patch, overlaps } = rebasePatch(facts.patch, proving.copy.reader());
  if (overlaps.length === 0) return proveHere(proving, { ...facts, patch: changesOnly(patch) });
  return {
    ...refusal(facts, objectionOf(`the patch overlaps other work at ${firstFew(overlaps, 8)}`)),
    isFinal: false,
  };
}

/**
 * Proves a patch on its base commit. One that does not hold there is tried on top of the user's uncommitted work, as the bug
 * may lie in that.
 */
export async function prove(copy: ProvingCopy, subject: Subject, options: ProveOptions): Promise<ProofResult> {
  const proving = { copy, subject, options, started: Date.now() };
  const tied = subject.patch.find((change) => namesOurFolder(change, options));
  if (tied) return refusal(subject, objectionOf(`${tied.path} names the scratch by its path; use a relative one`));
  if (subject.ranOn === "working files") {
    copy.standOn({ commit: undefined, keepsDatabase: true });
    return proveHere(proving, subject);
  }
  copy.standOn({ commit: subject.base || undefined });
  const onCommit = await proveRebased(proving, subject);
  const uncommitted = onCommit.isFinal || !subject.mayLean ? [] : uncommittedIn(subject.checkout, subject.base);
  if (uncommitted.length === 0) return onCommit;
  copy.standOn({ commit: undefined });
  const onTop = await proveRebased(proving, { ...subject, ranOn: "working files", uncommitted });
  return onTop.with?.result === "passed" || (onTop.without && !onCommit.without) ? onTop : onCommit;
}
