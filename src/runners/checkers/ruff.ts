import { commandAt, hasFlag, withEnv, withFlags, withoutOptions } from "../command";
import { findingsInLog } from "../formats/findings";
import { hasPythonSettings } from "../project";
import type { Runner } from "../runner";
import { startsAs } from "../runner";

const UNFORMATTED = /^(?:Would reformat: (?<file>.+)|(?<file>\S+?):\d+:\d+: unformatted.*)$/gm;

const formats = (argv: string[]): boolean => argv[1] === "format";

export const ruff: Runner = {
  name: "ruff",
  kind: "lint",
  recognises: startsAs("ruff"),
  fixes: (argv) => formats(argv) && !hasFlag(argv, "--check"),
  reporting(command) {
    const concise = withEnv(withoutOptions(command, "--output-format"), { RUFF_OUTPUT_FORMAT: "concise" });
    // Its settings may say that it always fixes.
    return formats(command.argv) ? concise : withFlags(concise, "--no-fix");
  },
  results: (ran) => findingsInLog(ran, formats(ran.argv) ? UNFORMATTED : undefined),
  usual: (project) =>
    hasPythonSettings(project, "ruff", "ruff.toml", ".ruff.toml")
      ? [commandAt(project.folder, ["ruff", "check"])]
      : undefined,
};
