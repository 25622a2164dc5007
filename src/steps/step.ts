import type { Command } from "../runners/command";
import type { Project } from "../runners/project";

export type StepKind = "build" | "suite" | "types" | "lint";

/** One program that a project's script, recipe or CI file runs. */
export interface Step {
  command: Command;
  /** What the script that holds it is for. That counts only where its program is not known. */
  within?: StepKind | undefined;
  /** Set for a Make target that only Make can take apart: the lines of its rule. */
  rule?: string[] | undefined;
}

/** Takes a call of a script or a recipe apart. Undefined for a command that is none of its kind. */
export type Expander = (command: Command, project: Project) => Step[] | undefined;

const PURPOSES: [StepKind, RegExp][] = [
  ["types", /type|tsc|mypy/],
  ["lint", /lint|format|style|fmt|vet/],
  ["build", /build|compile/],
];

export const purposeOfScript = (name: string): StepKind | undefined =>
  PURPOSES.find(([, pattern]) => pattern.test(name))?.[0];
