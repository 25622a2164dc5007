import { isTest } from "../../core/files";
import { withFiles, withFlags, withoutOptions, withoutSwitches } from "../command";
import { junitOutcomes } from "../formats/junit";
import { notLoaded } from "../results";
import type { Runner } from "../runner";
import { SCRIPT_SOURCES, startsAs } from "../runner";

/** Bun's report leaves out a file that threw outside its tests. */
const STRAY_ERROR = /^(?:::group::)?(\S+):\n\n# Unhandled error between tests\n-+\n([\s\S]*?)^-+$/gm;

export const bunTest: Runner = {
  name: "bun test",
  kind: "suite",
  sources: SCRIPT_SOURCES,
  selectors: ["-t", "--test-name-pattern"],
  recognises: startsAs("bun test"),
  reporting(command, file) {
    const plain = withoutOptions(
      withoutSwitches(command, "--bail", "--watch", "-u", "--update-snapshots"),
      "--reporter",
      "--reporter-outfile",
    );
    return withFlags(plain, "--reporter=junit", `--reporter-outfile=${file}`);
  },
  results({ file, log }) {
    const stray = [...log.matchAll(STRAY_ERROR)].map(([, path, message = ""]) => notLoaded(path, message));
    const tests = junitOutcomes(file)?.filter(({ id }) => stray.length === 0 || id !== "(unhandled error)");
    return tests || stray.length > 0
      ? { outcomes: [...(tests ?? []), ...stray], isComplete: /^Ran \d+ tests? across/m.test(log) }
      : undefined;
  },
  narrowed: (command, files) => withFiles(command, files.filter(isTest), 2, ["--preload"]),
};
