import { isTest } from "../../core/files";
import { commandAt, withFiles, withFlags, withoutOptions, withoutSwitches } from "../command";
import { junitOutcomes } from "../formats/junit";
import type { Runner } from "../runner";
import { startsAs } from "../runner";

const STOPS = ["failure", "error", "defect", "warning", "risky"].map((what) => `--stop-on-${what}`);

export const phpunit: Runner = {
  name: "PHPUnit",
  kind: "suite",
  manifest: /^composer\.json$/,
  sources: /\.php$/,
  selectors: ["--filter", "--group", "--testsuite"],
  recognises: startsAs("phpunit", "pest", "simple-phpunit"),
  reporting: (command, file) =>
    withFlags(withoutOptions(withoutSwitches(command, "--bail", ...STOPS), "--log-junit"), "--log-junit", file),
  results({ file, log, exitCode }) {
    // A new row of a data provider would renumber those after it.
    const outcomes = junitOutcomes(file)?.map((each) => ({ ...each, id: each.id.replace(/ #\d+$/, "") }));
    // Its settings can stop it at the first failure, and no flag undoes that. It then never counts up to 100%.
    const hasEnded = exitCode === 0 || log.includes("(100%)") || /^ +Tests: +(?!.*pending)/m.test(log);
    return outcomes && { outcomes, isComplete: hasEnded };
  },
  usual: ({ folder, read }) => [
    commandAt(folder, [`vendor/bin/${read("composer.json").includes('"pestphp/pest"') ? "pest" : "phpunit"}`]),
  ],
  narrowed: (command, files) =>
    files.length === 1
      ? withFiles(command, files.filter(isTest), 1, ["-c", "--configuration", "--bootstrap"])
      : undefined,
};
