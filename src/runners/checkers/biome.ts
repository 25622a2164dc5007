import { hasFlag, withFlags, withoutOptions } from "../command";
import { findingsInLog } from "../formats/findings";
import type { Runner } from "../runner";
import { startsAs } from "../runner";

const ERROR = /^::error title=(?<text>[^,]+),file=(?<file>[^,]+),line=(?<line>\d+)/gm;

export const biome: Runner = {
  name: "biome",
  kind: "lint",
  recognises: startsAs("biome check", "biome ci", "biome lint", "biome format"),
  fixes: (argv) => hasFlag(argv, "--apply", "--apply-unsafe"),
  reporting: (command) =>
    withFlags(
      withoutOptions(command, "--reporter", "--max-diagnostics"),
      "--reporter=github",
      "--max-diagnostics=65535",
    ),
  results: (ran) => findingsInLog(ran, ERROR),
};
