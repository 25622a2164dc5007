import { readText } from "../../core/read";
import type { Fields } from "../../core/values";
import { fieldsOf, listOf, parseLine, recordsIn, textOf, textOrEmpty } from "../../core/values";
import { commandAt, withFiles, withFlags, withoutSwitches } from "../command";
import type { Outcome } from "../results";
import { notLoaded } from "../results";
import type { Runner } from "../runner";
import { startsAs } from "../runner";

function outcomeOf({ full_description: title, file_path: path, status, exception }: Fields): Outcome {
  const { class: kind, message, backtrace } = fieldsOf(exception);
  const frames = listOf(backtrace).filter((frame) => !/\/(gems|rubygems|rspec)\b/.test(String(frame)));
  return {
    // An example with no title is described by its values, and an object among those by its address.
    id: textOrEmpty(title).replace(/0x[\da-f]+/g, ""),
    file: textOf(path),
    status: status === "passed" || status === "failed" ? status : "skipped",
    message: exception ? [`${kind}: ${message}`, ...frames].join("\n") : "",
  };
}

export const rspec: Runner = {
  name: "RSpec",
  kind: "suite",
  manifest: /^Gemfile$/,
  sources: /\.rb$/,
  selectors: ["-e", "--example", "-t", "--tag"],
  recognises: startsAs("rspec"),
  reporting: (command, file) =>
    withFlags(
      withoutSwitches(command, "--fail-fast"),
      "--no-fail-fast",
      "--format",
      "progress",
      "--format",
      "json",
      "--out",
      file,
    ),
  results({ file }) {
    const report = parseLine(readText(file) ?? "");
    if (!report) return undefined;
    const outcomes = recordsIn(report.examples).map(outcomeOf);
    const errors = listOf(report.messages)
      .map(String)
      .filter((message) => /An error occurred|While loading/.test(message));
    // One file that does not load keeps every example from running.
    const unloaded = errors.map((message) => notLoaded(/loading (\S+?)\.?$/m.exec(message)?.[1], message));
    const wasStopped = listOf(report.messages).some((message) => /SystemExit|Aborting/.test(String(message)));
    return { outcomes: [...outcomes, ...unloaded], isComplete: errors.length === 0 && !wasStopped };
  },
  usual: ({ folder, has }) =>
    has(".rspec") || (has("spec") && !has("test")) ? [commandAt(folder, ["bundle", "exec", "rspec"])] : undefined,
  narrowed: (command, files) =>
    withFiles(
      command,
      files.filter((file) => file.endsWith("_spec.rb")),
      1,
      ["-r", "--require", "-I"],
    ),
};
