import { resolve } from "node:path";
import { UsageError } from "../core/errors";
import { shortCommit } from "../core/git";
import type { Machine } from "../core/machine";
import { damaged } from "../core/record";
import { clip, firstFew, printable } from "../core/values";
import { previewLanding } from "../land";
import { undoLanding } from "../land/undo";
import { choosePatch, isPatchFile, proofNamed, withStory } from "../pipeline/choose";
import { decide, gatesOf } from "../pipeline/decide";
import { landedLines } from "../pipeline/land";
import { askPipeline } from "../pipeline/mailbox";
import { landAsTyped, patchInFile, publishLanded, requireConsentToRun } from "../pipeline/start-land";
import { checkoutAt } from "../scratch";
import { commitSubjectOf } from "../store/commit-message";
import { gateText } from "../store/gates";
import type { WaitingPatch } from "../store/stories";
import { dropPatch, waitingProofs } from "../waiting";
import { moneyText } from "./bills";
import { command, DRY_RUN, type Invocation, JSON_FLAG } from "./command";
import { printOut } from "./instrument";
import { patchLines } from "./patch-view";
import { print, printJson, table, warn } from "./terminal";
import { PUBLISH_FLAGS, pipelineOf, wantedBy } from "./user";

const FLAGS = {
  message: {
    type: "string",
    alias: "m",
    valueHint: "SUBJECT",
    description: "The commit's subject (default: from the Diagnosis)",
  },
  list: { type: "boolean", description: "List the patches that wait" },
  drop: { type: "string", valueHint: "ID", description: "Throw a waiting patch away" },
  unproven: { type: "boolean", description: "Commit a patch that no test here can prove. The commit says so" },
  yes: { type: "boolean", alias: "y", description: "Run a patch file's code without asking" },
  ...PUBLISH_FLAGS,
  ...DRY_RUN,
  ...JSON_FLAG,
} as const;

type Given = Invocation<typeof FLAGS>["flags"];

function ageOf(time: string): string {
  const minutes = Math.floor((Date.now() - Date.parse(time)) / 60_000);
  const hours = Math.floor(minutes / 60);
  if (hours >= 24) return `${Math.floor(hours / 24)} d`;
  return hours >= 1 ? `${hours} h` : `${minutes} min`;
}

function list(checkout: string, machine: Machine, asJson: boolean): void {
  const rows = waitingProofs(machine, checkout, (file) => warn(damaged(file).message)).map((proof) => {
    const patch = withStory(proof, machine);
    const { source = null, cost = null, conversation = null } = patch.story;
    const { id, time, verdict } = proof;
    const gate = gateText(gatesOf(patch)) ?? null;
    const subject = commitSubjectOf(patch);
    return { id, subject, verdict, time, gate, source, cost, conversation, checkout: proof.checkout };
  });
  if (asJson) return printJson(rows);
  if (rows.length === 0) return print("No patch waits.");
  const about = (row: (typeof rows)[number]): string =>
    [
      row.subject,
      row.source && `From: ${clip(row.source, 100)}`,
      row.gate && `Gate: ${row.gate}`,
      row.checkout !== checkout && `In: ${row.checkout}`,
    ]
      .flatMap((line) => (line ? printable(line) : []))
      .join("\n");
  print(
    table(
      ["Id", "Age", "Proof", "Subject"],
      rows.map((row) => [row.id, ageOf(row.time), row.verdict, about(row)]),
    ),
  );
}

function drop(checkout: string, id: string, machine: Machine, flags: Given): void {
  const proof = proofNamed(checkout, id, machine);
  const subject = commitSubjectOf(withStory(proof, machine));
  if (!flags["dry-run"]) dropPatch(machine, proof);
  if (flags.json) printJson({ id: proof.id, subject, dropped: !flags["dry-run"] });
  else print(`${flags["dry-run"] ? "Would drop" : "Dropped"} ${proof.id}: ${printable(subject)}`);
}

