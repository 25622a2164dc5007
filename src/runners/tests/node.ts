import { pathToFileURL } from "node:url";
import { isTest } from "../../core/files";
import { words } from "../../core/values";
import { withFiles, withoutOptions, withoutSwitches } from "../command";
import { eventResults, reporterFor } from "../formats/events";
import type { Runner } from "../runner";
import { SCRIPT_SOURCES, startsAs } from "../runner";
import { unknownResults } from "../unknown";

const VALUED = words("-r --require --import --loader --experimental-loader --env-file --test-global-setup");

/** Node's own runner. A test file that is run by itself may use it too, or may be a plain script. */
export const nodeTest: Runner = {
  name: "node:test",
  kind: "suite",
  sources: SCRIPT_SOURCES,
  selectors: ["--test-name-pattern", "--test-shard"],
  recognises: (argv) => startsAs("node", "tsx")(argv) && (argv.includes("--test") || isTest(argv.at(-1) ?? "")),
  reporting(command, file) {
    const plain = withoutOptions(
      withoutSwitches(command, "--watch", "--test-update-snapshots"),
      "--test-reporter",
      "--test-reporter-destination",
    );
    const reporter = pathToFileURL(reporterFor(file, "node.mjs")).href;
    return { ...plain, argv: plain.argv.toSpliced(1, 0, `--test-reporter=${reporter}`) };
  },
  results: (ran) => eventResults(ran.file) ?? (ran.argv.includes("--test") ? undefined : unknownResults(ran)),
  narrowed: (command, files) =>
    command.argv.includes("--test") ? withFiles(command, files.filter(isTest), 1, VALUED) : undefined,
};
