import { changesOnly, sideOf } from "../content";
import { rebasePatch } from "../merge";
import type { ProvingCopy } from "./copy";
import { type Objection, objectionOf, objectionToPass } from "./judge";
import { type ProofResult, type ProveOptions, prove } from "./prove";
import type { Proof } from "./record";
import { subjectOfProof } from "./subject";

// A proof that was made earlier, or in an agent's shell, is borne out before anything rests on it.

/** Whether all must be proven again for this commit. If not, one run of the patch's own test is enough. */
export const needsProvingAgain = (proof: Proof, commit: string): boolean =>
  proof.version === 1 || proof.base !== commit || proof.wasStopped || proof.code !== undefined;

export function proveShowing(
  step: string,
  ...[copy, subject, options]: Parameters<typeof prove>
): Promise<ProofResult> {
  options.progress?.(step);
  return prove(copy, subject, options).finally(() => options.progress?.(undefined));
}

export function proveAgain(
  copy: ProvingCopy,
  proof: Proof,
  commit: string,
  options: ProveOptions & { mayLean: boolean },
): Promise<ProofResult> {
  const { runs = 1, failures = 1 } = proof.without ?? {};
  const isFlaky = failures > 0 && failures < runs;
  const subject = subjectOfProof(proof, copy.checkout, commit, options.mayLean);
  const repeat = isFlaky ? runs * 2 : 1;
  return proveShowing("Proving the patch again", copy, subject, { ...options, repeat, suite: proof.suite?.command });
}

/** Runs a patch's own test once more, in this process's environment: the agent's shell may have set anything. */
export async function runTestAgain(
  copy: ProvingCopy,
  proof: Proof,
  { progress }: ProveOptions,
): Promise<(Objection & { excerpt: string[] }) | undefined> {
  const { naming, ranOn, base } = proof;
  copy.standOn({ commit: ranOn === "commit" ? base : undefined });
  const { patch } = rebasePatch(proof.patch, copy.reader());
  copy.reset(sideOf(changesOnly(patch), "after"));
  progress?.("Running the patch's test");
  const run = await copy.run(naming.command, { folder: naming.folder });
  progress?.(undefined);
  const hasFewerPasses = ranOn === "commit" && (run.tests?.passed ?? 0) < (proof.with?.tests?.passed ?? 0);
  const objection = objectionToPass(run) ?? (hasFewerPasses && objectionOf("fewer tests pass than in the proof"));
  if (!objection) return undefined;
  const reason = `run again, with none of the agent's variables, ${objection.reason}`;
  return { ...objection, reason, excerpt: run.assertion };
}
