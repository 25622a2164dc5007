import { withFlags, withoutOptions, withoutSwitches } from "../command";
import type { Outcome } from "../results";
import type { Runner } from "../runner";
import { startsAs } from "../runner";

const RESULT = /^ +(PASS|FAIL|SIG\w+|TIMEOUT|ABORT|LEAK) \[.*?\] (?:\(.*?\) )?(.+)$/gm;

export const nextest: Runner = {
  name: "cargo nextest",
  kind: "suite",
  sources: /\.rs$/,
  recognises: startsAs("cargo nextest run"),
  reporting: (command) =>
    withFlags(
      withoutOptions(withoutSwitches(command, "--fail-fast", "--no-fail-fast"), "--status-level"),
      "--no-fail-fast",
      "--status-level=pass",
    ),
  results({ log }) {
    // Its summary lists the failures again.
    const [ran = "", summary] = log.split(/^ +Summary \[/m);
    const outcomes = [...ran.matchAll(RESULT)].map(
      ([, word, id = ""]): Outcome => ({
        id,
        status: word === "PASS" || word === "LEAK" ? "passed" : "failed",
        message: "",
      }),
    );
    return summary === undefined ? undefined : { outcomes, isComplete: !/^.*\d+\/\d+ tests? run/.test(summary) };
  },
};
