import { commandAt, withFlags } from "../command";
import { findingsInLog } from "../formats/findings";
import { hasPythonSettings } from "../project";
import type { Runner } from "../runner";
import { startsAs } from "../runner";

export const flake8: Runner = {
  name: "flake8",
  kind: "lint",
  recognises: startsAs("flake8"),
  reporting: (command) => withFlags(command, "--format=default"),
  results: (ran) => findingsInLog(ran),
  usual: (project) =>
    hasPythonSettings(project, "flake8", ".flake8") ? [commandAt(project.folder, ["flake8"])] : undefined,
};
