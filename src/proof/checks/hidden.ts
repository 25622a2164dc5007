import { parse } from "unbash";
import { quoteShell } from "../../core/quote";
import { type Fields, textOf } from "../../core/values";
import { folderOf, nameOf, sourceText } from "../../instruments/files";
import { inFolder, projectAt } from "../../instruments/test-command";
import { calledScript, runnerIn, scriptsOf } from "../../instruments/test-command/scripts";
import { startFolderOf } from "./find";

// A package script stops at its first red step, and a runner may stop at its first red test. So a failure that was
// there before the patch can hide a new one. These are the commands that run what it hides.

const MAX_DEPTH = 4;

const LINTER = /^(npx )?(eslint|xo|standard|semistandard|jshint|biome|oxlint|prettier|tsd|tsc .*--noEmit)( |$)/;
const LINT_SCRIPT = /lint|type-?check/;
const CHANGES_SHELL = /^(cd|export|set|source|\.) /;
/** Tests that `runnerIn` does not know, since it could not point them at one file. */
const OTHER_TESTS = /(^|[\s/])(tape|uvu|qunit|borp)( |$)|(^| )(node|tsx) (.*[ /.])?(tests?|spec)\.[cm]?[jt]s( |$)/;

const STOP_FLAG = / (-b|--fail-fast|--bail([= ](\d+|true))?)(?= |$)/g;
const STOP_SETTING = /\b(bail|failFast)\b/;
const RUNNER_SETTINGS = /^(package\.json$|\.mocharc\.|mocha\.opts$|(jest|vitest|vite|ava)\.config\.)/;
const GO_ON_FLAGS: Record<string, string> = {
  mocha: "--no-bail",
  jest: "--bail=0",
  vitest: "--bail=0",
  ava: "--no-fail-fast",
};

interface Step {
  line: string;
  /** A step that is not known may build, or guard a database. So it is set-up, and no later test runs without it. */
  kind: "tests" | "lint" | "set-up";
}

/** The parts of `A && B`. A line of any other shape is one part. */
function chainOf(line: string): string[] {
  const statements = parse(line).commands;
  const chain = statements.length === 1 ? statements[0]?.command : undefined;
  if (chain?.type !== "AndOr" || chain.operators.includes("||")) return [line];
  return chain.commands.map(({ pos, end }) => line.slice(pos, end));
}

function kindOfLine(line: string): Step["kind"] {
  if (LINTER.test(line)) return "lint";
  return runnerIn(line) || OTHER_TESTS.test(line) ? "tests" : "set-up";
}

/** The steps of a line, with each script that holds tests spelled out. */
function stepsIn(whole: string, scripts: Fields, depth = 0): Step[] {
  return chainOf(whole).flatMap((line): Step | Step[] => {
    const name = calledScript(line, scripts);
    if (!name || depth === MAX_DEPTH) return { line, kind: kindOfLine(line) };
    const bodies = [`pre${name}`, name].flatMap((each) => textOf(scripts[each]) ?? []);
    const inner = bodies.flatMap((body) => stepsIn(body, scripts, depth + 1));
    if (inner.some(({ kind }) => kind === "tests")) {
      const needsOwnShell = inner.some((step) => CHANGES_SHELL.test(step.line));
      return needsOwnShell ? { line, kind: "tests" } : inner;
    }
    const isLint = LINT_SCRIPT.test(name) || inner.every(({ kind }) => kind === "lint");
    return { line, kind: isLint ? "lint" : "set-up" };
  });
}

/** A runner's line, changed where it would stop at the first failure. */
function goingOn(line: string, settingsStop: boolean): string {
  const flag = GO_ON_FLAGS[runnerIn(line) ?? ""];
  const bare = line.replace(STOP_FLAG, "");
  return flag && (settingsStop || bare !== line) ? `${bare} ${flag}` : line;
}

/** A line for each run of tests that may not get to its end when `command` is red. */
export function hiddenLines(command: string, scripts: Fields, settingsStop: boolean): string[] {
  const steps = stepsIn(command, scripts);
  return steps.flatMap(({ line, kind }, at) => {
    if (kind !== "tests") return [];
    const setUp = steps.slice(0, at).filter((step) => step.kind === "set-up");
    const unstopped = goingOn(line, settingsStop);
    const followsCheck = setUp.length < at;
    if (!followsCheck && unstopped === line) return [];
    return [...setUp.map((step) => step.line), unstopped].join(" && ");
  });
}

/** The same as commands for the top of the repository, each with the PATH that a package script has. */
export function hiddenCommands(root: string, files: string[], command: string): string[] {
  const { folder, rest } = startFolderOf(command);
  const project = projectAt(root, folder, "", "");
  const nearby = [folder, folder ? `${folder}/test` : "test"];
  const settingsStop = files
    .filter((path) => RUNNER_SETTINGS.test(nameOf(path)) && nearby.includes(folderOf(path)))
    .some((path) => STOP_SETTING.test(sourceText(root, path)));
  const lines = hiddenLines(rest, scriptsOf(project), settingsStop);
  return lines.map((line) => inFolder(folder, `npm exec -c ${quoteShell(line)}`));
}
