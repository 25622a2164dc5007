import { existsSync } from "node:fs";
import * as v from "valibot";
import { INTENT_CHECK, layer, projectCatalog } from "../../catalog/load";
import { crewName } from "../../catalog/schema";
import { UsageError, UserError } from "../../core/errors";
import { projectRoot } from "../../core/read";
import { PRODUCT } from "../../core/roles";
import { firstFew } from "../../core/values";
import { refuseHome, siteOf } from "../../install/site";
import { draftCrew } from "../../team/draft";
import { requireInside, writeInside } from "../../team/files";
import { roleLibrary } from "../../team/library";
import { propose } from "../../team/propose";
import { shortName } from "../bills";
import { command, DRY_RUN, YES } from "../command";
import { TARGET_FLAG } from "../install";
import { confirm, print, shortPath, table, wrapped } from "../terminal";
import { enableWritten } from "./switch";

export const create = command({
  summary: "Propose a crew for this repository, and write it",
  operands: "NAME",
  flags: {
    roles: { type: "list", hint: "ROLES", description: "These roles; ROLE=NAME gives a member its own name" },
    preset: { type: "string", hint: "NAME", description: "A set of roles: default" },
    hint: { type: "string", hint: "TEXT", description: "What the crew is for" },
    ...TARGET_FLAG,
    ...YES,
    ...DRY_RUN,
  },
  examples: ["away-team crew new shop", "away-team crew new shop --roles backend=ada,frontend,tester --yes"],
  async run({ flags, operands: [given = ""], machine }) {
    refuseHome(siteOf("project", machine));
    const [root, library] = [projectRoot(machine.cwd), roleLibrary()];
    const {
      success,
      output: name,
      issues,
    } = v.safeParse(v.pipe(crewName, v.maxLength(32, "must be at most 32 characters")), given);
    if (!success) throw new UsageError(`A crew's name ${issues[0].message}.`);
    if (flags.preset && flags.roles.length > 0) throw new UsageError("--roles and --preset cannot go together.");
    const preset = Object.entries(library.presets).find(([key]) => key === flags.preset?.toLowerCase())?.[1];
    if (flags.preset && !preset)
      throw new UsageError(
        `There is no preset named ${flags.preset}. Choose from ${Object.keys(library.presets).join(", ")}.`,
      );
    const catalog = projectCatalog(root);
    if (catalog.crews.has(name)) throw new UserError(`There is a crew named ${name} already.`);

    const hint = flags.hint ?? "";
    const members = propose(root, library, { crew: name, roles: preset ?? flags.roles, hint });
    const names = [`${PRODUCT}-${name}`, ...members.map((member) => member.name)];
    const taken = names.find(
      (each, at) => catalog.agents.has(each) || catalog.skills.has(each) || names.indexOf(each) < at,
    );
    if (taken) throw new UserError(`The name ${taken} is taken. Choose another.`);
    const sources = draftCrew(root, name, members, hint);
    layer(catalog, sources);
    const files = [...sources.agents, ...sources.crews];
    const clash = files.find(({ file }) => existsSync(requireInside(root, file)));
    if (clash) throw new UserError(`${clash.file} is there already. Nothing was changed.`);

    const rows = members.map(({ name: agent, files: count, paths }) => [
      shortName(agent),
      count,
      firstFew(paths, 12) || "(advises only)",
    ]);
    print(table([["Member", "Files", "Owns"], ...rows, [shortName(INTENT_CHECK), 0, "(checks the result)"]]), "");
    if (flags["dry-run"]) return print("Nothing was written.");
    await confirm(`Write the ${name} crew, and enable it in this repository?`, flags.yes, true);
    for (const { file, text } of files) writeInside(root, file, text);
    print(
      wrapped(
        `Wrote ${shortPath(files.at(-1)?.file ?? "", machine)} and its agents. Edit them, or ask your host to use the skill ${PRODUCT}-crew-design.`,
      ),
    );
    return enableWritten(machine, [name], flags.target);
  },
});
