import { limitGit, shortCommit } from "../core/git";
import type { Machine } from "../core/machine";
import { firstFew } from "../core/values";
import { proveOptions } from "../fix/options";
import { DEFAULT_SECONDS, withoutNames } from "../instruments/check";
import { ProvingCopy } from "../patch/proof/copy";
import { gateOf } from "../patch/proof/gates";
import { type ProofResult, prove } from "../patch/proof/prove";
import { isProven } from "../patch/proof/record";
import { refusalLines } from "../patch/proof/refusal";
import { subjectOf } from "../patch/proof/subject";
import { proofLine, proofLines } from "../patch/proof/text";
import { type Comparison, similarPlaces } from "../patch/proof/thoroughness";
import { expireScratches } from "../patch/scratch";
import { scratchAround } from "../patch/scratch/store";
import { latestProofIn, recordVerdict } from "../patch/waiting";
import { restoreSwept } from "../patch/waiting/freshness";
import { command, JSON_FLAG } from "./command";
import { IN_FLAG, TIMEOUT_FLAG, workplace } from "./instrument";
import { note, print, printJson, progress } from "./terminal";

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

export const verify = command({
  summary: "Prove a fix: its tests must fail without it, and pass with it",
  operands: "-- COMMAND...",
  flags: {
    base: {
      type: "string",
      hint: "REV",
      description: "The commit before the fix (default HEAD if tracked code is modified, else HEAD~1)",
    },
    fix: { type: "list", hint: "PATHS", description: "Take only these for the fix" },
    test: { type: "list", hint: "PATHS", description: "Count these as tests too, and keep them in both runs" },
    repeat: { type: "count", hint: "N", description: "Run each side this often, for a test that is flaky" },
    suite: {
      type: "string",
      hint: "CMD",
      effect: "runs",
      description: "The tests that the patch must not break, in place of those found",
    },
    compare: {
      type: "string",
      hint: "CMD",
      effect: "runs",
      description: "Run this without the fix and with it, and print what differs",
    },
    ...IN_FLAG,
    ...TIMEOUT_FLAG,
    ...JSON_FLAG,
  },
  examples: [
    "away-team verify -- npm test",
    "away-team verify --base main --suite pytest -- pytest tests/test_cart.py",
    "away-team verify --compare 'node /tmp/inputs.js' -- node --test test/cart.test.js",
    "away-team verify --fix src/queue.go --repeat 20 -- go test -run Drain ./...",
  ],
  async run({ flags, operands, machine: outer }) {
    const { base, fix, test: tests, repeat, suite, compare, timeout: seconds = DEFAULT_SECONDS } = flags;
    limitGit(seconds);
    const machine = await workplace(flags, outer);
    const swept = putBackSweptFiles(machine);
    const subject = subjectOf({ command: operands, base, fix, tests }, machine);
    const options = { ...proveOptions(machine, subject.checkout, progress), seconds, repeat, suite, compare };
    using copy = await ProvingCopy.open(subject.checkout, options);
    const result = await prove(copy, subject, options);
    const { proof } = result;
    recordVerdict(machine, proof);
    expireScratches(machine);
    const similar = isProven(proof) ? similarPlaces(result.fix, subject.tree) : [];
    const notes = [...swept, ...copy.notes];
    if (flags.json) printJson(jsonOf(result, similar, notes));
    else {
      note(...notes);
      const lookalikes =
        similar.length > 0
          ? ["These places look like the lines that were mended:", ...similar.map((place) => `  ${place}`)]
          : [];
      print(
        ...comparisonLines(result.compared),
        ...lookalikes,
        ...(isProven(proof) ? proofLines(proof) : refusalLines(result)),
      );
    }
    return isProven(proof) ? 0 : 1;
  },
});
