import { isTest } from "../../core/files";
import { sumOf } from "../../core/values";
import { commandAt, withEnv, withFiles, withoutSwitches } from "../command";
import type { Outcome } from "../results";
import { failedAside, UNNAMED, unnamedPasses } from "../results";
import type { Runner } from "../runner";
import { startsAs } from "../runner";
import { unknownResults } from "../unknown";

/** With -v. What a test prints comes between its name and its time. */
const RESULT = /^([^\s#][^\n#]*#test_.*?) = (?:[\s\S]*?)\d+\.\d+ s = ([.FESB])$/gm;
const FAILURE = /^ *(?:\d+\) )?(?:Failure|Error):\n(.+?#test_.*?)(?: \[.*\])?:\n([\s\S]*?)(?=\n\n)/gm;
const SUMMARY = /^(\d+) (?:runs|tests), \d+ assertions, (\d+) failures, (\d+) errors, (\d+) skips/gm;

/** A spec is numbered by its place in the file, which a new one would change. */
const idOf = (name: string): string => name.replace(/#test_\d{4}_/, "#");

const isOneFile = (argv: string[]): boolean => startsAs("ruby")(argv) && argv.some(isTest);

/** Minitest has no report, so its text is read. Rake's test task may start another framework, which then counts by its exit code. */
export const minitest: Runner = {
  name: "Minitest",
  kind: "suite",
  manifest: /^Gemfile$/,
  sources: /\.rb$/,
  selectors: ["-n", "--name"],
  recognises: (argv) => startsAs("rails test", "rake test")(argv) || isOneFile(argv),
  reporting: (command) =>
    startsAs("rake")(command.argv)
      ? withEnv(command, { TESTOPTS: "-v" })
      : { ...command, argv: [...withoutSwitches(command, "-f", "--fail-fast").argv, "-v"] },
  results(ran) {
    const summaries = [...ran.log.matchAll(SUMMARY)].map((match) => match.slice(1).map(Number));
    if (summaries.length === 0)
      return ran.exitCode === 0 && /^# Running/m.test(ran.log) ? undefined : unknownResults(ran);
    const messages = new Map(
      [...ran.log.matchAll(FAILURE)].map(([, name = "", message = ""]) => [idOf(name), message]),
    );
    const failures = [...messages].map(([id, message]): Outcome => ({ id, status: "failed", message }));
    const others = [...ran.log.matchAll(RESULT)]
      .filter(([, , mark]) => mark === "." || mark === "S")
      .map(
        ([, name = "", mark]): Outcome => ({
          id: idOf(name),
          status: mark === "S" ? "skipped" : "passed",
          message: "",
        }),
      );
    const failed = sumOf(summaries, ([, failures = 0, errors = 0]) => failures + errors);
    const passed = sumOf(summaries, ([runs = 0, , , skips = 0]) => runs - skips) - failed;
    const unread = Array.from({ length: Math.max(0, failed - failures.length) }, () => failedAside(UNNAMED, ""));
    return {
      outcomes: [...failures, ...unread, ...(others.length > 0 ? others : unnamedPasses(passed))],
      isComplete: !/^Interrupted/m.test(ran.log),
    };
  },
  usual: ({ folder, has }) => [
    commandAt(folder, has("bin/rails") ? ["bin/rails", "test"] : ["bundle", "exec", "rake", "test"]),
  ],
  narrowed(command, files) {
    const [only = "", other] = files;
    if (!files.every(isTest)) return undefined;
    if (startsAs("rails")(command.argv)) return withFiles(command, files, 2);
    return other ? undefined : { ...command, argv: ["ruby", "-Ilib", "-Itest", only] };
  },
};
