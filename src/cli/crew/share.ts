import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { UsageError, UserError } from "../../core/errors";
import { jsonText } from "../../core/json-file";
import { projectRoot } from "../../core/read";
import { plural } from "../../core/values";
import { writeAtomic } from "../../core/write";
import { refuseHome, siteOf } from "../../install/site";
import { archiveFiles } from "../../team/archive";
import { writeInside } from "../../team/files";
import { memoryFolder } from "../../team/memory";
import { appendNotes, archiveFolder, changingNotes } from "../../team/notebook";
import { MAX_SNAPSHOT_BYTES, planImport, readSnapshot, type Snapshot, takeSnapshot } from "../../team/snapshot";
import { shortName } from "../bills";
import { command, DRY_RUN, YES } from "../command";
import { TARGET_FLAG } from "../install";
import { confirm, print, shortPath, table, wrapped } from "../terminal";
import { enableWritten } from "./switch";

const contentsOf = ({ crews, agents, notes, archivedNotes }: Snapshot): string =>
  `${plural(crews.length, "crew")}, ${plural(agents.length, "agent")} and ${plural(notes.length + archivedNotes.length, "note")}`;

export const exportCrews = command({
  summary: "Write this repository's crews and memory to one redacted file",
  flags: {
    out: { type: "string", hint: "FILE", effect: "writes", description: "Where the snapshot goes" },
    force: { type: "boolean", description: "Replace that file if it exists" },
  },
  examples: ["away-team crew export --out team.json"],
  run({ flags, machine }) {
    if (!flags.out) throw new UsageError("--out FILE is missing.");
    const file = resolve(machine.cwd, flags.out);
    if (existsSync(file) && !flags.force) throw new UserError(`${flags.out} is there already. --force replaces it.`);
    const { snapshot, secrets } = takeSnapshot(projectRoot(machine.cwd));
    const text = jsonText(snapshot);
    if (Buffer.byteLength(text) > MAX_SNAPSHOT_BYTES)
      throw new UserError(`The snapshot would be over the limit of ${MAX_SNAPSHOT_BYTES / 1e6} MB.`);
    writeAtomic(file, text);
    print(
      wrapped(
        `Wrote ${contentsOf(snapshot)} to ${flags.out}.${secrets > 0 ? ` ${plural(secrets, "secret")} redacted.` : ""}`,
      ),
    );
  },
});

export const importCrews = command({
  summary: "Bring a snapshot's crews and memory into this repository",
  operands: "FILE",
  flags: {
    force: { type: "boolean", description: "Replace crews and agents that differ, after archiving them" },
    ...TARGET_FLAG,
    ...YES,
    ...DRY_RUN,
  },
  examples: ["away-team crew import team.json --dry-run"],
  async run({ flags, operands: [given = ""], machine }) {
    const root = projectRoot(machine.cwd);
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
      ...(rows.length > 0 ? [table([["Agent", "Action", "Access", "May change"], ...rows])] : []),
    );
    const replaced = [...agents, ...crews].filter(({ action }) => action === "replace");
    if (replaced.length > 0 && !flags.force)
      throw new UserError(
        `${replaced.map(({ name }) => name).join(", ")} would be replaced. --force does that, after archiving them. Nothing was changed.`,
      );
    if (flags["dry-run"]) return print("Nothing was written.");
    await confirm("Its instructions and notes will steer your agents. Import it?", flags.yes);

    if (snapshot.notes.length + snapshot.archivedNotes.length > 0)
      await changingNotes(root, () => {
        appendNotes(root, archiveFolder(root), snapshot.archivedNotes);
        appendNotes(root, memoryFolder(root), snapshot.notes);
      });
    if (replaced.length > 0)
      print(
        `What it replaces is in ${shortPath(
          archiveFiles(
            machine,
            root,
            "import",
            replaced.map(({ file }) => file),
          ),
          machine,
        )}`,
      );
    for (const { file, text, action } of [...agents, ...crews]) if (action !== "keep") writeInside(root, file, text);
    print("Imported.");
    return crews.length > 0
      ? enableWritten(
          machine,
          crews.map(({ name }) => name),
          flags.target,
        )
      : 0;
  },
});
