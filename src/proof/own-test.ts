import { sumOf } from "../core/values";
import { toolOf } from "../runners";
import type { Command } from "../runners/command";
import { commandAt, lineOf } from "../runners/command";
import { COVERAGE, isFailure, isGreen, notLoaded, WHOLE } from "../runners/results";
import { filesIn, stepsOf } from "../steps";
import { isSetUp, kindOfStep, whyLeftOut } from "../steps/programs";
import { typedCommands } from "../steps/shell";
import type { Step } from "../steps/step";
import type { Place, Run, RunOptions } from "./execute";
import { execute } from "./execute";

// The patch's own test is whatever was typed after `--`.

export interface OwnRun extends Run {
  /** The run of each of its steps, by `keyOfCommand`. A check that is one of those need not run again. */
  steps: Map<string, Run>;
}

/** The same for two commands that do the same, whichever script holds them. */
export const keyOfCommand = (command: Command): string => lineOf(command);

/** A test script may also lint, or upload its coverage. That is no part of one test, and is left to the checks. */
function stepsOfTest(typed: Command[], place: Place): Command[] {
  const files = filesIn(place.path);
  return typed.flatMap((command) => {
    const steps = stepsOf([command], files);
    const hasRunner = steps.some((step) => toolOf(step.command)?.runner.kind === "suite");
    const isNeeded = (step: Step): boolean => {
      const kind = kindOfStep(step, "suite");
      return kind === "suite" || kind === "build" || isSetUp(step.command, kind) ? !whyLeftOut(step.command) : false;
    };
    return hasRunner ? steps.filter(isNeeded).map((step) => step.command) : [command];
  });
}

function joined(runs: Run[], last: Run, wasLastStep: boolean): Run {
  const known = runs.filter((run) => run === last || run.isKnown).flatMap(({ results }) => results.outcomes);
  // Where a type checker stops the tests, they did not build.
  const stopsTests = !wasLastStep && last.isKnown && !last.tests;
  const outcomes = known
    .filter(({ id }) => id !== COVERAGE)
    .filter(({ id, status }, _at, all) => id !== WHOLE || status !== "passed" || all.length === 1)
    .map((each) => (stopsTests && isFailure(each) ? notLoaded(each.file, each.message) : each));
  const results = { outcomes, isComplete: last.results.isComplete };
  const missedOnlyCoverage = last.result === "failed" && isGreen(results);
  const counted = runs.findLast(({ tests }) => tests);
  return {
    ...last,
    results,
    result: missedOnlyCoverage ? "passed" : last.result,
    tests: last.tests ?? counted?.tests ?? null,
    seconds: sumOf(runs, ({ seconds }) => seconds),
    isKnown: runs.some(({ isKnown }) => isKnown),
  };
}

/** Runs a command's steps in turn, as a shell would, until one fails. */
export async function runOwnTest(
  typed: string[],
  folder: string,
  place: Place,
  options: RunOptions = {},
): Promise<OwnRun> {
  const found = stepsOfTest(typedCommands(typed, folder), place);
  const [first = commandAt(folder, typed), ...rest] = found;
  let last = await execute(first, place, options);
  const runs = [last];
  for (const command of rest) {
    if (last.result !== "passed") break;
    last = await execute(command, place, options);
    runs.push(last);
  }
  const steps = new Map(runs.map((run, at) => [keyOfCommand(found[at] ?? first), run]));
  return { ...joined(runs, last, runs.length > rest.length), steps };
}
