import { isTest } from "../core/files";
import { shortCommit } from "../core/git";
import { firstFew, plural, printable } from "../core/values";
import { DEFAULT_SECONDS } from "../instruments/check";
import { bisect as search } from "../proof/bisect";
import { command, JSON_FLAG } from "./command";
import { IN_FLAG, TIMEOUT_FLAG, workplace } from "./instrument";
import { progress } from "./progress";
import { print, printJson } from "./terminal";

export const bisect = command({
  meta: { description: "Find the first commit at which a command fails, in a copy" },
  operands: "-- COMMAND...",
  args: {
    good: { type: "string", valueHint: "REV", description: "A commit at which it passes (default: look for one)" },
    ...IN_FLAG,
    ...TIMEOUT_FLAG,
    ...JSON_FLAG,
  },
  examples: ["away-team bisect -- node repro.js", "away-team bisect --good v2.1.0 -- 'make && ./repro.sh'"],
  async run({ flags, operands, machine }) {
    const found = await search(operands, flags.good, {
      machine: await workplace(flags, machine),
      seconds: flags.timeout ?? DEFAULT_SECONDS,
      progress,
    });
    const { commit, candidates, files, runs, skipped } = found;
    if (flags.json) printJson(found);
    else
      print(
        commit ? "It first fails at:" : "Commits that cannot be tested hide the first failure. It is one of:",
        ...candidates.map((each) => `  ${shortCommit(each.commit)} ${printable(each.subject)}`),
        `Changed: ${firstFew(files, 15)}`,
        ...(files.some(isTest)
          ? [
              "If that only added the failing test, name the test's file in the command. It is then there at every commit.",
            ]
          : []),
        `${plural(runs, "run")}${skipped.length > 0 ? `, ${skipped.length} of them skipped` : ""}.`,
      );
    return commit ? 0 : 1;
  },
});
