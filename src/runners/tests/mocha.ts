import { isTest } from "../../core/files";
import { words } from "../../core/values";
import { withFiles, withFlags, withoutOptions, withoutSwitches } from "../command";
import { eventResults, reporterFor } from "../formats/events";
import type { Runner } from "../runner";
import { SCRIPT_SOURCES, startsAs } from "../runner";

const VALUED = words("-r --require --config --import --loader --file --ignore --exclude --opts --package");

export const mocha: Runner = {
  name: "Mocha",
  kind: "suite",
  sources: SCRIPT_SOURCES,
  selectors: ["-g", "--grep", "-f", "--fgrep"],
  recognises: startsAs("mocha", "_mocha", "ts-mocha"),
  reporting(command, file) {
    const plain = withoutOptions(withoutSwitches(command, "-b", "--bail", "-w", "--watch"), "-R", "--reporter");
    return withFlags(plain, "--no-bail", "--reporter", reporterFor(file, "mocha.cjs"));
  },
  results: ({ file }) => eventResults(file),
  narrowed: (command, files) => withFiles(command, files.filter(isTest), 1, VALUED),
};
