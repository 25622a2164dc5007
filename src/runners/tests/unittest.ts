import { isTest } from "../../core/files";
import type { Command } from "../command";
import { commandAt, withFiles, withFlags, withoutSwitches } from "../command";
import { unittestResults } from "../formats/unittest";
import { pythonOf } from "../project";
import type { Runner } from "../runner";
import { PYTHON_MANIFEST, programName, startsAs } from "../runner";

const isDjango = (argv: string[]): boolean =>
  startsAs("manage.py test", "django-admin test", "django test", "runtests.py")(argv);

const labelOf = (path: string): string => path.replace(/\.py$/, "").replaceAll("/", ".");

/** Python's unittest, and Django's runner, which is built on it. */
export const unittest: Runner = {
  name: "unittest",
  kind: "suite",
  manifest: PYTHON_MANIFEST,
  sources: /\.py$/,
  selectors: ["-k", "--tag"],
  recognises: (argv) => startsAs("unittest")(argv) || isDjango(argv),
  reporting(command) {
    const plain = withoutSwitches(command, "-f", "--failfast", "-q", "--quiet");
    return withFlags(plain, isDjango(command.argv) ? "--verbosity=2" : "-v");
  },
  results: ({ log }) => unittestResults(log),
  usual(project) {
    const start = (...argv: string[]): Command[] => [commandAt(project.folder, [...pythonOf(project), ...argv])];
    if (project.has("tests/runtests.py")) return start("tests/runtests.py");
    if (project.has("manage.py")) return start("manage.py", "test");
    // It finds no tests in a folder that is no package.
    const loose = ["tests", "test"].find((folder) => project.has(folder) && !project.has(`${folder}/__init__.py`));
    return start("-m", "unittest", ...(loose ? ["discover", "-s", loose] : []));
  },
  narrowed(command, files) {
    const [program] = command.argv;
    const labels = files.filter(isTest).map(labelOf);
    if (command.argv.includes("discover")) return undefined;
    if (programName(program) === "runtests.py")
      return withFiles(
        command,
        labels.map((label) => label.replace(/^tests\./, "")),
        1,
      );
    return withFiles(command, labels, isDjango(command.argv) ? 2 : 1);
  },
};
