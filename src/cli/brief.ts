import { projectRoot } from "../core/read";
import { briefOf, MAX_REPORT_BYTES } from "../instruments/brief";
import { briefLines } from "../instruments/brief/text";
import { fetchAnywhere } from "../pipeline/mailbox";
import { command, JSON_FLAG } from "./command";
import { IN_FLAG, workplace } from "./instrument";
import { print, printJson, textFrom } from "./terminal";

export const brief = command({
  meta: { description: "From a bug report, trace, log or link to the likely files and tests" },
  operands: "[TEXT...]",
  args: { ...IN_FLAG, ...JSON_FLAG },
  examples: [
    "away-team brief 'the cart total skips the first item'",
    "npm test 2>&1 | away-team brief",
    "away-team brief '#482'",
  ],
  async run({ flags, operands, machine: outer, root: checkout }) {
    const machine = await workplace(flags, outer);
    const root = projectRoot(machine.cwd);
    const given = await textFrom(operands, "report", MAX_REPORT_BYTES);
    // A bare number is something to search for, such as an error code.
    const fetched = /^\d+$/.test(given.trim()) ? undefined : await fetchAnywhere(given, checkout, machine);
    const found = await briefOf(root, fetched?.evidence ?? given, machine);
    return flags.json
      ? printJson({ ...found, report: fetched?.evidence })
      : print(...(fetched ? [fetched.text, ""] : []), ...briefLines(found));
  },
});
