import { isTest, stemOf } from "../../core/files";
import { commandAt, withFlags, withoutSwitches } from "../command";
import { junitOutcomesBelow } from "../formats/junit";
import { notLoaded } from "../results";
import type { Runner } from "../runner";
import { startsAs } from "../runner";
import { lastWordsOf } from "../unknown";

const TEST_TASK = /(^|:)(test|check|build|\w+Test)$/;
const FAILED_TASK = /^Execution failed for task '(\S+)'/gm;

export const gradle: Runner = {
  name: "Gradle",
  kind: "suite",
  manifest: /^build\.gradle(\.kts)?$/,
  sources: /\.(java|kt|scala|groovy)$/,
  selectors: ["--tests", "-x"],
  recognises: (argv) => startsAs("gradle", "gradlew")(argv) && argv.some((word) => TEST_TASK.test(word)),
  reporting: (command) =>
    withFlags(
      withoutSwitches(command, "--fail-fast", "--continue", "-q", "--quiet", "--console"),
      "--continue",
      "--console=plain",
    ),
  results({ cwd, began, log, exitCode }) {
    const otherTasks = [...log.matchAll(FAILED_TASK)]
      .map(([, task = ""]) => task)
      .filter((task) => !TEST_TASK.test(task));
    const hasReachedTests = otherTasks.length === 0 && /^(> Task )?:\S*test/im.test(log);
    // A task that is up to date leaves its earlier report, which still holds.
    const outcomes = junitOutcomesBelow(cwd, "**/test-results/*/TEST-*.xml", hasReachedTests ? 0 : began);
    if (exitCode !== 0 && outcomes.length === 0 && !hasReachedTests) return undefined;
    const unbuilt = otherTasks.map((task) => notLoaded(task, lastWordsOf(log)));
    return {
      outcomes: [...outcomes, ...unbuilt],
      isComplete: hasReachedTests && !/Test Executor \d+' finished with non-zero/.test(log),
    };
  },
  usual({ folder, above }) {
    const wrapper = above("gradlew");
    return [commandAt(folder, [wrapper === undefined ? "gradle" : `${wrapper || "./"}gradlew`, "test"])];
  },
  narrowed(command, files) {
    const task = /^src\/(\w+Test)\//.exec(files[0] ?? "")?.[1]?.replace("commonTest", "jvmTest") ?? "test";
    if (!files.every(isTest) || command.argv.at(-1) !== "test") return undefined;
    return {
      ...command,
      argv: [...command.argv.slice(0, -1), task, ...files.flatMap((file) => ["--tests", stemOf(file)])],
    };
  },
};
