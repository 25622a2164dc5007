import { posix } from "node:path";
import { isNamedAsTest } from "../../core/files";
import { bareArgv, toolOf } from "../../runners";
import type { Command } from "../../runners/command";
import { hasFlag } from "../../runners/command";
import type { Files } from "../../runners/project";
import { folderFrom, projectAt, pythonOf } from "../../runners/project";
import type { Runner } from "../../runners/runner";
import { stepsOf } from "../../steps";
import type { CiCommand } from "../../steps/ci";
import { DRIVES_BROWSER, kindOfStep, saysNothing, whyLeftOut } from "../../steps/programs";
import { isNamed } from "../split";

// The commands that a project gives its tools in tox and in CI. They hold the flags that matter to it.

export interface Declared {
  /** With the project's own launcher in place of tox's or CI's. */
  command: Command;
  runner: Runner;
}

/** How a tool is started here, whatever started it there. */
function localised(command: Command, files: Files): Declared | undefined {
  const tool = toolOf(command);
  if (!tool || whyLeftOut(command) || command.argv.some((word) => /[{$]/.test(word))) return undefined;
  const { runner, argv, launcher } = tool;
  const [program = "", ...rest] = argv;
  const python = pythonOf(projectAt(files, command.folder));
  const starts: Record<string, string[]> = {
    pytest: [...python, "-m", "pytest"],
    unittest: [...python, ...(program.endsWith(".py") ? [] : ["-m"]), program],
  };
  const start = starts[runner.name] ?? [...(launcher[0] === "bundle" ? launcher : []), program];
  return { runner, command: { ...command, argv: [...start, ...rest] } };
}

/** The tools that these commands come to. */
export const declaredIn = (commands: Command[], files: Files): Declared[] =>
  stepsOf(commands, files).flatMap(({ command }) => localised(command, files) ?? []);

/** Whether a command chooses only some of the tests, by a flag or by their paths. */
export function isSelective({ command, runner }: Declared, files: Files): boolean {
  const argv = toolOf(command)?.argv.slice(1) ?? [];
  if (hasFlag(argv, ...(runner.selectors ?? []))) return true;
  const pathOf = (word: string): string => folderFrom(command.folder, word.replace(/::.*|\.\.\.$|[^/]*\*.*/, ""));
  const named = argv.filter((word) => !word.startsWith("-") && files.has(pathOf(word))).map(pathOf);
  const tests = files.listed.filter(
    (path) => isNamedAsTest(path) && runner.sources?.test(path) && isNamed(path, [command.folder]),
  );
  return named.length > 0 && !tests.every((path) => isNamed(path, named) || posix.basename(path) === "conftest.py");
}

/** What CI checks, as a proof would name it. Steps that only set a runner up are left out. */
export function checksOfCi(ci: CiCommand[], files: Files): Command[] {
  return ci
    .flatMap(({ command }) => stepsOf([command], files).map((step) => ({ step, isOwn: step.command !== command })))
    .filter(({ step, isOwn }) => {
      const { command } = step;
      const why = whyLeftOut(command);
      const isCheckByName = /^(\.\/|(tox|nox|pre-commit|make|rake|just|cargo|golangci-lint)$)/.test(
        bareArgv(command.argv)[0] ?? "",
      );
      if (why) return why === DRIVES_BROWSER;
      return (
        toolOf(command) || ((isOwn || isCheckByName) && !saysNothing(command) && kindOfStep(step, "suite") !== "build")
      );
    })
    .map(({ step }) => step.command);
}
