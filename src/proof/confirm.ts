import { UserError } from "../core/errors";
import { NO_KEYS } from "../fence/keys";
import { changesOnly, sideOf } from "../patch/content";
import { rebasePatch, refuseOverlaps } from "../patch/merge";
import { withoutDatabaseVariables } from "../scratch/database";
import type { Proof } from "../store/proof";
import { isProven, seal } from "../store/proof";
import { checkPatch } from "./checks";
import type { Stage } from "./checks/bench";
import type { ProvingCopy } from "./copy";
import { setUpFor } from "./copy";
import type { Run } from "./execute";
import { objectionOf, objectionToPass } from "./judge";
import type { ProveOptions } from "./options";
import { CHECK_SECONDS } from "./options";
import { runOwnTest } from "./own-test";
import { prove } from "./prove";
import type { ProofResult } from "./result";
import { MADE_HERE, refusal } from "./result";
import { subjectOfProof } from "./subject";

// A stored proof is a file, which anyone may have written. So nothing lands on a proof that this process has not made.

declare const CONFIRMED: unique symbol;

/** Only `confirm` gives one, and `land` takes no other. */
export type Confirmed = Proof & { readonly [CONFIRMED]: true };

/** A proof that was not borne out. */
export class Refuted extends UserError {
  constructor(readonly result: ProofResult) {
    const assertion = result.with?.assertion ?? [];
    super(
      [
        `It was proven again, and the patch does not hold: ${result.proof.reason}.`,
        ...assertion,
        "Nothing was changed.",
      ].join("\n"),
    );
  }
}

export interface Confirming extends ProveOptions {
  /** The commit that it must hold on. */
  commit: string;
  /** Whether it may instead hold on top of the user's uncommitted work. */
  mayLean: boolean;
  /** False where another job has proven it, and none of its code may run here. */
  runsCode?: boolean | undefined;
}

function requirePass(proof: Proof, run: Run, how: string): void {
  const hasFewerPasses = proof.ranOn === "commit" && (run.tests?.passed ?? 0) < (proof.with?.tests?.passed ?? 0);
  const objection = objectionToPass(run) ?? (hasFewerPasses && objectionOf("fewer tests pass than in the proof"));
  if (objection) throw new Refuted({ ...refusal(proof, objectionOf(`${how}, ${objection.reason}`)), with: run });
}

/** The same patch on another commit, for one that cannot be proven there. */
function carriedOver(copy: ProvingCopy, proof: Proof, { commit, mayLean }: Confirming): Proof {
  copy.standOn({ commit });
  const { patch, overlaps } = rebasePatch(proof.patch, copy.reader());
  if (overlaps.length > 0 && mayLean && !isProven(proof)) return { ...proof, ranOn: "working files" };
  refuseOverlaps(overlaps);
  return { ...proof, ranOn: "commit", patch: changesOnly(patch) };
}

async function runWithoutVariables(copy: ProvingCopy, proof: Proof): Promise<void> {
  const { naming, ranOn, base } = proof;
  if (naming.command.length === 0) return;
  copy.standOn({ commit: ranOn === "commit" ? base : undefined, hasOwnLoopback: proof.hadOwnLoopback });
  const patch = changesOnly(rebasePatch(proof.patch, copy.reader()).patch);
  setUpFor(copy, patch);
  copy.reset(sideOf(patch, "after"));
  requirePass(
    proof,
    await runOwnTest(naming.command, naming.folder, copy),
    "run again, with none of the agent's variables",
  );
  MADE_HERE.set(proof, "by itself");
}

/** For a checkout that cannot be copied. Its checks cannot run without the patch, so one that fails has not ended. */
async function checkedInPlace(copy: ProvingCopy, proof: Proof, options: Confirming): Promise<Proof> {
  const { checkout, naming, patch } = proof;
  const { seconds, signal, mayRun } = options;
  const machine = withoutDatabaseVariables(options.machine, checkout);
  const stage: Stage = {
    path: checkout,
    runs: copy.runs,
    progress: (text) => copy.progress(text),
    launchOf: async (argv, _cwd, _options, own) => ({
      argv,
      env: own({ ...machine.env, ...NO_KEYS }),
      machine,
      seconds,
      signal,
    }),
  };
  const own = await runOwnTest(naming.command, naming.folder, stage);
  requirePass(proof, own, "in place");
  const request = { stage, checkout, patch, tests: [], naming, own, mayRun, findsChecks: true, keeping: undefined };
  const { reports } = await checkPatch({ ...request, seconds: options.checkSeconds ?? CHECK_SECONDS });
  return seal({ ...proof, checks: reports }, "Verified");
}

async function provenAgain(copy: ProvingCopy, proof: Proof, options: Confirming): Promise<Proof> {
  const { runs = 1, failures = 1 } = proof.without ?? {};
  const repeat = failures > 0 && failures < runs ? runs * 2 : 1;
  const subject = subjectOfProof(proof, copy.checkout, options.commit, options.mayLean);
  const result = await prove(copy, subject, { ...options, repeat, skipsExtras: true });
  if (result.objection) throw new Refuted(result);
  return result.proof;
}

async function borneOut(copy: ProvingCopy, proof: Proof, options: Confirming): Promise<Proof> {
  if (options.runsCode === false || !isProven(proof)) return carriedOver(copy, proof, options);
  if (proof.method === "in-place") {
    return carriedOver(copy, await checkedInPlace(copy, proof, options), options);
  }
  const made = proof.base === options.commit ? MADE_HERE.get(proof) : undefined;
  if (made === "with an agent's variables") await runWithoutVariables(copy, proof);
  return made ? proof : provenAgain(copy, proof, options);
}

/** The proof that holds on a commit. One that claims nothing, as it is Unproven, has nothing to bear out. */
export const confirm = async (copy: ProvingCopy, proof: Proof, options: Confirming): Promise<Confirmed> =>
  (await borneOut(copy, proof, options)) as Confirmed;
