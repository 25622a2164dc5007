import { resolve } from "node:path";
import { UsageError, UserError } from "../core/errors";
import { branchOf, commitOf, shortCommit } from "../core/git";
import type { Machine } from "../core/machine";
import { clip, firstFew, printable } from "../core/values";
import { choosePatch, isPatchFile, proofNamed, withStory } from "../fix/choose";
import { gateOfPatch, gateOfPush } from "../fix/gate";
import { proveOptions } from "../fix/options";
import { landPatch } from "../patch/land";
import { landingsIn } from "../patch/land/landings";
import { subjectOfPatch } from "../patch/land/message";
import { undoLanding } from "../patch/land/undo";
import { isProven } from "../patch/proof/record";
import { commandText } from "../patch/proof/text";
import { checkoutAt } from "../patch/scratch";
import { dropPatch, type WaitingPatch, waitingProofs } from "../patch/waiting";
import { readPatchFile } from "../patch/waiting/file";
import { saveProof } from "../patch/waiting/store";
import { publishBranch } from "../publish";
import { moneyText } from "./bills";
import { command, DRY_RUN, type Invocation, JSON_FLAG } from "./command";
import { landedLines, patchLines } from "./patch-view";
import { landAndPublish, PUBLISH_FLAGS, publishedLine, publishOptions } from "./publishing";
import { askToGoOn, hasTerminal } from "./question";
import { print, printJson, progress, sayerOf, table, warn } from "./terminal";

const FLAGS = {
  message: {
    type: "string",
    short: "m",
    hint: "SUBJECT",
    description: "The commit's subject (default: from the Diagnosis)",
  },
  list: { type: "boolean", description: "List the patches that wait" },
  drop: { type: "string", hint: "ID", description: "Throw a waiting patch away" },
  unproven: { type: "boolean", description: "Commit a patch that no test here can prove. The commit says so" },
  yes: { type: "boolean", short: "y", description: "Run a patch file's code without asking" },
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
  const rows = waitingProofs(machine, checkout, ({ message }) => warn(message)).map((proof) => {
    const patch = withStory(proof, machine);
    const { source = null, cost = null, conversation = null } = patch.story;
    const { id, time, verdict } = proof;
    const gate = gateOfPatch(patch) ?? null;
    const subject = subjectOfPatch(patch);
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
  const subject = subjectOfPatch(withStory(proof, machine));
  if (!flags["dry-run"]) dropPatch(machine, proof);
  if (flags.json) printJson({ id: proof.id, subject, dropped: !flags["dry-run"] });
  else print(`${flags["dry-run"] ? "Would drop" : "Dropped"} ${proof.id}: ${printable(subject)}`);
}

/** Anyone can write a patch file, and to prove it is to run its code. */
function requireConsentToRun({ proof }: WaitingPatch, flags: Given): void {
  const commands = [commandText(proof.naming.command), proof.suite?.command].flatMap((each) =>
    each ? `\`${printable(each)}\`` : [],
  );
  const what = `To land this file is to run its code on this machine: ${[...commands, "the project's checks and hooks"].join(", ")}.`;
  if (flags.yes) return warn(what);
  if (flags.json || !hasTerminal()) throw new UserError(`${what} Read it with --dry-run, and then pass --yes.`);
  if (!askToGoOn(`${what} Go on?`)) throw new UserError("Cancelled. Nothing was changed.");
}

function patchInFile(file: string, checkout: string, flags: Given): WaitingPatch {
  const { proof, story } = readPatchFile(file);
  if (!isProven(proof) && !flags.unproven)
    throw new UserError(`${file} is not proven: ${proof.reason}. --unproven commits it all the same.`);
  // What the file says of its own machine does not hold here.
  const patch = { story, proof: { ...proof, checkout, scratch: undefined, code: undefined, method: "copy" as const } };
  if (!flags["dry-run"]) requireConsentToRun(patch, flags);
  return patch;
}

/** What `land --pr` publishes when no patch is named: the branch, if its newest commit is a landing or nothing waits. */
function branchToPublish(checkout: string, machine: Machine): string | undefined {
  const head = commitOf(checkout, "HEAD");
  const hasLanded = landingsIn(checkout).some(({ state, commit }) => state === "landed" && commit === head);
  return hasLanded || waitingProofs(machine, checkout).length === 0 ? branchOf(checkout) : undefined;
}

async function publishAsItIs(checkout: string, branch: string, machine: Machine, flags: Given): Promise<void> {
  const isDryRun = flags["dry-run"];
  const published = await publishBranch(checkout, branch, { ...publishOptions(machine, flags.draft), isDryRun });
  if (flags.json) printJson({ published });
  else print(publishedLine(published, isDryRun));
}

export const land = command({
  summary: "Commit a proven patch, and nothing else",
  operands: "[ID|FILE]",
  flags: FLAGS,
  examples: [
    "away-team land",
    "away-team land --pr --draft",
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
    const branch = flags.pr && !given && !flags.unproven ? branchToPublish(checkout, machine) : undefined;
    if (branch) return publishAsItIs(checkout, branch, machine, flags);
    const isDryRun = flags["dry-run"];
    const isFile = isPatchFile(given, machine);
    const patch = isFile
      ? patchInFile(resolve(machine.cwd, given), checkout, flags)
      : choosePatch(checkout, given, machine, flags.unproven || (isDryRun && given !== undefined));
    if (!isFile && !isDryRun && !isProven(patch.proof)) saveProof(machine, patch.proof);
    const { cost } = patch.story;
    const gate = flags.pr ? gateOfPush(patch) : gateOfPatch(patch);
    if (flags.pr && gate && !given && !isDryRun)
      throw new UserError(
        `It waits for the user, since ${gate}. To publish it, name it: away-team land ${patch.proof.id} --pr`,
      );
    if (isDryRun && !flags.json)
      print(
        ...patchLines(patch, undefined),
        ...(cost ? [`Cost: ${moneyText(cost)}`] : []),
        ...(gate ? [`Gate: ${printable(gate)}`] : []),
      );
    const trust = isFile ? ("none" as const) : undefined;
    const options = { ...proveOptions(machine, checkout, progress), message: flags.message, isDryRun, trust };
    if (flags.pr && !isDryRun) {
      const publishing = { ...options, isDraft: flags.draft };
      const { landed, published } = await landAndPublish(checkout, patch, publishing, sayerOf(flags));
      return flags.json ? printJson({ ...landed, published }) : undefined;
    }
    const landed = await landPatch(checkout, patch, options);
    if (flags.pr) landed.notes.push("It would then be pushed, and its pull request opened or refreshed.");
    if (gate && !isDryRun) landed.notes.push(`It was held for you, since ${printable(gate)}.`);
    if (flags.json) printJson(landed);
    else print(...landedLines(landed, isDryRun));
  },
});

export const undo = command({
  summary: "Take the last landing back, and keep what you have edited since",
  flags: { ...DRY_RUN, ...JSON_FLAG },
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
