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

/** By this any clone knows that a report has been fixed and pushed. */
export const REPORT_TRAILER = "Away-Team-Report";
/** Names a comment that the commit answers. */
export const ANSWER_TRAILER = "Away-Team-Answers";

const WIDTH = 72;
/** commitlint's usual preset takes no longer line. */
export const MAX_LINE = 100;

const UNBROKEN = "\u00a0";

/** A command that fits on a line is not broken, so that it can be pasted. */
function wrapped(text: string): string {
  const kept = text.replace(/`[^`\n]{1,95}`/g, (command) => command.replaceAll(" ", UNBROKEN));
  return Bun.wrapAnsi(kept, WIDTH)
    .replaceAll(UNBROKEN, " ")
    .replace(new RegExp(`.{${MAX_LINE}}(?=.)`, "g"), "$&\n");
}

export function commitSubjectOf({ proof, story }: WaitingPatch): string {
  const files = proof.fixFiles.length > 0 ? proof.fixFiles : pathsIn(proof.patch);
  const line = oneLine(story.subject || `${isBugFix(proof) ? "Fix" : "Change"} ${firstFew(files, 3)}`);
  const unquoted = line.replace(/^(["`])(.*)\1$/, "$2").replace(/\.$/, "");
  return clip(withoutClosingWords(unquoted), MAX_LINE);
}

/** `subject` may have lines of the user's own below it. `clean` takes out what must not leave the machine. */
export function commitMessage(waiting: WaitingPatch, subject = commitSubjectOf(waiting), clean = redact): string {
  const { proof, story } = waiting;
  const changed =
    proof.changedTests.length > 0 ? `It changes what these tests expect: ${firstFew(proof.changedTests, 10)}.` : "";
  const evidence = [proofLine(proof), ...hiddenLines(proof), ...proof.checks.map(checkLine)].join("\n");
  const body = [story.cause, story.risk && `Risk: ${story.risk}`, changed, evidence].flatMap((part) =>
    part ? wrapped(withoutClosingWords(clean(part))) : [],
  );
  const trailers = [
    `${PROOF_TRAILER}: ${proof.verdict} ${proof.id}`,
    ...(typeof story.cost === "number" ? [`${COST_TRAILER}: ${story.cost.toFixed(4)} USD`] : []),
    ...(story.reportKey ? [`${REPORT_TRAILER}: ${story.reportKey}`] : []),
    ...(story.answers ?? []).map((id) => `${ANSWER_TRAILER}: ${id}`),
  ];
  const paragraphs = [subject.trim(), ...body, ...(story.issue ? [`Fixes ${story.issue}`] : []), trailers.join("\n")];
  return `${paragraphs.join("\n\n")}\n`;
}
