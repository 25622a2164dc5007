import { INTENT_CHECK } from "../../catalog/load";
import { writeInside } from "../../core/inside";
import { PRODUCT, shortName } from "../../core/roles";
import { firstFew } from "../../core/values";
import { refuseHome, siteOf } from "../../install/site";
import { planCrew } from "../../team/create";
import { command, DRY_RUN, YES } from "../command";
import { TARGET_FLAG } from "../install";
import { confirm, print, printProse, shortPath, table } from "../terminal";
import { enableWritten } from "./switch";

export const create = command({
  meta: { description: "Propose a crew for this repository, and write it" },
  operands: "NAME",
  args: {
    roles: {
      type: "string",
      holds: "list",
      excludes: ["preset"],
      valueHint: "ROLES",
      description: "These roles; ROLE=NAME gives a member its own name",
    },
    preset: { type: "string", valueHint: "NAME", description: "A set of roles: default" },
    hint: { type: "string", valueHint: "TEXT", description: "What the crew is for" },
    ...TARGET_FLAG,
    ...YES,
    ...DRY_RUN,
  },
  examples: ["away-team crew new shop", "away-team crew new shop --roles backend=ada,frontend,tester --yes"],
  async run({ flags, operands: [given = ""], machine, root }) {
    refuseHome(siteOf("project", machine));
    const { name, members, files } = planCrew(root, given, flags);
    const rows = members.map(({ name: agent, files: count, paths }) => [
      shortName(agent),
      count,
      firstFew(paths, 12) || "(advises only)",
    ]);
    print(table(["Member", "Files", "Owns"], [...rows, [shortName(INTENT_CHECK), 0, "(checks the result)"]]), "");
    if (flags["dry-run"]) return print("Nothing was written.");
    await confirm(`Write the ${name} crew, and enable it in this repository?`, flags.yes, true);
    for (const { file, text } of files) writeInside(root, file, text);
    printProse(
      `Wrote ${shortPath(files.at(-1)?.file ?? "", machine)} and its agents. Edit them, or ask your host to use the skill ${PRODUCT}-crew-design.`,
    );
    return enableWritten(machine, [name], flags.target);
  },
});
