import { hasFlag } from "../command";
import { findingsInLog } from "../formats/findings";
import type { Runner } from "../runner";
import { startsAs } from "../runner";

const UNFORMATTED = /^(?:\[(?:warn|error)\] )?(?<file>[^\s:]+\.\w+)(?:$|: (?<text>\w*Error.*))/gm;

export const prettier: Runner = {
  name: "prettier",
  kind: "lint",
  recognises: startsAs("prettier"),
  fixes: (argv) => hasFlag(argv, "-w"),
  reporting: (command) => command,
  results: (ran) => findingsInLog(ran, UNFORMATTED),
};
