import { isTest } from "../../core/files";
import { sumOf } from "../../core/values";
import { commandAt, withFiles, withoutOptions } from "../command";
import type { Outcome } from "../results";
import { unnamedPasses } from "../results";
import type { Runner } from "../runner";
import { startsAs } from "../runner";

const FAILURE = /^ +\d+\) (.+)\n([\s\S]*?)(?=^ +\d+\) |^Finished in|^\.)/gm;
const SUMMARY = /^(?:\d+ \w+, )+\d+ failures?.*$/gm;

const countOf = (summary: string, words: string): number =>
  sumOf(summary.matchAll(new RegExp(`(\\d+) (?:${words})`, "g")), ([, count]) => Number(count));

/** Elixir's runner has no report, so its text is read. */
export const exunit: Runner = {
  name: "ExUnit",
  kind: "suite",
  manifest: /^mix\.exs$/,
  sources: /\.exs?$/,
  selectors: ["--only"],
  recognises: startsAs("mix test"),
  reporting: (command) => withoutOptions(command, "--max-failures"),
  results({ log }) {
    const summary = log.match(SUMMARY)?.join(", ");
    if (!summary) return undefined;
    const failures = [...log.matchAll(FAILURE)].map(
      ([, id = "", message = ""]): Outcome => ({ id, status: "failed", message }),
    );
    const passed = countOf(summary, "test|doctest|propert") - countOf(summary, "failure|skipped|excluded|invalid");
    return { outcomes: [...failures, ...unnamedPasses(passed)], isComplete: true };
  },
  usual: ({ folder }) => [commandAt(folder, ["mix", "test"])],
  narrowed: (command, files) => withFiles(command, files.filter(isTest), 2),
};
