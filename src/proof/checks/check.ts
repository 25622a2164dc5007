import { changedByRunner, toolOf } from "../../runners";
import type { Command } from "../../runners/command";
import { lineOf } from "../../runners/command";
import type { Files, Project } from "../../runners/project";
import { ownProgram, projectAt, pythonOf } from "../../runners/project";
import type { Outcome } from "../../runners/results";
import { stepsOf } from "../../steps";
import { isSetUp, kindOfStep, saysNothing, whyLeftOut } from "../../steps/programs";
import type { Step, StepKind } from "../../steps/step";
import type { CheckOutcome } from "../../store/proof";
import type { Run } from "../execute";
import { keyOfCommand } from "../own-test";

/** One step that a patch must not break. */
export interface Check {
  kind: CheckOutcome["kind"];
  command: Command;
  /** As a proof names it: by the project's own command, where that has no other step. */
  label: string;
  /** The steps that must pass before it. */
  needs: Check[];
  /** Set when the user wrote it. */
  isGiven?: boolean | undefined;
  /** Set for a checker that the project has settings for, and that its CI is not seen to run. */
  isLeftOutOfCi?: boolean | undefined;
  /** Why it may not run. */
  leftOut?: string | undefined;
  /** Set when the patch takes it out of its script or recipe. If only Make knows its steps, the patch's version is what runs. */
  rewritten?: "the old one runs" | "the new one runs" | undefined;
}

/** The steps of one command of the project's. */
export interface CheckGroup {
  checks: Check[];
  /** What is tried if none of its tests can run. */
  instead?: CheckGroup | undefined;
}

export interface CheckReport extends CheckOutcome {
  /** Its first run with the patch, if it ran now. */
  run?: Run | undefined;
  /** The failures that the patch brought. */
  broken?: Outcome[];
  /** What passed, failed or was skipped with the patch. */
  outcomes?: Outcome[];
  seconds?: number;
}

export const isTestCheck = ({ kind }: Pick<Check, "kind">): boolean => kind === "nearest tests" || kind === "suite";

export const reportOf = (
  { kind, label }: Pick<Check, "kind" | "label">,
  status: CheckOutcome["status"],
  ...details: string[]
): CheckReport => ({
  kind,
  command: label,
  status,
  details,
});

/** Both sides of a patch. */
export interface Sides {
  base: Files;
  patched: Files;
}

const PYTHON_MANAGER = /^(uv|poetry|pdm|pipenv)$/;

/** A manager only chooses the environment. Where it is not installed, the one that is in use serves. */
function withoutAbsentManager(command: Command): Command {
  const [program = ""] = command.argv;
  const tool = PYTHON_MANAGER.test(program) && !Bun.which(program) ? toolOf(command) : undefined;
  return tool
    ? { ...command, argv: tool.launcher.includes("-m") ? ["python3", "-m", ...tool.argv] : tool.argv }
    : command;
}

/** A command with the project's own copy of its program, where there is one. */
function withOwnProgram(command: Command, project: Project): Command {
  const [program = "", ...rest] = command.argv;
  if (command.bins || command.unquoted?.includes(program)) return command;
  if (/^python3?$/.test(program)) return { ...command, argv: [...pythonOf(project), ...rest] };
  const own = toolOf(command) ? ownProgram(project, program) : undefined;
  return own ? { ...command, argv: [own, ...rest] } : command;
}

function rewriteOf({ command, rule }: Step, patched: Step[]): Check["rewritten"] {
  const same = patched.find((each) => keyOfCommand(each.command) === keyOfCommand(command));
  if (!rule) return same ? undefined : "the old one runs";
  return rule.every((line) => same?.rule?.includes(line)) ? undefined : "the new one runs";
}

/** Takes a project's commands apart as the base has them, so that a patch cannot choose its own checks. */
export function groupOf(commands: Command[], kind: StepKind, sides: Sides, isGiven = false): CheckGroup {
  const steps = stepsOf(commands, sides.base).filter(({ command }) => !saysNothing(command));
  const patched = stepsOf(commands, sides.patched);
  const checks: Check[] = [];
  const needs: Check[] = [];
  for (const step of steps) {
    const project = projectAt(sides.base, step.command.folder);
    const corrected = withoutAbsentManager(
      changedByRunner(step.command, (runner, bare) => runner.corrected?.(bare, project)) ?? step.command,
    );
    const command = isGiven ? step.command : withOwnProgram(corrected, project);
    const isOnlyStep =
      steps.length === 1 && !commands.includes(step.command) && lineOf(corrected) === lineOf(step.command);
    const check: Check = {
      kind: kindOfStep(step, kind),
      command,
      label: isOnlyStep || (isGiven && steps.length === 1) ? lineOf(...commands) : lineOf(command),
      needs: [...needs],
      isGiven,
      leftOut: isGiven ? undefined : whyLeftOut(command),
      rewritten: rewriteOf(step, patched),
    };
    checks.push(check);
    if (!check.leftOut && isSetUp(command, kindOfStep(step, kind))) needs.push(check);
  }
  return { checks };
}
