import { kindOf } from "../core/files";
import { shortCommit } from "../core/git";
import { ownTempFolder } from "../core/machine";
import { realPath } from "../core/read";
import { redact } from "../core/redact";
import { firstFew, plural, unique } from "../core/values";
import type { TempFiles } from "../fence/temp-files";
import { differencesFrom, hiddenEditsIn } from "../patch/baseline";
import { bytesOf, type Contents, changesOnly, isSame, type Patch, pathsIn, sideOf } from "../patch/content";
import { rebasePatch } from "../patch/merge";
import { shellCommand } from "../runners/command";
import { failuresIn } from "../runners/results";
import { DATABASE_SETTING } from "../scratch/database";
import type { CopyOptions } from "../scratch/fill";
import type { EarnedWord } from "../store/proof";
import { type Proof, type ProofFacts, type Side, seal } from "../store/proof";
import { allowanceFor } from "./allowance";
import type { Checked } from "./checks";
import { buildsFor, checkPatch } from "./checks";
import type { CheckReport } from "./checks/check";
import type { CheckRequest } from "./checks/checking";
import type { Foundation, ProvingCopy } from "./copy";
import { setUpFor } from "./copy";
import type { Run } from "./execute";
import { execute } from "./execute";
import { NEVER_FAILED, type Objection, objectionOf, objectionToPass } from "./judge";
import { runOwnTest } from "./own-test";
import { isStoppedBySandbox } from "./sandbox";
import { servedPorts } from "./served-ports";
import { SetUpFailed } from "./set-up";
import { type Split, splitPatch, type Withheld } from "./split";
import type { Subject } from "./subject";
import { type Comparison, differingLines, untestedParts } from "./thoroughness";
import { treeAt } from "./tree";
import type { TrialPlan } from "./trial";
import { runsAgain, runTrial, type Trial, withoutFix } from "./trial";

// The one prover. `verify`, `fix`, `land` and triage all come through `prove`.

const UNCHECKED: Checked = { reports: [], changedTests: [], seconds: { checks: 0, oldTests: 0 } };

/** How long a check may take, unless the user has set a limit. */
export const CHECK_SECONDS = 1800;

export interface ProveOptions extends CopyOptions, Pick<CheckRequest, "mayRun"> {
  repeat?: number | undefined;
  /** A command whose output is compared between the two sides. */
  compare?: string | undefined;
  /** The scripts in the temp folder that it names. */
  tempFiles?: TempFiles | undefined;
  /** What an agent's shell has set. It reaches the patch's own test, and no check. */
  variables?: Record<string, string> | undefined;
  checkSeconds?: number | undefined;
  /** Set in a process that has an agent at work. It then believes no result that it finds in a file. */
  hasAgent?: boolean | undefined;
  /** Leaves out the search for untested parts, and further runs of the test. */
  skipsExtras?: boolean;
  /** Told the proof as it stands, from the moment that the patch's own test has passed. */
  onProgress?(result: ProofResult): void;
}

