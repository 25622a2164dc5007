import { UsageError } from "../core/errors";
import { limitGit } from "../core/git";
import { MAX_REPORT_LENGTH } from "../core/roles";
import { tempFilesIn } from "../fence/temp-files";
import { DEFAULT_SECONDS } from "../instruments/check";
import { askPipeline } from "../pipeline/mailbox";
import { NOBODY } from "../pipeline/parts";
import { verifyAlone } from "../pipeline/verify";
import { scratchAround } from "../scratch/records";
import { command, JSON_FLAG } from "./command";
import { IN_FLAG, printOut, TIMEOUT_FLAG, workplace } from "./instrument";
import { progress } from "./progress";
import { optionalTextFrom } from "./terminal";

export const verify = command({
  meta: { description: "Prove a fix: its tests must fail without it, and pass with it" },
  operands: "-- [COMMAND...]",
  args: {
    base: {
      type: "string",
      valueHint: "REV",
      description: "The commit before the fix (default HEAD if tracked code is modified, else HEAD~1)",
    },
    fix: { type: "string", holds: "list", valueHint: "PATHS", description: "Take only these for the fix" },
    test: {
      type: "string",
      holds: "list",
      valueHint: "PATHS",
      description: "Count these as tests too, and keep them in both runs",
    },
    feature: {
      type: "boolean",
      description: "It is no bug, so Tested or Checked is enough, and COMMAND may be left out",
    },
    repeat: {
      type: "string",
      holds: "count",
      valueHint: "N",
      description: "Run each side this often, for a test that is flaky",
    },
    suite: {
      type: "string",
      valueHint: "CMD",
      effect: "runs",
      description: "More tests that the patch must not break",
    },
    compare: {
      type: "string",
      valueHint: "CMD",
      effect: "runs",
      description: "Run this without the fix and with it, and print what differs",
    },
    report: { type: "boolean", description: "Under `fix`: the agent's report is on standard input" },
    expect: { type: "string", valueHint: "TEXT", description: "With --report: part of the failure that shows the bug" },
    ...IN_FLAG,
    ...TIMEOUT_FLAG,
    ...JSON_FLAG,
  },
  examples: [
    "away-team verify -- npm test",
    "away-team verify --feature -- npm test",
    "away-team verify --base main --suite pytest -- pytest tests/test_cart.py",
    "away-team verify --compare 'node /tmp/inputs.js' -- node --test",
    "away-team verify --fix src/queue.go --repeat 20 -- go test -run Drain ./...",
  ],
  async run({ flags, operands, machine: outer }) {
    const { base, fix, test: tests, repeat, suite, compare, timeout: seconds = DEFAULT_SECONDS } = flags;
    if (operands.length === 0 && !flags.feature) throw new UsageError("COMMAND is missing.");
    limitGit(seconds);
    const machine = await workplace(flags, outer);
    const request = {
      kind: "verify" as const,
      cwd: machine.cwd,
      command: operands,
      base,
      fix,
      tests,
      isFeature: flags.feature,
      repeat,
      suite,
      compare,
      tempFiles: tempFilesIn(compare ?? "", machine),
      seconds,
      report: flags.report ? await optionalTextFrom([], "report", MAX_REPORT_LENGTH * 4) : undefined,
      expected: flags.expect,
    };
    const answer = scratchAround(machine, machine.cwd) && (await askPipeline(request, machine));
    return printOut(answer ?? (await verifyAlone(request, { machine, user: { ...NOBODY, progress } })), flags.json);
  },
});
