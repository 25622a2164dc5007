import { isTest } from "../../core/files";
import { words } from "../../core/values";
import { withFiles, withFlags, withoutOptions, withoutSwitches } from "../command";
import { jestReport } from "../formats/jest-json";
import { failedAside } from "../results";
import type { Runner } from "../runner";
import { SCRIPT_SOURCES, startsAs } from "../runner";

const VALUED = words("-c --config -r --root --dir --project --exclude --environment");

export const vitest: Runner = {
  name: "Vitest",
  kind: "suite",
  sources: SCRIPT_SOURCES,
  selectors: ["-t", "--testNamePattern", "--shard", "--project"],
  recognises: (argv) => startsAs("vitest")(argv) && argv[1] !== "bench",
  reporting(command, file) {
    const plain = withoutOptions(
      withoutSwitches(command, "--bail", "--watch", "-w", "--run", "--ui", "-u", "--update"),
      "--reporter",
      "--outputFile",
    );
    return withFlags(plain, "--run", "--bail=0", "--reporter=default", "--reporter=json", `--outputFile.json=${file}`);
  },
  results(ran) {
    const found = jestReport(ran);
    if (!found) return undefined;
    // The report leaves out errors that no test caught, and a worker that died.
    const stray = [...ran.log.matchAll(/^⎯+ (?:Unhandled (?:Rejection|Error)|Uncaught Exception) ⎯+\n([^⎯]*)/gm)];
    const errors = stray.map(([, message = ""]) => failedAside("an error outside any test", message));
    return {
      outcomes: [...found.outcomes, ...errors],
      isComplete: !errors.some(({ message }) => /worker|channel closed/i.test(message)),
    };
  },
  narrowed(command, files) {
    const once = command.argv[1] === "run" ? command : { ...command, argv: command.argv.toSpliced(1, 0, "run") };
    return withFiles(once, files.filter(isTest), 2, VALUED);
  },
};
