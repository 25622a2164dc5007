import { shortCommit } from "../core/git";
import { firstFew, plural } from "../core/values";
import type { Contents, Patch } from "../patch/content";
import { pathsIn, sideOf } from "../patch/content";
import { shellCommand } from "../runners/command";
import type { Proof, ProofFacts } from "../store/proof";
import { allowanceFor } from "./allowance";
import type { Checked } from "./checks";
import { buildsFor, checkPatch } from "./checks";
import type { CheckReport } from "./checks/check";
import type { CheckRequest } from "./checks/checking";
import { execute } from "./execute";
import { objectionOf } from "./judge";
import type { ProofCall } from "./options";
import { CHECK_SECONDS } from "./options";
import { runOwn } from "./own-trial";
import type { ProofResult } from "./result";
import { refusal, resultOf } from "./result";
import { isStoppedBySandbox } from "./sandbox";
import type { Split, Withheld } from "./split";
import { sharesTests, splitPatch } from "./split";
import type { Comparison } from "./thoroughness";
import { differingLines, untestedParts } from "./thoroughness";
import { treeAt } from "./tree";
import { runsAgain, withoutFix } from "./trial";

// One try at a proof, on the foundation that the copy stands on.

const UNCHECKED: Checked = { reports: [], changedTests: [], seconds: { checks: 0, oldTests: 0 } };

function filesOf(split: Split, fix: Withheld[]): Pick<Proof, "fixFiles" | "testFiles"> {
  const keptBuild = split.build.filter((change) => !fix.includes(change));
  const shared = fix.filter(sharesTests);
  return { fixFiles: pathsIn(fix), testFiles: pathsIn([...split.tests, ...keptBuild, ...shared]) };
}

function nothingToProve(patch: Patch, base: string): string {
  const changed = patch.length > 0 ? `only ${plural(patch.length, "test file")}` : "nothing";
  const hint = patch.length > 0 ? "; if one is part of the product, name it with --fix" : "";
  return `${changed} changed since ${shortCommit(base)}, so there is no fix to prove${hint}`;
}

/** Each side is built first. A script that loads a bundle would otherwise see the same one on both. */
async function compareSides({ copy, subject, options }: ProofCall, sides: Contents[]): Promise<Comparison | null> {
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
export type Attempt = ProofResult & { isFinal: boolean };

/** Proves a patch on the foundation that the copy stands on: its own test, then the project's checks, then its parts. */
export async function proveHere(proving: ProofCall, given: ProofFacts): Promise<Attempt> {
  const { copy, subject, options } = proving;
  const { patch, naming, task, base, ranOn } = given;
  const split = splitPatch(patch, naming, treeAt(subject.tree), task !== "bug");
  if (patch.length === 0 || (split.fix.length + split.build.length === 0 && task === "bug")) {
    const objection = objectionOf(nothingToProve(patch, base), "no fix");
    // A fix that takes a draft's mistake back is no change to the commit.
    return { ...refusal({ ...given, ...filesOf(split, []) }, objection), isFinal: false };
  }

  const whole = sideOf(patch, "after");
  const tested = await runOwn(proving, given, split);
  const facts = { ...given, ...filesOf(split, tested.fix) };
  const compared = await compareSides(proving, [withoutFix(whole, tested.fix), whole]);
  const hasVariables = Object.keys(options.variables ?? {}).length > 0;
  const resultWith = (reports: CheckReport[], more?: Partial<ProofFacts>, latest = tested): ProofResult => ({
    ...resultOf({ ...facts, ...more }, latest, reports, hasVariables, copy.secrets),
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
    own: hasVariables ? undefined : tested.trial?.with,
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
