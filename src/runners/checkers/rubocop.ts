import { commandAt, hasFlag, withFlags, withoutOptions, withoutSwitches } from "../command";
import { findingsInLog } from "../formats/findings";
import type { Runner } from "../runner";
import { startsAs } from "../runner";

export const rubocop: Runner = {
  name: "rubocop",
  kind: "lint",
  recognises: startsAs("rubocop"),
  fixes: (argv) => hasFlag(argv, "-a", "-A", "--autocorrect", "--autocorrect-all", "--auto-correct"),
  reporting: (command) =>
    withFlags(withoutOptions(withoutSwitches(command, "-F", "--fail-fast"), "-f", "--format"), "--format=emacs"),
  results: (ran) => findingsInLog(ran),
  usual: ({ folder, has }) => (has(".rubocop.yml") ? [commandAt(folder, ["rubocop"])] : undefined),
};
