import { shortCommit } from "../core/git";
import { firstFew } from "../core/values";
import { choosePatch } from "../fix/patches";
import { type Landed, landPatch } from "../patch/land";
import { undoLanding } from "../patch/land/undo";
import { checkoutAt } from "../patch/scratch";
import { command, DRY_RUN, JSON_FLAG } from "./command";
import { patchText } from "./diff";
import { print, printJson } from "./terminal";

export const landedLines = ({ commit, branch, files, notes }: Landed): string[] => [
  commit
    ? `Landed ${shortCommit(commit)} on ${branch}: ${firstFew(files, 8)}. \`away-team undo\` takes it back.`
    : `Would commit this on ${branch}.`,
  ...notes,
];

export const land = command({
  summary: "Commit a proven patch, and nothing else",
  operands: "[ID|FILE]",
  flags: {
    message: {
      type: "string",
      short: "m",
      hint: "MESSAGE",
      description: "The commit's message (default: from the Diagnosis)",
    },
    ...DRY_RUN,
    ...JSON_FLAG,
  },
  examples: [
    "away-team land",
    "away-team land 3f2a9c1d -m 'Count the first item'",
    "away-team land issue-12.json --dry-run",
  ],
  async run({ flags, operands: [given], machine }) {
    const checkout = checkoutAt(machine);
    const { proof, message } = choosePatch(checkout, given, machine);
    const landed = await landPatch(checkout, proof, flags.message ?? message, machine, flags["dry-run"]);
    if (flags.json) printJson(landed);
    else print(...(flags["dry-run"] ? [patchText(proof.patch)] : []), ...landedLines(landed));
  },
});

export const undo = command({
  summary: "Take the last landing back, and keep what you have edited since",
  flags: { ...DRY_RUN, ...JSON_FLAG },
  examples: ["away-team undo"],
  async run({ flags, machine }) {
    const undone = await undoLanding(checkoutAt(machine), flags["dry-run"]);
    const { commit, branch, proof, kept } = undone;
    if (flags.json) return printJson(undone);
    if (flags["dry-run"]) return print(`Would take back ${shortCommit(commit)}: ${firstFew(undone.files, 8)}.`);
    print(
      `Took back ${shortCommit(commit)}${branch ? `; you are on ${branch}` : ""}. \`away-team land ${proof}\` lands it again.`,
      ...(kept.length > 0
        ? [`Your later edits stay in ${firstFew(kept, 8)}, with the part of the patch that they touch.`]
        : []),
    );
  },
});
