import { limitGit } from "../core/git";
import { DEFAULT_SECONDS } from "../instruments/check";
import { verdictLine } from "../instruments/check/verdict";
import { NEVER_FAILED } from "../patch/proof/judge";
import { partsLines, proofLine, proofLines } from "../patch/proof/record";
import { subjectOf } from "../patch/proof/subject";
import { type Verified, verifyFix } from "../patch/proof/verify";
import { expireScratches } from "../patch/scratch";
import { command, JSON_FLAG } from "./command";
import { IN_FLAG, TIMEOUT_FLAG, workplace } from "./instrument";
import { note, print, printJson, progress } from "./terminal";

const HINTS = {
  stale: "If the tests load built files, put the build in the command.",
  copy: "If the tests cannot run in a copy, prove it in place: `away-team check -- COMMAND` before the fix and after it.",
};

function refusalLines(verified: Verified): string[] {
  const last = verified.suite ?? verified.with ?? verified.without;
  const hint = verified.reason === NEVER_FAILED ? [HINTS.stale] : last?.setupProblem ? [HINTS.copy] : [];
  return [
    ...partsLines(verified),
    ...(last && last.result !== "passed" ? [...last.excerpt, verdictLine(last)] : []),
    ...hint,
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
    suite: { type: "string", hint: "CMD", effect: "runs", description: "Wider tests, which the patch must not break" },
    ...IN_FLAG,
    ...TIMEOUT_FLAG,
    ...JSON_FLAG,
  },
  examples: [
    "away-team verify -- npm test",
    "away-team verify --base main --suite pytest -- pytest tests/test_cart.py",
    "away-team verify --fix src/queue.go --repeat 20 -- go test -run Drain ./...",
  ],
  async run({ flags, operands, machine: outer }) {
    const { base, fix, test: tests, repeat, suite, timeout: seconds = DEFAULT_SECONDS } = flags;
    limitGit(seconds);
    const machine = await workplace(flags, outer);
    const subject = subjectOf({ command: operands, base, fix, tests }, machine);
    const { record, ...verified } = await verifyFix(subject, { machine, seconds, progress, repeat, suite });
    expireScratches(machine);
    const proof = record ? proofLine(record) : `Not proof: ${verified.reason}.`;
    if (flags.json) printJson({ proof, id: record?.id ?? null, ...verified });
    else {
      note(...verified.notes);
      print(...(record ? proofLines(record) : [...refusalLines({ ...verified, record }), proof]));
    }
    return record ? 0 : 1;
  },
});
