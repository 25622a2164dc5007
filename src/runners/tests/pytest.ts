import { isTest } from "../../core/files";
import { words } from "../../core/values";
import { commandAt, withFiles, withFlags } from "../command";
import { junitOutcomes } from "../formats/junit";
import { hasPythonSettings, pythonOf } from "../project";
import type { Outcome } from "../results";
import { COVERAGE, failedAside, notLoaded } from "../results";
import type { Runner } from "../runner";
import { PYTHON_MANIFEST, startsAs } from "../runner";

const VALUED = words("-c --rootdir --cov --cov-config --ignore --ignore-glob --deselect --basetemp -p -o");
/** pytest's exit codes for a run that reached its end: all passed, some failed, and there were none. */
const ENDED = [0, 1, 5];

/** A traceback's own lines, without the source and the values that pytest prints around them. */
function essenceOf(message: string): string {
  const lines = message.split("\n").filter((line) => /^(E |>|\S+:\d+:( |$)|Expected|Got)/.test(line));
  return lines.length > 0 ? lines.join("\n") : message;
}

function asOutcome(outcome: Outcome): Outcome {
  const message = essenceOf(outcome.message);
  // A file that did not load is given as a case with no class.
  return outcome.status === "failed" && !outcome.id.includes("::")
    ? notLoaded(outcome.file ?? outcome.id, message)
    : { ...outcome, message };
}

export const pytest: Runner = {
  name: "pytest",
  kind: "suite",
  manifest: PYTHON_MANIFEST,
  sources: /\.py$/,
  selectors: ["-k", "-m"],
  recognises: startsAs("pytest", "py.test", "pytest-3"),
  reporting: (command, file) =>
    withFlags(
      command,
      `--junitxml=${file}`,
      "-o",
      "junit_family=xunit1",
      "--continue-on-collection-errors",
      "--maxfail=0",
    ),
  results({ file, log, exitCode }) {
    const outcomes = junitOutcomes(file)?.map(asOutcome);
    const coverage = /^FAIL Required test coverage.*/m.exec(log)?.map((line) => failedAside(COVERAGE, line)) ?? [];
    const wasStopped = /^!+ (_pytest\.outcomes\.Exit|stopping after|Interrupted)/m.test(log);
    return outcomes && { outcomes: [...outcomes, ...coverage], isComplete: ENDED.includes(exitCode) && !wasStopped };
  },
  usual(project) {
    const isNamed =
      hasPythonSettings(project, "pytest", "pytest.ini", "conftest.py") ||
      /pytest/.test(project.read("pyproject.toml"));
    const isForAnother = project.has("tests/runtests.py") || (project.has("manage.py") && !isNamed);
    return isForAnother ? undefined : [commandAt(project.folder, [...pythonOf(project), "-m", "pytest"])];
  },
  narrowed: (command, files) => withFiles(command, files.filter(isTest), 1, VALUED),
};
