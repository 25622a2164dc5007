import { plural } from "../core/values";
import { DEFAULT_SECONDS } from "../instruments/check";
import { type Repeated, repeatCheck } from "../instruments/check/repeat";
import type { CheckResult } from "../instruments/check/result";
import { verdictLine } from "../instruments/check/verdict";
import { checkInPlace, type InPlaceVerdict } from "../proof/in-place";
import { runsToProve } from "../proof/judge";
import { proofLines } from "../store/proof-text";
import { command, JSON_FLAG } from "./command";
import { IN_FLAG, TIMEOUT_FLAG, workplace } from "./instrument";
import { print, printJson } from "./terminal";

function showRepeated({ runs, failures, distinct, last }: Repeated, asJson: boolean): number {
  const shown = distinct[0]?.run ?? last;
  if (asJson) printJson({ ...shown, runs, failures, rate: failures / runs, distinct });
  else {
    for (const { count, run } of distinct.slice(0, 5))
      print(`## ${count} of ${runs}, as in ${run.log}`, ...run.assertion);
    const advice =
      failures > 0 && failures < runs ? ` Prove a fix with verify --repeat ${runsToProve(failures / runs)}.` : "";
    print(
      `Failed ${failures} of ${plural(runs, "run")} (${Math.round((100 * failures) / runs)}%), in ${plural(distinct.length, "distinct way")}.${advice}`,
    );
  }
  return shown.exitCode || Number(failures > 0);
}

function verdictLines(verdict: InPlaceVerdict | undefined): string[] {
  if (!verdict) return [];
  return verdict.kind === "proven" ? proofLines(verdict.proof) : [`Not proof: ${verdict.reason}.`];
}

export const check = command({
  meta: { description: "Run a test or build, and print only what failed" },
  operands: "-- COMMAND...",
  args: {
    repeat: {
      type: "string",
      holds: "count",
      valueHint: "N",
      description: "Run it this often, and print the failure rate and each distinct failure",
    },
    ...IN_FLAG,
    ...TIMEOUT_FLAG,
    ...JSON_FLAG,
  },
  examples: ["away-team check -- npm test", "away-team check --timeout 60 -- pytest tests/test_cart.py"],
  async run({ flags, operands, machine }) {
    const launch = { machine: await workplace(flags, machine), seconds: flags.timeout ?? DEFAULT_SECONDS };
    const runOnce = async (): Promise<CheckResult> => (await checkInPlace(operands, launch, false)).checked;
    if (flags.repeat) return showRepeated(await repeatCheck(flags.repeat, runOnce), flags.json);
    const { checked, verdict } = await checkInPlace(operands, launch);
    const lines = verdictLines(verdict);
    if (flags.json) printJson({ ...checked, proven: verdict?.kind === "proven", proof: lines.at(-1) ?? null });
    else print(...checked.excerpt, verdictLine(checked), ...lines);
    return checked.exitCode;
  },
});
