import { redact } from "../core/redact";
import { clip, firstFew, oneLine } from "../core/values";
import { withoutClosingWords } from "../forge/public-text";
import { pathsIn } from "../patch/content";
import { isBugFix } from "./proof";
import { checkLine, hiddenLines, proofLine } from "./proof-text";
import type { WaitingPatch } from "./stories";

/** The trailers by which any clone knows a commit for ours. */
export const PROOF_TRAILER = "Away-Team-Proof";
export const COST_TRAILER = "Away-Team-Cost";

const WIDTH = 72;

export function subjectOfPatch({ proof, story }: WaitingPatch): string {
  const files = proof.fixFiles.length > 0 ? proof.fixFiles : pathsIn(proof.patch);
  const line = oneLine(story.subject || `${isBugFix(proof) ? "Fix" : "Change"} ${firstFew(files, 3)}`);
  const unquoted = line.replace(/^(["`])(.*)\1$/, "$2").replace(/\.$/, "");
  return clip(withoutClosingWords(unquoted), 100);
}

/** `given` is the user's own subject, with any lines of theirs below it. */
export function commitMessage(waiting: WaitingPatch, given?: string): string {
  const { proof, story } = waiting;
  const changed =
    proof.changedTests.length > 0 ? `It changes what these tests expect: ${firstFew(proof.changedTests, 10)}.` : "";
  const prose = [story.cause, story.risk && `Risk: ${story.risk}`, redact(changed)];
  const wrapped = prose.flatMap((part) => (part ? Bun.wrapAnsi(part, WIDTH) : []));
  // A command is not wrapped, so that it can be pasted.
  const evidence = [
    proofLine(proof),
    ...[...hiddenLines(proof), ...proof.checks.map(checkLine)].map((line) => Bun.wrapAnsi(line, WIDTH)),
  ].join("\n");
  const trailers = [
    `${PROOF_TRAILER}: ${proof.verdict} ${proof.id}`,
    ...(typeof story.cost === "number" ? [`${COST_TRAILER}: ${story.cost.toFixed(4)} USD`] : []),
  ];
  const paragraphs = [
    given?.trim() ?? subjectOfPatch(waiting),
    ...[...wrapped, evidence].map(withoutClosingWords),
    ...(story.issue ? [`Fixes ${story.issue}`] : []),
    trailers.join("\n"),
  ];
  return `${paragraphs.join("\n\n")}\n`;
}
