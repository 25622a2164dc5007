import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { UsageError, UserError } from "../../core/errors";
import { shortName } from "../../core/roles";
import { plural } from "../../core/values";
import { refuseHome, siteOf } from "../../install/site";
import { exportTo, importInto } from "../../team/share";
import { planImport, readSnapshot, type Snapshot } from "../../team/snapshot";
import { command, DRY_RUN, YES } from "../command";
import { TARGET_FLAG } from "../install";
import { confirm, print, printProse, shortPath, table } from "../terminal";
import { enableWritten } from "./switch";

const contentsOf = ({ crews, agents, notes, archivedNotes }: Snapshot): string =>
  `${plural(crews.length, "crew")}, ${plural(agents.length, "agent")} and ${plural(notes.length + archivedNotes.length, "note")}`;

export const exportCrews = command({
  meta: { description: "Write this repository's crews and memory to one redacted file" },
  args: {
    out: { type: "string", valueHint: "FILE", effect: "writes", description: "Where the snapshot goes" },
    force: { type: "boolean", description: "Replace that file if it exists" },
  },
  examples: ["away-team crew export --out team.json"],
  run({ flags, machine, root }) {
    if (!flags.out) throw new UsageError("--out FILE is missing.");
    const file = resolve(machine.cwd, flags.out);
    if (existsSync(file) && !flags.force) throw new UserError(`${flags.out} is there already. --force replaces it.`);
    const { snapshot, secrets } = exportTo(file, root);
    printProse(
      `Wrote ${contentsOf(snapshot)} to ${flags.out}.${secrets > 0 ? ` ${plural(secrets, "secret")} redacted.` : ""}`,
    );
  },
});

export const importCrews = command({
  meta: { description: "Bring a snapshot's crews and memory into this repository" },
  operands: "FILE",
  args: {
    force: { type: "boolean", description: "Replace crews and agents that differ, after archiving them" },
    ...TARGET_FLAG,
    ...YES,
    ...DRY_RUN,
  },
  examples: ["away-team crew import team.json --dry-run"],
  async run({ flags, operands: [given = ""], machine, root }) {
    refuseHome(siteOf("project", machine));
    const snapshot = readSnapshot(resolve(machine.cwd, given));
    const { agents, crews, catalog } = planImport(root, snapshot, given);
    const rows = agents.map(({ name, action }) => {
      const { access = "look", writes = [], tools = [] } = catalog.agents.get(name) ?? {};
      const reach = writes.join(", ") || (access === "edit" || access === "publish" ? "any file" : "nothing");
      return [shortName(name), action, access + (tools.includes("web") ? ", web" : ""), reach];
    });
    print(
      `${given} holds ${contentsOf(snapshot)}.`,
      ...(rows.length > 0 ? [table(["Agent", "Action", "Access", "May change"], rows)] : []),
    );
    const replaced = [...agents, ...crews].filter(({ action }) => action === "replace");
    if (replaced.length > 0 && !flags.force)
      throw new UserError(
        `${replaced.map(({ name }) => name).join(", ")} would be replaced. --force does that, after archiving them. Nothing was changed.`,
      );
    if (flags["dry-run"]) return print("Nothing was written.");
    await confirm("Its instructions and notes will steer your agents. Import it?", flags.yes);

    const archive = await importInto(root, snapshot, [...agents, ...crews], machine);
    if (archive) print(`What it replaces is in ${shortPath(archive, machine)}`);
    print("Imported.");
    const names = crews.map(({ name }) => name);
    return names.length > 0 ? enableWritten(machine, names, flags.target) : 0;
  },
});
