import * as v from "valibot";
import { shortCommit } from "../core/git";
import type { Machine } from "../core/machine";
import type { Parsed } from "../core/record";
import { optionalText, texts } from "../core/record";
import { firstFew } from "../core/values";
import { withoutNames } from "../instruments/check";
import { ProvingCopy } from "../proof/copy";
import type { ProofResult, ProveOptions } from "../proof/prove";
import { prove } from "../proof/prove";
import { refusalLines } from "../proof/refusal";
import type { Subject } from "../proof/subject";
import { patchToProve } from "../proof/subject";
import type { Comparison } from "../proof/thoroughness";
import { similarPlaces } from "../proof/thoroughness";
import type { Purpose } from "../scratch/records";
import { scratchAround } from "../scratch/records";
import { gateOf } from "../store/gates";
import { isProven } from "../store/proof";
import { proofLine, proofLines } from "../store/proof-text";
import { latestProofIn, recordVerdict } from "../waiting";
import { restoreSwept } from "../waiting/freshness";
import { expireScratches } from "../waiting/scratches";
import type { Printout } from "./mailbox";
import { proveOptions } from "./options";
import type { Pipeline } from "./parts";

// What `verify` does, in its own process or in the pipeline's.

export const verifySchema = v.object({
  kind: v.literal("verify"),
  cwd: v.string(),
  command: texts,
  base: optionalText,
  fix: texts,
  tests: texts,
  isFeature: v.boolean(),
  repeat: v.optional(v.number()),
  suite: optionalText,
  compare: optionalText,
  seconds: v.number(),
  variables: v.optional(v.record(v.string(), v.string())),
});

function jsonOf(
  { proof, without, with: fixed, reports, compared }: ProofResult,
  similar: string[],
  notes: string[],
): object {
  const suite = proof.suite && reports.find(({ kind }) => kind === "suite");
  const proven = isProven(proof);
  return {
    proof: proven ? proofLine(proof) : `Not proof: ${proof.reason}.`,
    id: proven ? proof.id : null,
    proven,
    verdict: proof.verdict,
    reason: proof.reason ?? null,
    base: shortCommit(proof.base),
    fixFiles: proof.fixFiles,
    testFiles: proof.testFiles,
    without: without && withoutNames(without),
    with: fixed && withoutNames(fixed),
    suite: suite?.run ? { ...withoutNames(suite.run), broken: suite.status === "broken" ? suite.details : [] } : null,
    checks: proof.checks,
    changedTests: proof.changedTests,
    gate: gateOf(proof) ?? null,
    untested: proof.untested,
    similar,
    compared: compared?.differences ?? null,
    notes,
  };
}

function comparisonLines(compared: Comparison | null): string[] {
  if (!compared) return [];
  const { differences, exitCode } = compared;
  if (differences.length > 0) return ["Output that differs (- without the fix, + with it):", ...differences];
  const advice =
    exitCode === 0
      ? "If that command needs a build, it must hold one."
      : `It fails on both, with exit code ${exitCode}.`;
  return [`The compared output is the same on both sides. ${advice}`];
}

function putBackSweptFiles(machine: Machine): string[] {
  const scratch = scratchAround(machine, machine.cwd);
  const swept = scratch ? restoreSwept(scratch, latestProofIn(scratch, machine)) : [];
  if (swept.length === 0) return [];
  return [
    `${firstFew(swept, 5)} had vanished, as when the temp folder is swept, and is back. To delete a file, use \`git rm\`.`,
  ];
}

export async function proveAndRecord(
  subject: Subject,
  options: ProveOptions,
): Promise<ProofResult & { notes: string[] }> {
  using copy = await ProvingCopy.open(subject.checkout, options);
  const result = await prove(copy, subject, options);
  recordVerdict(options.machine, result.proof);
  return { ...result, notes: copy.notes };
}

export async function verifyWork(
  request: Parsed<typeof verifySchema>,
  {
    user,
    signal,
    purpose,
    ...given
  }: Pick<Pipeline, "machine" | "user"> & { signal?: AbortSignal; purpose?: Purpose | undefined },
): Promise<{ result: ProofResult; printout: Printout }> {
  const { cwd, seconds, repeat, compare, variables, suite } = request;
  const machine = { ...given.machine, cwd };
  const swept = putBackSweptFiles(machine);
  const subject = { ...patchToProve(request, machine, purpose), suite: suite ? { command: suite } : undefined };
  const options = proveOptions({ machine, user, checkout: subject.checkout });
  const result = await proveAndRecord(subject, { ...options, seconds, repeat, compare, variables, signal });
  expireScratches(machine);
  const similar = result.objection ? [] : similarPlaces(result.fix, subject.tree);
  const notes = [...swept, ...result.notes];
  const lines = [
    ...comparisonLines(result.compared),
    ...(similar.length > 0 ? ["These places look like the lines that were mended:"] : []),
    ...similar.map((place) => `  ${place}`),
    ...(result.objection ? refusalLines(result) : proofLines(result.proof)),
  ];
  return {
    result,
    printout: { lines, notes, json: jsonOf(result, similar, notes), exitCode: result.objection ? 1 : 0 },
  };
}
