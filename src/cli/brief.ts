import { projectRoot } from "../core/read";
import { briefOf, MAX_REPORT_BYTES } from "../instruments/brief";
import { briefLines } from "../instruments/brief/text";
import { command, JSON_FLAG } from "./command";
import { IN_FLAG, workplace } from "./instrument";
import { print, printJson, textFrom } from "./terminal";

export const brief = command({
  summary: "From a bug report, trace or log to the likely files and tests",
  operands: "[TEXT...]",
  flags: { ...IN_FLAG, ...JSON_FLAG },
  examples: ["away-team brief 'the cart total skips the first item'", "npm test 2>&1 | away-team brief"],
  async run({ flags, operands, machine: outer }) {
    const machine = await workplace(flags, outer);
    const found = await briefOf(
      projectRoot(machine.cwd),
      await textFrom(operands, "report", MAX_REPORT_BYTES),
      machine,
    );
    return flags.json ? printJson(found) : print(...briefLines(found));
  },
});
