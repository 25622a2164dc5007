import { isTest } from "../../core/files";
import { withFiles, withFlags, withoutSwitches } from "../command";
import { eventResults, reporterFor } from "../formats/events";
import type { Runner } from "../runner";
import { SCRIPT_SOURCES, startsAs } from "../runner";

export const jasmine: Runner = {
  name: "Jasmine",
  kind: "suite",
  sources: SCRIPT_SOURCES,
  selectors: ["--filter"],
  recognises: startsAs("jasmine"),
  reporting: (command, file) =>
    withFlags(withoutSwitches(command, "--fail-fast", "--reporter"), `--reporter=${reporterFor(file, "jasmine.cjs")}`),
  results: ({ file }) => eventResults(file),
  narrowed: (command, files) => withFiles(command, files.filter(isTest), 1),
};
