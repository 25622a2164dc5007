import { readText } from "../../core/read";
import { numberOf, parseLine, recordsIn, textOrEmpty } from "../../core/values";
import { hasFlag, withFlags, withoutOptions } from "../command";
import { finding, resultsOfFindings } from "../formats/findings";
import type { Runner } from "../runner";
import { startsAs } from "../runner";

const ERROR = 2;

export const eslint: Runner = {
  name: "eslint",
  kind: "lint",
  recognises: startsAs("eslint"),
  reporting: (command, file) =>
    withFlags(
      withoutOptions(command, "-f", "--format", "-o", "--output-file"),
      "--format",
      "json",
      "--output-file",
      file,
    ),
  results(ran) {
    const report = parseLine(`{"files":${readText(ran.file)}}`);
    // Warnings count only where a limit on them is set.
    const least = hasFlag(ran.argv, "--max-warnings") ? 1 : ERROR;
    const findings = recordsIn(report?.files).flatMap(({ filePath, messages }) =>
      recordsIn(messages)
        .filter(({ severity }) => numberOf(severity) >= least)
        .map(({ line, message, ruleId }) => finding(textOrEmpty(filePath), line, `${message} ${ruleId ?? ""}`)),
    );
    return resultsOfFindings(findings, ran);
  },
};
