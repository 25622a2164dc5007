import type { CheckResult } from "../instruments/check/result";
import { verdictLine } from "../instruments/check/verdict";
import { checkLine, hiddenLines, partsLines } from "../store/proof-text";
import { describeFailures } from "./failures";
import type { ProofResult } from "./result";

const HINTS = {
  stale: "If the tests load built files, put the build in the command.",
  feature: "If it is no bug but a feature, a setting or a text, add --feature: it can then be Tested or Checked.",
  temp: "If the runner is set to ignore the temp folder, in which the copy lies, set TMPDIR to a folder of another name.",
  copy: "If the tests cannot run in a copy, prove it in place: `away-team check -- COMMAND` before the fix and after it.",
  commit:
    "This ran on the commit: ignored and skipped files are as the checkout has them, whatever was done to them here.",
  sandbox:
    "The host's sandbox may have stopped the test. If it starts a server, report as you would otherwise, but say that it is not proven: it is run again outside.",
};

const serverHint = (ports: number[]): string =>
  `A server of the user's listens on port ${ports.join(", ")}, with the checkout's code. If the test uses that port, it must be stopped first.`;

function hintsFor({ proof, objection, without, with: fixed, wasStopped }: ProofResult): string[] {
  const last = fixed ?? without;
  if (last?.refusal) return [];
  if (last?.result === "no-tests" || /^No tests? (files )?found/m.test(last?.output ?? "")) return [HINTS.temp];
  if (wasStopped) return [HINTS.sandbox];
  if (objection?.kind === "never failed") return [HINTS.stale, HINTS.feature];
  if (objection?.kind === "set-up" && proof.origin.kind === "scratch") return [HINTS.commit, HINTS.feature];
  if (!last || last.result === "passed") return [];
  if (proof.origin.kind === "scratch") return [HINTS.commit];
  return last.setupProblem ? [HINTS.copy] : [];
}

const MAX_FAILURE_LINES = 60;

/** One mistake may fail a hundred tests, and the first few show it. The last line says where the log is. */
function failureLines(run: CheckResult): string[] {
  const more = run.excerpt.length - MAX_FAILURE_LINES;
  return [...run.excerpt.slice(0, MAX_FAILURE_LINES), ...(more > 0 ? [`… ${more} more lines`] : []), verdictLine(run)];
}

/** Why a patch is not proven, with all that is needed to mend it. */
export function refusalLines(result: ProofResult): string[] {
  const { proof, reports } = result;
  const broken = reports.filter(({ status }) => status === "broken");
  // Of a check, only the failures that the patch brought are shown.
  const shown = broken.map(({ run, broken: fresh = [] }) => run && { ...run, ...describeFailures(fresh, run.output) });
  const runs = broken.length > 0 ? shown : [result.with ?? result.without];
  const failures = runs.flatMap((run) => (run && run.result !== "passed" ? failureLines(run) : []));
  // The last line names what is broken, so here it is enough to say which command shows it.
  const others = reports
    .filter(({ status, kind }) => status !== "passed" && status !== "pending" && kind !== "CI")
    .map((report) => checkLine(broken.includes(report) ? { ...report, details: [] } : report));
  return [
    ...partsLines(proof),
    ...(result.setUpLog ?? []),
    ...failures,
    ...(broken.length > 0 || result.without ? hiddenLines(proof) : []),
    ...others,
    ...(result.servedPorts ? [serverHint(result.servedPorts)] : []),
    ...hintsFor(result),
    `Not proof: ${proof.reason}.`,
  ];
}
