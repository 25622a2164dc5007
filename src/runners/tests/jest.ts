import { isTest } from "../../core/files";
import { words } from "../../core/values";
import { withFiles, withFlags, withoutOptions, withoutSwitches } from "../command";
import { jestReport } from "../formats/jest-json";
import type { Runner } from "../runner";
import { SCRIPT_SOURCES, startsAs } from "../runner";

const VALUED = words(
  "-c --config --rootDir --roots --projects --env --testEnvironment --setupFiles --setupFilesAfterEnv --testPathIgnorePatterns",
);

export const jest: Runner = {
  name: "Jest",
  kind: "suite",
  sources: SCRIPT_SOURCES,
  selectors: ["-t", "--testNamePattern", "--shard", "--selectProjects"],
  recognises: startsAs("jest", "react-scripts test", "craco test"),
  reporting(command, file) {
    const plain = withoutSwitches(command, "-b", "--bail", "--watch", "--watchAll", "-u", "--updateSnapshot", "--json");
    return withFlags(
      withoutOptions(plain, "--outputFile"),
      "--bail=0",
      "--watchAll=false",
      "--json",
      `--outputFile=${file}`,
    );
  },
  results(ran) {
    const found = jestReport(ran);
    if (!found) return /^No tests found/m.test(ran.log) ? { outcomes: [], isComplete: true } : undefined;
    const lostWorker = found.outcomes.some(({ message }) => /jest worker (process|encountered)/i.test(message));
    return { outcomes: found.outcomes, isComplete: !found.report.wasInterrupted && !lostWorker };
  },
  narrowed: (command, files) => withFiles(command, files.filter(isTest), command.argv[1] === "test" ? 2 : 1, VALUED),
};
