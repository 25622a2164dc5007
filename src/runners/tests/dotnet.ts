import { join } from "node:path";
import { isTest, stemOf } from "../../core/files";
import { listFolder } from "../../core/read";
import type { Fields } from "../../core/values";
import { fieldsOf, textOrEmpty } from "../../core/values";
import { commandAt, withFlags, withoutOptions } from "../command";
import { elementsNamed, readXml, textIn } from "../formats/junit";
import type { Outcome } from "../results";
import { notLoaded } from "../results";
import type { Runner } from "../runner";
import { startsAs } from "../runner";
import { lastWordsOf } from "../unknown";

const STATUSES: Record<string, Outcome["status"]> = { Passed: "passed", NotExecuted: "skipped" };

function outcomeOf(result: Fields): Outcome {
  const { Message, StackTrace } = fieldsOf(fieldsOf(result.Output).ErrorInfo);
  const message = [Message, StackTrace].map(textIn).join("\n");
  return { id: textOrEmpty(result["@testName"]), status: STATUSES[String(result["@outcome"])] ?? "failed", message };
}

export const dotnet: Runner = {
  name: "dotnet test",
  kind: "suite",
  manifest: /\.(slnx?|csproj|fsproj)$/,
  sources: /\.(cs|fs)$/,
  selectors: ["--filter", "--no-build"],
  recognises: startsAs("dotnet test"),
  reporting: (command, file) =>
    withFlags(withoutOptions(command, "--results-directory"), "--logger", "trx", "--results-directory", `${file}.trx`),
  results({ file, log }) {
    const reports = listFolder(`${file}.trx`).filter((name) => name.endsWith(".trx"));
    const outcomes = reports
      .flatMap((name) => elementsNamed("UnitTestResult", readXml(join(`${file}.trx`, name))))
      .map(outcomeOf);
    const unbuilt = /: error [A-Z]+\d+/.test(log) ? [notLoaded(undefined, lastWordsOf(log))] : [];
    const isComplete = unbuilt.length === 0 && !/Test Run Aborted|test run was aborted/i.test(log);
    return reports.length > 0 ? { outcomes: [...outcomes, ...unbuilt], isComplete } : undefined;
  },
  usual: ({ folder }) => [commandAt(folder, ["dotnet", "test"])],
  narrowed: (command, files) =>
    files.every(isTest) ? withFlags(command, "--filter", files.map(stemOf).join("|")) : undefined,
};
