import { withFlags, withoutOptions, withoutSwitches } from "../command";
import { findingsInLog } from "../formats/findings";
import type { Runner } from "../runner";
import { startsAs } from "../runner";

export const clippy: Runner = {
  name: "clippy",
  kind: "lint",
  recognises: startsAs("cargo clippy"),
  reporting: (command) =>
    withFlags(
      withoutOptions(withoutSwitches(command, "--keep-going"), "--message-format"),
      "--message-format=short",
      "--keep-going",
    ),
  results: (ran) => findingsInLog(ran),
};
