import { isTest } from "../../core/files";
import { withFiles } from "../command";
import { tapResults } from "../formats/tap";
import type { Runner } from "../runner";
import { programName, startsAs } from "../runner";

const FLAGS: Record<string, string[]> = { tap: ["--reporter=tap", "--no-bail"], bats: ["--tap"] };

/** The runners whose own report is TAP. */
export const tap: Runner = {
  name: "TAP",
  kind: "suite",
  sources: /\.([cm]?[jt]sx?|bats)$/,
  recognises: startsAs("tape", "tap", "qunit", "bats"),
  reporting: (command) => ({
    ...command,
    argv: command.argv.toSpliced(1, 0, ...(FLAGS[programName(command.argv[0])] ?? [])),
  }),
  results: ({ log }) => tapResults(log),
  narrowed: (command, files) => withFiles(command, files.filter(isTest), 1, ["-r", "--require"]),
};
