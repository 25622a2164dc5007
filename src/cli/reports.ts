import { UserError } from "../core/errors";
import { clip } from "../core/values";
import { listReports, withProof } from "../journal/reports";
import { command, JSON_FLAG } from "./command";
import { localTime, print, printJson, table } from "./terminal";

const LISTED = 15;

export const reports = command({
  meta: { description: "List this repository's saved reports, or print one" },
  operands: "[ID]",
  args: JSON_FLAG,
  examples: ["away-team reports", "away-team reports diagnosis"],
  run({ flags, operands: [given], machine, root }) {
    const all = listReports(machine, root);
    if (given) {
      const wanted = given.toLowerCase().replace(/^@(\w+:)?/, "");
      const report = all.find(({ id, kind }) => id === wanted || kind === wanted);
      if (!report)
        throw new UserError(`No saved report has the id or kind ${given}. \`away-team reports\` lists them.`);
      return flags.json ? printJson(report) : print(withProof(report));
    }
    if (flags.json) return printJson({ reports: all });
    if (all.length === 0) return print("No report has been saved in this repository.");
    const rows = all
      .slice(0, LISTED)
      .map(({ id, time, kind, title }) => [`@${kind}:${id}`, localTime(time), clip(title, 100)]);
    print(table(["Reference", "Saved", "About"], rows));
    if (all.length > LISTED) print(`${all.length - LISTED} older ones are in --json.`);
  },
});