/** A proof, and what else the one who asked for it should see. */
export interface ProofResult {
  proof: Proof;
  objection: Objection | undefined;
  fix: Withheld[];
  without: Run | null;
  with: Run | null;
  reports: CheckReport[];
  compared: Comparison | null;
  /** Whether a host's sandbox, and not the patch, may have made its test fail. */
  wasStopped?: boolean | undefined;
  /** The ports on which a server of the user's may have answered its test. */
  servedPorts?: number[];
  /** What an install or a generator said as it failed. */
  setUpLog?: string[];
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

/** One call of `prove`. */
interface Proving {
  copy: ProvingCopy;
  subject: Subject;
  options: ProveOptions;
}

/** What the patch's own test has shown. A change that has none has no trial. */
interface Tested {
  objection: Objection | undefined;
  earned: EarnedWord;
  fix: Withheld[];
  trial?: Trial;
  plan?: TrialPlan;
}

/** What a change may be called, where a bug's fix would be refused. */
const LESSER_WORDS: Partial<Record<Objection["kind"], EarnedWord>> = { "set-up": "Tested", "never failed": "Checked" };

/** Build files stay on both sides at first. They are taken for the fix only if the tests then show no bug. */
async function tryFix(
  split: Split,
  start: Omit<TrialPlan, "fix" | "isStrict">,
): Promise<{ trial: Trial; plan: TrialPlan }> {
  const hasBuild = split.build.length > 0;
  if (!hasBuild || split.fix.some(({ path }) => kindOf(path) !== "prose")) {
    const plan = { ...start, fix: split.fix, isStrict: false };
    const trial = await runTrial(plan);
    if (!hasBuild || trial.objection?.kind !== "never failed") return { trial, plan };
  }
  const plan = { ...start, fix: [...split.fix, ...split.build], isStrict: true };
  return { trial: await runTrial(plan), plan };
}

async function runOwn({ copy, options }: Proving, { patch, naming, task }: ProofFacts, split: Split): Promise<Tested> {
  if (naming.command.length === 0) {
    const fix = [...split.fix, ...split.build];
    return task === "bug"
      ? { objection: NEVER_FAILED, earned: "Unproven", fix }
      : { objection: undefined, earned: "Checked", fix };
  }
  const { repeat, variables } = options;
  const whole = sideOf(patch, "after");
  const run: TrialPlan["run"] = (files, seconds) => {
    copy.reset(files);
    return runOwnTest(naming.command, naming.folder, copy, { seconds, variables });
  };
  const { trial, plan } = await tryFix(split, { run, whole, repeat, seconds: options.seconds });
  const lesser = task !== "bug" && trial.objection ? LESSER_WORDS[trial.objection.kind] : undefined;
  if (!lesser) return { objection: trial.objection, earned: "Verified", fix: plan.fix, trial, plan };
  const fixed = await run(whole);
  return {
    objection: objectionToPass(fixed),
    earned: lesser,
    fix: plan.fix,
    trial: { ...trial, with: fixed, passes: 1 },
  };
}

function objectionToChecks(reports: CheckReport[], { trial }: Tested): Objection | undefined {
  const broken = reports.filter(({ status }) => status === "broken");
  const what = unique(broken.map(({ kind }) => `the ${kind}`)).join(" and ");
  const names = unique(broken.flatMap(({ details }) => details));
  if (broken.length > 0) return objectionOf(`the patch breaks ${what}: ${redact(firstFew(names, 10))}`);
  // The suite runs the patch's own test once more.
  const own = trial
    ? failuresIn(trial.without.results)
        .filter(({ isAside }) => !isAside)
        .map(({ id }) => id)
    : [];
  const flaky = reports
    .flatMap(({ status, details }) => (status === "flaky" ? details : []))
    .find((id) => own.includes(id));
  return flaky ? objectionOf(`${redact(flaky)} still fails at times with the fix`) : undefined;
}

const sideOfRun = (run: Run | undefined, runs = 0, failures = 0): Side | null =>
  run ? { runs, failures, exitCode: run.exitCode, tests: run.tests } : null;

/** The proof as things stand. */
function resultOf(facts: ProofFacts, tested: Tested, reports: CheckReport[], { options }: Proving): ProofResult {
  const { trial, fix, earned } = tested;
  const objection = tested.objection ?? objectionToChecks(reports, tested);
  const shown = earned === "Verified" ? trial?.without : undefined;
  const found = {
    ...facts,
    failing: shown?.failing.slice(0, 200),
    assertion: shown?.assertion,
    without: sideOfRun(trial?.without, trial?.runs, trial?.failures),
    with: sideOfRun(trial?.with, trial?.passes),
    checks: reports.map(({ kind, command, status, details }) => ({
      kind,
      command,
      status,
      details: details.slice(0, 50).map((each) => redact(each)),
    })),
  };
  const proof = seal(found, objection ? "Unproven" : earned, objection?.reason);
  MADE_HERE.set(
    proof,
    options.variables && Object.keys(options.variables).length > 0 ? "with an agent's variables" : "by itself",
  );
  return { proof, objection, fix, without: trial?.without ?? null, with: trial?.with ?? null, reports, compared: null };
}

/** Each side is built first. A script that loads a bundle would otherwise see the same one on both. */
async function compareSides({ copy, subject, options }: Proving, sides: Contents[]): Promise<Comparison | null> {
  if (!options.compare) return null;
  copy.lend(options.tempFiles ?? {});
  const outputs: string[] = [];
  let exitCode = 0;
  for (const files of sides) {
    copy.reset(files);
    for (const { command } of buildsFor(copy, subject.patch)) await execute(command, copy);
    const run = await execute(shellCommand(subject.naming.folder, options.compare), copy, { isPlain: true });
    exitCode = run.exitCode;
    outputs.push(`${run.output.replace(/\n?$/, "\n")}exit ${run.exitCode}\n`);
  }
  return { differences: differingLines(outputs[0] ?? "", outputs[1] ?? ""), exitCode };
}

/** `isFinal` is false while another foundation may do better. */
type Attempt = ProofResult & { isFinal: boolean };

/** Proves a patch on the foundation that the copy stands on: its own test, then the project's checks, then its parts. */
async function proveHere(proving: Proving, given: ProofFacts): Promise<Attempt> {
  const { copy, subject, options } = proving;
  const { patch, naming, task, base, ranOn } = given;
  const split = splitPatch(patch, naming, treeAt(subject.tree), task !== "bug");
  if (patch.length === 0 || (split.fix.length + split.build.length === 0 && task === "bug")) {
    const objection = objectionOf(nothingToProve(patch, base), "no fix");
    return { ...refusal({ ...given, ...filesOf(split, []) }, objection), isFinal: true };
  }

  const whole = sideOf(patch, "after");
  const tested = await runOwn(proving, given, split);
  const facts = { ...given, ...filesOf(split, tested.fix) };
  const compared = await compareSides(proving, [withoutFix(whole, tested.fix), whole]);
  const resultWith = (reports: CheckReport[], more?: Partial<ProofFacts>, latest = tested): ProofResult => ({
    ...resultOf({ ...facts, ...more }, latest, reports, proving),
    compared,
  });
  if (tested.objection) {
    const last = tested.trial?.with ?? tested.trial?.without;
    const refused = last?.refusal
      ? { ...tested, objection: objectionOf(`its test cannot run, since ${last.refusal}`) }
      : tested;
    return { ...resultWith([], {}, refused), wasStopped: last && isStoppedBySandbox(last), isFinal: false };
  }

  const { regenerated } = copy;
  if (regenerated) {
    const reason = `\`${regenerated.line}\` changes ${firstFew(regenerated.paths, 5)}, which the patch lacks; run it in the scratch`;
    return { ...resultWith([], {}, { ...tested, objection: objectionOf(reason) }), isFinal: true };
  }

  const { findsChecks } = subject;
  const suite = subject.suite?.command;
  if (!tested.trial || options.compare) copy.reset(whole);
  const request: CheckRequest = {
    ...{ stage: copy, checkout: copy.checkout, patch, tests: split.tests, naming, suite, findsChecks },
    own: Object.keys(options.variables ?? {}).length > 0 ? undefined : tested.trial?.with,
    seconds: options.checkSeconds ?? CHECK_SECONDS,
    keeping: {
      machine: copy.machine,
      foundation: JSON.stringify([
        copy.checkout,
        base,
        ranOn,
        copy.stamp,
        copy.fence,
        facts.hidden,
        facts.hadOwnLoopback,
        options.isUnwatched,
      ]),
      readsFiles: !options.hasAgent,
    },
    mayRun: options.mayRun,
    onProgress: (reports) => options.onProgress?.(resultWith(reports)),
  };
  const { reports, changedTests, seconds } = findsChecks || suite ? await checkPatch(request) : UNCHECKED;
  const checked = resultWith(reports, { changedTests });
  const { trial, plan } = tested;
  if (checked.objection || !trial?.with || !plan || options.skipsExtras) return { ...checked, isFinal: true };

  options.onProgress?.(checked);
  const mayRun = allowanceFor(trial, seconds);
  const asksForParts = findsChecks && trial.failures === trial.runs;
  const untested = asksForParts ? await untestedParts(plan, trial.with.seconds, mayRun) : [];
  const again = await runsAgain(trial, plan, mayRun);
  return {
    ...resultWith(reports, { changedTests, untested }, { ...tested, trial: again, objection: again.objection }),
    isFinal: true,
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
  const { copy } = proving;
  const rebased = rebasePatch(facts.patch, copy.reader());
  if (rebased.overlaps.length === 0) return proveSetUp(proving, { ...facts, patch: changesOnly(rebased.patch) });
  return {
    ...refusal(facts, objectionOf(`the patch overlaps other work at ${firstFew(rebased.overlaps, 8)}`)),
    isFinal: false,
  };
}

/** A failure to install or to generate is named as that. */
async function proveSetUp(proving: Proving, given: ProofFacts): Promise<Attempt> {
  const { copy } = proving;
  const withheld = pathsIn(given.patch).find(copy.withholds);
  if (withheld) {
    const reason = `${withheld} names a database, so the patch's version cannot be tested until the user runs \`git config ${DATABASE_SETTING} use\``;
    return { ...refusal(given, objectionOf(reason)), isFinal: true };
  }
  const { needs, lines } = setUpFor(copy, given.patch);
  const facts = { ...given, setUp: lines, newPackages: needs.newPackages, hidden: copy.hidden };
  try {
    return await proveHere(proving, facts);
  } catch (error) {
    if (!(error instanceof SetUpFailed)) throw error;
    return { ...refusal(facts, objectionOf(error.message)), setUpLog: error.lines, isFinal: true };
  }
}

/** A test that reuses a server would be answered by the user's own, which runs the checkout's code. */
async function proveApartFromServers(
  proving: Proving,
  facts: ProofFacts,
  foundation: Foundation,
  first: Attempt,
): Promise<Attempt> {
  const { copy, options } = proving;
  const ports = first.without && !first.isFinal ? servedPorts(copy.checkout, options.machine) : [];
  if (ports.length === 0) return first;
  if (!copy.fence.program || options.machine.platform !== "linux") return { ...first, servedPorts: ports };
  copy.standOn({ ...foundation, hasOwnLoopback: true });
  const apart = await (foundation.commit ? proveRebased : proveSetUp)(proving, { ...facts, hadOwnLoopback: true });
  return apart.isFinal ? apart : { ...first, servedPorts: ports };
}

/**
 * Proves a patch on its base commit. One that does not hold there is tried on top of the user's uncommitted work, as the bug
 * may lie in that.
 */
export async function prove(copy: ProvingCopy, subject: Subject, options: ProveOptions): Promise<ProofResult> {
  const proving = { copy, subject, options };
  const tied = subject.patch.find((change) => namesOurFolder(change, options));
  if (tied) return refusal(subject, objectionOf(`${tied.path} names the scratch by its path; use a relative one`));
  const isInCheckout = subject.ranOn === "working files";
  const foundation = isInCheckout ? { commit: undefined, keepsDatabase: true } : { commit: subject.base || undefined };
  copy.standOn(foundation);
  const first = await (isInCheckout ? proveSetUp : proveRebased)(proving, subject);
  const onCommit = await proveApartFromServers(proving, subject, foundation, first);
  const uncommitted = onCommit.isFinal || !subject.mayLean ? [] : uncommittedIn(subject.checkout, subject.base);
  if (uncommitted.length === 0) return onCommit;
  copy.standOn({ commit: undefined });
  const onTop = await proveRebased(proving, { ...subject, ranOn: "working files", uncommitted });
  return onTop.with?.result === "passed" || (onTop.without && !onCommit.without) ? onTop : onCommit;
}
