import { CI_FILE } from "../core/ci-files";
import { git, splitNul } from "../core/git";
import { plural, shortHash } from "../core/values";
import type { BugReport } from "../forge";
import type { CiCheck } from "../forge/forge";
import { publicText, signed } from "../forge/public-text";
import { unlessRefused } from "../forge/reply";
import { subjectOfPatchAlone } from "../proof/subject";
import { postAnswer } from "../publish/answers";
import { patchOfMerge } from "../publish/merge";
import type { Move } from "../publish/next-move";
import type { Reading } from "../publish/reading";
import { markOf, type Remark } from "../publish/remarks";
import type { Review } from "../publish/review";
import { remarkOnMerge, reportOfConflict, reportOfReview, storyOfMerge } from "../publish/review-report";
import { saveProof } from "../store/proofs";
import { addToStory, type WaitingPatch } from "../store/stories";
import { proveOptions } from "./options";
import type { Pipeline } from "./parts";
import { Proving } from "./proving";

// The steps with which a pull request is tended. `fix` takes one round, `--watch` loops, and triage takes one in each of its own.

export const MAX_ROUNDS = 3;

export type Mend = Move & { kind: "work" | "merge" };

/** A patch that needed no model, or a report for one. */
export type Task =
  | { patch: WaitingPatch; report?: undefined; remarks: [] }
  | { patch?: undefined; report: BugReport; remarks: Remark[] };

/** What the agent would be told, as far as that is known with none of the project's code run. */
export function reportFor(
  reading: Reading,
  move: Mend,
  trouble = reading.merge?.conflicts ?? [],
): Task & { report: BugReport } {
  const { merge, baseTip, review } = reading;
  if (move.kind === "work" || !merge) {
    const remarks = move.kind === "work" ? move.remarks : [];
    return { report: reportOfReview(reading, remarks), remarks };
  }
  const remark = remarkOnMerge(reading, trouble);
  return {
    report: reportOfConflict(reading, remark, patchOfMerge(review.options.checkout, merge, baseTip)),
    remarks: [remark],
  };
}

/** What git can merge is proven as it is. Only if that fails is it a model's work. */
export async function taskFor(reading: Reading, move: Mend, pipeline: Pipeline): Promise<Task> {
  const { merge, baseTip } = reading;
  const { checkout, machine, user } = pipeline;
  if (move.kind === "work" || !merge || merge.conflicts.length > 0) return reportFor(reading, move);
  user.tell(`Git merges ${reading.review.pull.base} in by itself. That is being proven.`);
  const subject = subjectOfPatchAlone(checkout, baseTip, patchOfMerge(checkout, merge, baseTip));
  const { proof, objection } = await new Proving(subject, proveOptions(pipeline)).whole();
  if (objection) return reportFor(reading, move, [`Git merged it with no marks, but ${objection.reason}.`]);
  saveProof(machine, proof);
  return {
    patch: { proof, story: addToStory(machine, proof, { ...storyOfMerge(reading), isPinned: true }) },
    remarks: [],
  };
}

/** Says that a pushed commit answers these comments, where the run that pushed it could not. */
export async function postOwed({ review, owed }: Reading): Promise<void> {
  for (const { answer, commit } of owed) await postAnswer(review, answer, commit);
}

/** False if the forge would run none of them again. */
export async function runAgain(checks: CiCheck[]): Promise<boolean> {
  let hasStarted = false;
  for (const { rerun } of checks) hasStarted = (await rerun?.start().catch(unlessRefused)) !== undefined || hasStarted;
  return hasStarted;
}

/** What a round would have had to mend. */
export function leftOf(reading: Reading, move: Mend): string[] {
  if (move.kind === "merge") return [`It conflicts with ${reading.review.pull.base}.`];
  const red = reading.checks.filter(({ state }) => state === "failed").map(({ name }) => name);
  const comments = reading.remarks.length;
  return [
    ...(red.length > 0 ? [`These checks are red: ${red.join(", ")}.`] : []),
    ...(comments > 0 ? [`${plural(comments, "comment")} ${comments === 1 ? "has" : "have"} no answer.`] : []),
  ];
}

export const noteId = ({ review }: Reading, left: string[]): string =>
  `left-${shortHash([review.pull.commit, ...left].join())}`;

/** Says on the pull request why we stop, and what is left. It is said once. */
export async function postWhatIsLeft(reading: Reading, why: string, left: string[]): Promise<void> {
  const { options, forge, pull } = reading.review;
  const id = noteId(reading, left);
  if (reading.answered.includes(id)) return;
  const text = [`${why} This is left for a person:`, "", ...left.map((line) => `- ${line}`)].join("\n");
  await forge.reply(pull, undefined, signed(publicText(text, options.machine, options.checkout), markOf(id)));
}

/** Seconds since a pull request's commit was made. */
export const ageOf = ({ options, pull }: Review): number =>
  Date.now() / 1000 - Number(git(options.checkout, "log", "-1", "--no-show-signature", "--format=%ct", pull.commit));

/** Whether a pull request's commit has a CI's files, other than triage's own. */
export const hasCi = ({ options, pull }: Review): boolean =>
  splitNul(git(options.checkout, "ls-tree", "-r", "-z", "--name-only", pull.commit)).some(
    (path) => CI_FILE.test(path) && !/^\.github\/(?!workflows\/)|away-team-triage/.test(path),
  );
