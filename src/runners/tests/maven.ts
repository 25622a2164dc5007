import { posix } from "node:path";
import { isTest, stemOf } from "../../core/files";
import { commandAt, hasFlag, withFlags } from "../command";
import { junitOutcomesBelow } from "../formats/junit";
import { folderFrom } from "../project";
import { failedAside, notLoaded } from "../results";
import type { Runner } from "../runner";
import { startsAs } from "../runner";
import { lastWordsOf } from "../unknown";

export const maven: Runner = {
  name: "Maven",
  kind: "suite",
  manifest: /^pom\.xml$/,
  sources: /\.(java|kt|scala)$/,
  selectors: ["-Dtest", "-pl"],
  recognises: (argv) =>
    startsAs("mvn", "mvnw")(argv) &&
    hasFlag(argv, "test", "verify", "package") &&
    !/skipTests|test\.skip|\b(deploy|install)\b/.test(argv.join(" ")),
  // A module whose tests fail must not keep those that need it from being tested.
  reporting: (command) => withFlags(command, "--batch-mode", "--fail-at-end", "-Dmaven.test.failure.ignore=true"),
  results({ cwd, began, log, exitCode }) {
    const outcomes = junitOutcomesBelow(cwd, "**/{surefire,failsafe}-reports/TEST-*.xml", began);
    const unbuilt = log.includes("COMPILATION ERROR")
      ? [notLoaded(undefined, log.slice(log.indexOf("COMPILATION ERROR")))]
      : [];
    const hasDied = /forked VM terminated|Crashed tests/.test(log);
    const crash = hasDied ? [failedAside("the tests' JVM", lastWordsOf(log))] : [];
    if (exitCode !== 0 && outcomes.length + crash.length === 0) return undefined;
    return { outcomes: [...outcomes, ...unbuilt, ...crash], isComplete: exitCode === 0 && !hasDied };
  },
  /** A module is built from the top, with the modules that it needs. */
  usual({ folder, has }) {
    let up = "";
    while (has(`${up}../pom.xml`)) up += "../";
    const top = folderFrom(folder, up);
    const module = up
      ? ["-pl", posix.relative(`/${top}`, `/${folder}`), "-am", "-Dsurefire.failIfNoSpecifiedTests=false"]
      : [];
    return [commandAt(top, [has(`${up}mvnw`) ? "./mvnw" : "mvn", "test", ...module])];
  },
  narrowed: (command, files) =>
    files.every(isTest) ? withFlags(command, `-Dtest=${files.map(stemOf).join(",")}`) : undefined,
};
