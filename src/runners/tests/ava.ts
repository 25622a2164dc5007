import { isTest } from "../../core/files";
import { withFiles, withFlags, withoutSwitches } from "../command";
import { tapResults } from "../formats/tap";
import type { Outcome } from "../results";
import { notLoaded } from "../results";
import type { Runner } from "../runner";
import { SCRIPT_SOURCES, startsAs } from "../runner";

const DIED = /^(\S+) exited (with|due)/;
const UNCAUGHT = /^(Uncaught exception|Unhandled rejection|\S+\.[cm]?[jt]sx?:\d+$)/;

/** AVA reports a file that died as further tests: one for the error, and one for the exit. */
function asOutcome(outcome: Outcome, _at: number, all: Outcome[]): Outcome[] {
  const { id } = outcome;
  const file = DIED.exec(id)?.[1];
  const uncaught = all.filter((each) => UNCAUGHT.test(each.id));
  if (file) return [notLoaded(file, uncaught.map(({ message }) => message).join("\n"))];
  if (uncaught.includes(outcome) && all.some((each) => DIED.test(each.id))) return [];
  // Whether a title starts with its file depends on how many files were run.
  return [{ ...outcome, id: id.replace(/^.* › /, ""), isAside: UNCAUGHT.test(id) || /^No tests found| hook/.test(id) }];
}

export const ava: Runner = {
  name: "AVA",
  kind: "suite",
  sources: SCRIPT_SOURCES,
  selectors: ["-m", "--match"],
  recognises: startsAs("ava"),
  reporting: (command) =>
    withFlags(
      withoutSwitches(
        command,
        "--fail-fast",
        "-w",
        "--watch",
        "-u",
        "--update-snapshots",
        "-t",
        "--tap",
        "-v",
        "--verbose",
      ),
      "--tap",
      "--no-fail-fast",
    ),
  results({ log }) {
    const results = tapResults(log);
    const outcomes = results?.outcomes.flatMap(asOutcome) ?? [];
    const wasCutOff = /process\.exit|Exiting due|timed out|no new tests completed|exited (with|due)/i.test(log);
    return results && { outcomes, isComplete: results.isComplete && !wasCutOff };
  },
  narrowed: (command, files) => withFiles(command, files.filter(isTest), 1, ["--config"]),
};
