import { existsSync } from "node:fs";
import { join } from "node:path";
import { listFiles, sourceText } from "../core/files";
import type { Command } from "../runners/command";
import type { Files } from "../runners/project";
import { projectAt } from "../runners/project";
import { expandMake } from "./make";
import { expandScript, expandSeveral } from "./package-scripts";
import type { Step } from "./step";

const EXPANDERS = [expandScript, expandSeveral, expandMake];
const MAX_DEPTH = 8;
const MAX_STEPS = 100;

/** The files of a folder as they are. They are listed only if that is asked for. */
export function filesIn(root: string, given?: string[]): Files {
  let listed = given;
  return {
    get listed() {
      listed ??= listFiles(root);
      return listed;
    },
    has: (path) => existsSync(join(root, path)),
    read: (path) => sourceText(root, path),
  };
}

function expand(step: Step, files: Files, depth: number): Step[] {
  const project = projectAt(files, step.command.folder);
  const inner =
    step.rule || depth > MAX_DEPTH
      ? undefined
      : EXPANDERS.values()
          .map((each) => each(step.command, project))
          .find(Boolean);
  if (!inner) return [step];
  const steps: Step[] = [];
  for (const each of inner) {
    if (steps.length > MAX_STEPS) return [step];
    steps.push(...expand({ ...each, within: each.within ?? step.within }, files, depth + 1));
  }
  return steps;
}

/** The programs that these commands come to, with each package script and recipe spelled out. */
export const stepsOf = (commands: Command[], files: Files): Step[] =>
  commands.flatMap((command) => expand({ command }, files, 0));
