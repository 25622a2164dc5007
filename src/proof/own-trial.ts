import { kindOf } from "../core/files";
import { sideOf } from "../patch/content";
import type { EarnedWord, ProofFacts } from "../store/proof";
import type { Objection } from "./judge";
import { NEVER_FAILED, objectionToPass } from "./judge";
import type { ProofCall } from "./options";
import { runOwnTest } from "./own-test";
import type { Split, Withheld } from "./split";
import type { Trial, TrialPlan } from "./trial";
import { runTrial } from "./trial";

// The first part of a proof: the patch's own test, without the fix and with it.

/** What the patch's own test has shown. A change that has none has no trial. */
export interface Tested {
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

export async function runOwn(
  { copy, options }: ProofCall,
  { patch, naming, task }: ProofFacts,
  split: Split,
): Promise<Tested> {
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
