import { printable } from "../core/values";
import { diffstatLines } from "../patch/diffstat";
import { commitSubjectOf } from "../store/commit-message";
import { isBugFix } from "../store/proof";
import { proofLines } from "../store/proof-text";
import type { WaitingPatch } from "../store/stories";
import { patchText } from "./diff";
import { colors, wrapped } from "./terminal";

/** All that the user needs to decide on a patch. `fix`, `run` and `land --dry-run` show the same. */
export function patchLines(waiting: WaitingPatch, branch: string | undefined): string[] {
  const { proof, story } = waiting;
  const field = (name: string, text: string | undefined): string[] =>
    text ? [wrapped(`${colors.bold(`${name}:`)} ${printable(text)}`)] : [];
  const safe = (line: string): string => line.replace(/\p{Cc}/gu, " ");
  return [
    ...field(isBugFix(proof) ? "Cause" : "Summary", story.cause),
    ...field("Confidence", story.confidence),
    ...field("Risk", story.risk),
    "",
    patchText(proof.patch),
    "",
    ...diffstatLines(proof.patch).map(safe),
    "",
    ...proofLines(proof).map(safe),
    "",
    ...field("Subject", commitSubjectOf(waiting)),
    ...field("Branch", branch),
  ];
}
