import { existsSync } from "node:fs";
import { IN_FENCE } from "../core/roles";
import { unique } from "../core/values";
import { applyCompaction, type Compaction, KEPT_NOTES, planCompaction } from "../memory/compact";
import { keepNote, ownerNamed } from "../memory/keep";
import { archiveFolder, changingNotes, MAX_NOTE_LENGTH } from "../memory/notebook";
import { memoryFolder, NOTE_KINDS, notesText, ownersIn, readNotes, selectNotes, TEAM } from "../memory/notes";
import { askPipeline } from "../pipeline/mailbox";
import { command, DRY_RUN, type Group, JSON_FLAG } from "./command";
import { printOut } from "./instrument";
import { print, printJson, shortPath, table, textFrom } from "./terminal";

const add = command({
  meta: { description: "Keep a note for the team, or for one agent" },
  operands: "[TEXT...]",
  args: {
    agent: { type: "string", valueHint: "NAME", description: "Whose note it is (default: the whole team's)" },
    kind: { type: "enum", options: NOTE_KINDS, valueHint: "KIND", description: "What it records" },
  },
  examples: [
    'away-team memory add "Money is whole cents, never floats"',
    'away-team memory add --agent investigator --kind ruled-out "Not the cache"',
  ],
  async run({ flags: { agent, kind }, operands, root, machine }) {
    const note = { agent, kind, text: await textFrom(operands, "note", 100 * MAX_NOTE_LENGTH) };
    // Behind the fence, the checkout cannot be written.
    const answer = machine.env[IN_FENCE] && (await askPipeline({ kind: "remember", note }, machine));
    return answer ? printOut(answer, false) : print(await keepNote(root, note));
  },
});

const show = command({
  meta: { description: "Print the notes that matter most, in at most 8 kB" },
  operands: "[WORDS...]",
  args: {
    agent: { type: "string", valueHint: "NAME", description: "Only the team's notes and this agent's" },
    ...JSON_FLAG,
  },
  examples: ["away-team memory show", "away-team memory show --agent investigator cart total"],
  run({ flags, operands, root }) {
    const folders = [...(operands.length > 0 ? [archiveFolder(root)] : []), memoryFolder(root)];
    const owners = unique([TEAM, ...(flags.agent ? [ownerNamed(root, flags.agent)] : folders.flatMap(ownersIn))]);
    const selection = selectNotes(
      owners.map((owner) => folders.flatMap((folder) => readNotes(folder, owner))),
      operands.join(" "),
    );
    if (flags.json) return printJson({ notes: selection.shown, total: selection.total });
    if (selection.total > 0) return print(notesText(selection).trimEnd());
    print(
      operands.length > 0
        ? "No note holds those words."
        : "There are no notes yet. `away-team memory add TEXT` keeps one.",
    );
  },
});

const compact = command({
  meta: { description: "Merge repeated notes, and move old ones to the archive" },
  args: {
    deep: {
      type: "boolean",
      description: `Also merge near repeats, and keep ${KEPT_NOTES.deep} notes each in place of ${KEPT_NOTES.plain}`,
    },
    ...DRY_RUN,
    ...JSON_FLAG,
  },
  examples: ["away-team memory compact --deep --dry-run"],
  async run({ flags, machine, root }) {
    const compactNow = (): Compaction[] => {
      const plan = planCompaction(root, flags.deep);
      applyCompaction(root, plan);
      return plan;
    };
    const writes = !flags["dry-run"] && existsSync(memoryFolder(root));
    const plan = writes ? await changingNotes(root, compactNow) : planCompaction(root, flags.deep);
    const owners = plan.map(({ owner, before, merged, aged, after }) => ({
      owner,
      before,
      merged,
      archived: aged,
      after,
    }));
    if (flags.json) return printJson({ applied: writes, owners });
    if (plan.every(({ before, after }) => before === after)) return print("There is nothing to compact.");
    print(
      table(
        ["Owner", "Before", "Merged", "Archived", "After"],
        owners.map((row) => Object.values(row)),
      ),
      writes
        ? `Nothing was deleted.${plan.some(({ archived }) => archived.length > 0) ? ` The archive is ${shortPath(archiveFolder(root), machine)}` : ""}`
        : "Nothing was written.",
    );
  },
});

export const memory: Group = {
  meta: { description: "Keep and read notes that travel with the repository" },
  subCommands: { add: async () => add, show: async () => show, compact: async () => compact },
};