function preview(patch: WaitingPatch, checkout: string, flags: Given): void {
  // With --pr the base is the forge's to confirm, and need not have been fetched.
  const story = flags.pr ? { ...patch.story, base: undefined } : patch.story;
  const landed = previewLanding(checkout, { ...patch, story }, flags.message);
  if (flags.pr) landed.notes.push("It would then be pushed, and its pull request opened or refreshed.");
  if (flags.json) return printJson(landed);
  const { gate } = decide(patch, { wish: flags.pr ? "publish" : undefined, answered: [], canAsk: false });
  print(
    ...patchLines(patch, undefined),
    ...(patch.story.cost ? [`Cost: ${moneyText(patch.story.cost)}`] : []),
    ...(gate ? [`Gate: ${printable(gate)}`] : []),
    ...landedLines(landed, true),
  );
}

export const land = command({
  meta: { description: "Commit a proven patch, and nothing else" },
  operands: "[ID|FILE]",
  args: FLAGS,
  examples: [
    "away-team land",
    "away-team land --pr --draft",
    "away-team land --pr --base release/1.2 --signoff",
    "away-team land --list",
    "away-team land 3f2a9c1d -m 'Count the first item'",
    "away-team land issue-12.json --dry-run",
  ],
  async run({ flags, operands: [given], machine }) {
    const checkout = checkoutAt(machine);
    const asksForMore = given || flags.message || flags.unproven || flags.pr || (flags.list && flags.drop);
    if ((flags.list || flags.drop) && asksForMore)
      throw new UsageError(`--${flags.list ? "list" : "drop"} lands nothing, so it goes with no other patch or flag.`);
    if (flags.list) return list(checkout, machine, flags.json);
    if (flags.drop) return drop(checkout, flags.drop, machine, flags);
    const isDryRun = flags["dry-run"];
    const pipeline = pipelineOf(machine, checkout, flags, flags.yes ? "land" : undefined);
    const isFile = isPatchFile(given, machine);
    const typed = {
      given,
      subject: flags.message,
      publishes: flags.pr,
      isDraft: flags.draft,
      signsOff: flags.signoff,
      wanted: wantedBy(flags),
    };
    const isPlain = !isFile && !flags.unproven;
    const answer = isPlain && !isDryRun && (await askPipeline({ kind: "land", ...typed }, machine));
    if (answer) return printOut(answer, flags.json);
    const published = !isFile && (given || isPlain) && (await publishLanded(typed, pipeline, isDryRun));
    if (published) return flags.json ? printJson(published) : undefined;
    const patch = isFile
      ? patchInFile(resolve(machine.cwd, given), checkout, flags.unproven)
      : choosePatch(checkout, given, machine, flags.unproven || (isDryRun && given !== undefined));
    if (isDryRun) return preview({ ...patch, story: { ...patch.story, ...typed.wanted } }, checkout, flags);
    if (isFile) requireConsentToRun(patch, pipeline);
    const landed = await landAsTyped(patch, { ...typed, takesUnproven: flags.unproven }, pipeline);
    if (flags.json) printJson(landed);
  },
});

export const undo = command({
  meta: { description: "Take the last landing back, and keep what you have edited since" },
  args: { ...DRY_RUN, ...JSON_FLAG },
  examples: ["away-team undo"],
  async run({ flags, machine }) {
    const undone = await undoLanding(checkoutAt(machine), machine, flags["dry-run"]);
    const { commit, branch, proof, kept } = undone;
    const what = commit ? shortCommit(commit) : "the patch in the working files";
    if (flags.json) return printJson(undone);
    if (flags["dry-run"]) return print(`Would take back ${what}: ${firstFew(undone.files, 8)}.`);
    print(
      `Took back ${what}${branch ? `; you are on ${branch}` : ""}. \`away-team land ${proof}\` lands it again.`,
      ...(kept.length > 0
        ? [`Your later edits stay in ${firstFew(kept, 8)}, with the part of the patch that they touch.`]
        : []),
    );
  },
});
