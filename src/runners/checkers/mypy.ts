import { commandAt, withFlags } from "../command";
import { findingsInLog } from "../formats/findings";
import { hasPythonSettings } from "../project";
import type { Runner } from "../runner";
import { startsAs } from "../runner";

const SETTINGS = ["mypy.ini", ".mypy.ini"];

export const mypy: Runner = {
  name: "mypy",
  kind: "types",
  recognises: startsAs("mypy"),
  reporting: (command) => withFlags(command, "--no-pretty"),
  results(ran) {
    const results = findingsInLog(ran);
    // Exit code 2 is for an error that kept it from checking the rest.
    return results && { ...results, isComplete: ran.exitCode !== 2 };
  },
  usual(project) {
    const namesFiles = [...SETTINGS, "pyproject.toml", "setup.cfg"].some((file) =>
      /^(files|packages|modules) *=/m.test(
        project
          .read(file)
          .split(/^\[(?:tool\.)?mypy\]/m)[1]
          ?.split(/^\[/m)[0] ?? "",
      ),
    );
    return hasPythonSettings(project, "mypy", ...SETTINGS)
      ? [commandAt(project.folder, namesFiles ? ["mypy"] : ["mypy", "."])]
      : undefined;
  },
};
