import { commandAt, withFlags, withoutOptions } from "../command";
import { findingsInLog } from "../formats/findings";
import type { Runner } from "../runner";
import { startsAs } from "../runner";

export const phpstan: Runner = {
  name: "phpstan",
  kind: "types",
  recognises: startsAs("phpstan"),
  reporting: (command) => withFlags(withoutOptions(command, "--error-format"), "--no-progress", "--error-format=raw"),
  results: (ran) => findingsInLog(ran),
  usual: ({ folder, has }) =>
    ["phpstan.neon", "phpstan.neon.dist"].some(has) ? [commandAt(folder, ["phpstan", "analyse"])] : undefined,
};
