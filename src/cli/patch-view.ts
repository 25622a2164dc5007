import { shortCommit } from "../core/git";
import { firstFew, printable } from "../core/values";
import { diffstatLines } from "../patch/diffstat";
import type { Landed } from "../patch/land";
import { subjectOfPatch } from "../patch/land/message";
import { proofLines } from "../patch/proof/text";
import type { WaitingPatch } from "../patch/waiting";
import { patchText } from "./diff";
import { colors, wrapped } from "./terminal";

/** All that the user needs to decide on a patch. `fix`, `run` and `land --dry-run` show the same. */
export function patchLines(waiting: WaitingPatch, branch: string | undefined): string[] {
  const { proof, story } = waiting;
  const field = (name: string, text: string | undefined): string[] =>
    text ? [wrapped(`${colors.bold(`${name}:`)} ${printable(text)}`)] : [];
  const safe = (line: string): string => line.replace(/\p{Cc}/gu, " ");
  return [
    ...field("Cause", story.cause),
    ...field("Confidence", story.confidence),
    ...field("Risk", story.risk),
    "",
    patchText(proof.patch),
    "",
    ...diffstatLines(proof.patch).map(safe),
    "",
    ...proofLines(proof).map(safe),
    "",
    ...field("Subject", subjectOfPatch(waiting)),
    ...field("Branch", branch),
  ];
}

export function landedLines({ commit, branch, files, notes, inWorkingFiles }: Landed, isDryRun = false): string[] {
  const undo = `${firstFew(files, 8)}. \`away-team undo\` takes it back.`;
  if (isDryRun)
    return [inWorkingFiles ? "Would put this in the working files." : `Would commit this on ${branch}.`, ...notes];
  return [
    commit ? `Landed ${shortCommit(commit)} on ${branch}: ${undo}` : `Landed in the working files: ${undo}`,
    ...notes,
  ];
}
