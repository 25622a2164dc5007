import { folderOf } from "../../core/files";
import type { Fields } from "../../core/values";
import { parseLine, textOrEmpty, unique } from "../../core/values";
import { commandAt, hasFlag, withoutSwitches } from "../command";
import type { Outcome, Results } from "../results";
import { failedAside, isFailure, notLoaded } from "../results";
import type { Runner } from "../runner";
import { startsAs } from "../runner";

const STATUSES: Record<string, Outcome["status"]> = { pass: "passed", fail: "failed", skip: "skipped" };
/** What ends a package's tests early. */
const DEATH = /^(panic: |fatal error: )/m;

const eventsIn = (log: string): Fields[] => log.split("\n").map((line) => parseLine(line) ?? { Output: `${line}\n` });

const printedBy = (events: Fields[]): string =>
  events
    .map(({ Output }) => textOrEmpty(Output))
    .filter((line) => !/^\s*(=== |--- )/.test(line))
    .join("");

function resultsOfPackage(name: string, events: Fields[], buildErrors: string): Results {
  const { "": own = [], ...tests } = Object.groupBy(events, ({ Test }) => textOrEmpty(Test));
  const ends = Object.entries(tests).map(([test, told = []]) => ({
    test,
    told,
    status: STATUSES[String(told.at(-1)?.Action)],
  }));
  const outcomes = ends.map(
    ({ test, told, status = "failed" }): Outcome => ({
      id: `${name}::${test}`,
      status,
      message: status === "failed" ? printedBy(told) : "",
    }),
  );
  const said = printedBy(own);
  if (/\[(build|setup) failed\]/.test(said))
    return { outcomes: [notLoaded(name, buildErrors + said)], isComplete: true };
  const hasFailed = own.at(-1)?.Action === "fail";
  const isUnexplained = hasFailed && !outcomes.some(isFailure);
  const hasDied = hasFailed && (isUnexplained || DEATH.test(printedBy(events)));
  const hasEnded = String(own.at(-1)?.Action) in STATUSES && ends.every(({ status }) => status);
  return {
    outcomes: isUnexplained ? [...outcomes, failedAside(`the package ${name}`, said)] : outcomes,
    isComplete: hasEnded && !hasDied,
  };
}

export const goTest: Runner = {
  name: "go test",
  kind: "suite",
  manifest: /^go\.mod$/,
  sources: /\.go$/,
  selectors: ["-run", "-short"],
  recognises: (argv) => startsAs("go test", "richgo test")(argv) && !hasFlag(argv, "-c", "-bench", "-fuzz"),
  reporting(command) {
    const plain = withoutSwitches(command, "-failfast", "-json");
    return { ...plain, argv: plain.argv.toSpliced(2, 0, "-json") };
  },
  results({ log }) {
    const { "": unbuilt = [], ...packages } = Object.groupBy(eventsIn(log), ({ Package }) => textOrEmpty(Package));
    const buildErrors = printedBy(unbuilt);
    const each = Object.entries(packages).map(([name, events = []]) => resultsOfPackage(name, events, buildErrors));
    // Before Go 1.24, a package that did not build has only a plain line.
    const older = [...buildErrors.matchAll(/^FAIL\t(\S+) \[(?:build|setup) failed\]/gm)].map(([, name]) =>
      notLoaded(name, buildErrors),
    );
    const outcomes = [...each.flatMap((results) => results.outcomes), ...older];
    return each.length + older.length > 0
      ? { outcomes, isComplete: each.every(({ isComplete }) => isComplete) }
      : undefined;
  },
  readable: (log) =>
    eventsIn(log)
      .map(({ Output }) => textOrEmpty(Output))
      .join(""),
  usual: ({ folder }) => [commandAt(folder, ["go", "test", "./..."])],
  narrowed(command, files) {
    const packages = unique(files.map((file) => `./${folderOf(file)}`));
    return { ...command, argv: [...command.argv.filter((word) => !/^\.(\/|$)/.test(word)), ...packages] };
  },
};
