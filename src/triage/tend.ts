import { rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { Interrupted, UserError } from "../core/errors";
import { listFolder } from "../core/read";
import { optionalFlag, optionalText, type Parsed, readOwnRecord } from "../core/record";
import { shortHash } from "../core/values";
import { writeAtomic } from "../core/write";
import { isSamePath, type PullRequest } from "../forge/forge";
import { cleanerFor, publicText, signed } from "../forge/public-text";
import { mayPass } from "../forge/reply";
import { runPipeline } from "../pipeline";
import { deliver } from "../pipeline/deliver";
import { Investigator } from "../pipeline/one-agent";
import { publishOptions } from "../pipeline/publish";
import {
  ageOf,
  hasCi,
  leftOf,
  MAX_ROUNDS,
  type Mend,
  noteId,
  postOwed,
  postWhatIsLeft,
  runAgain,
  taskFor,
} from "../pipeline/tend";
import { forgetRound, postSavedAnswers, saveRound } from "../publish/answers";
import { marksIn } from "../publish/description";
import { type Move, nextMove } from "../publish/next-move";
import { conflictId, type Reading, readReview } from "../publish/reading";
import { answerSchema, answersIn, changedIn, markOf, roundKeyOf, roundMark } from "../publish/remarks";
import { openReview } from "../publish/review";
import { storyOfMerge } from "../publish/review-report";
import { readPatchFile, savePatchFile } from "../store/patch-file";
import { isProven } from "../store/proof";
import type { WaitingPatch } from "../store/stories";
import { accountOf, type Desk, diffText, mayHoldSecret, NOT_HANDED_ON, pipelineAt } from "./post";
import type { Execution } from "./try";
import { isBlameless } from "./try";
import { NoAnswer, readyFor, unwatchedPipeline } from "./work";

// Triage tends the pull requests that it opened, one move in each round. As for an issue, one half may pay a model and run
// code, and leaves a file for the other, which may write.

const visitSchema = v.object({
  version: v.literal(1),
  issue: v.number(),
  pull: v.pipe(v.number(), v.integer()),
  title: v.string(),
  /** Set after a round. Without it there is only upkeep to do, which needs no model. */
  key: v.optional(v.pipe(v.string(), v.regex(/^\w+$/))),
  /** The pull request's commit at the time. */
  commit: v.string(),
  answers: v.array(answerSchema),
  hasPatch: optionalFlag,
  isMerge: optionalFlag,
  failure: optionalText,
  cost: v.nullable(v.number()),
});

export type Visit = Parsed<typeof visitSchema>;

const visitFile = (folder: string, pull: number): string => join(folder, `pull-${pull}.report.json`);
const patchFile = (folder: string, pull: number): string => join(folder, `pull-${pull}.json`);

export const visitOn = (folder: string, pull: number): Visit | undefined =>
  readOwnRecord(visitFile(folder, pull), visitSchema);
export const removeVisit = (folder: string, pull: number): void => rmSync(visitFile(folder, pull), { force: true });

export const visitsIn = (folder: string): Visit[] =>
  listFolder(folder).flatMap((name) => visitOn(folder, Number(/^pull-(\d+)\.report\.json$/.exec(name)?.[1])) ?? []);

export const isTriages = ({ body, source }: PullRequest, { github }: Desk): boolean =>
  marksIn(body).length > 0 && isSamePath(source, github.project.path);

const keyOfMove = (reading: Reading, move: Mend): string =>
  move.kind === "work" ? roundKeyOf(move.remarks) : shortHash(conflictId(reading));

const rerunId = ({ review }: Reading): string => `rerun-${review.pull.commit}`;

export interface Look {
  reading: Reading;
  move: Move;
}

/** A round that has been tried, or is one too many, is the end. */
export async function lookAt(pull: number, desk: Desk): Promise<Look> {
  const link = { ...desk.github.project, kind: "pull request", number: String(pull) } as const;
  const review = await openReview(link, publishOptions(pipelineAt(desk, "", "wait")));
  if (!isTriages(review.pull, desk)) throw new UserError(`Triage did not open ${review.pull.url}.`);
  const reading = await readReview(review);
  const tried = reading.answered.includes(rerunId(reading)) ? reading.checks.map(({ name }) => name) : [];
  const move = await nextMove(reading, { age: ageOf(review), expectsChecks: hasCi(review), comesBack: true, tried });
  if (move.kind !== "work" && move.kind !== "merge") return { reading, move };
  const isFree = move.kind === "merge" && reading.merge?.conflicts.length === 0;
  const isSpent = reading.rounds.includes(keyOfMove(reading, move)) || (reading.rounds.length >= MAX_ROUNDS && !isFree);
  return { reading, move: isSpent ? { kind: "end", left: leftOf(reading, move) } : move };
}

/** Whether there is anything to write that needs no model. */
export const needsUpkeep = ({ reading, move }: Look): boolean =>
  reading.owed.length > 0 ||
  move.kind === "rerun" ||
  (move.kind === "end" && move.left.length > 0 && !reading.answered.includes(noteId(reading, move.left)));

async function keepUp({ reading, move }: Look): Promise<void> {
  const { forge, pull } = reading.review;
  await postOwed(reading);
  if (move.kind === "end" && move.left.length > 0)
    await postWhatIsLeft(reading, "Triage can do no more here.", move.left);
  if (move.kind === "rerun" && !(await runAgain(move.checks)))
    await forge.reply(
      pull,
      undefined,
      signed("A check looks flaky, but triage may not run it again.", markOf(rerunId(reading))),
    );
}

export function saveVisit(issue: number, { reading }: Look, desk: Desk, found: Partial<Visit> = {}): Visit {
  const { number: pull, title, commit } = reading.review.pull;
  const clean = cleanerFor(desk.root, desk.machine);
  const answers = (found.answers ?? []).map((answer) => ({ ...answer, text: clean(answer.text) }));
  const visit: Visit = {
    version: 1,
    issue,
    pull,
    title,
    commit,
    cost: null,
    ...found,
    answers,
    failure: found.failure && clean(found.failure),
  };
  writeAtomic(visitFile(desk.folder, pull), JSON.stringify(visit));
  return visit;
}

/** One round, as far as a patch that waits. It posts nothing. */
export async function visit(
  issue: number,
  look: Look & { move: Mend },
  { ready, settings, posts }: Execution,
  desk: Desk,
): Promise<{ visit: Visit; patch?: WaitingPatch | undefined }> {
  const { reading, move } = look;
  const pull = reading.review.pull.number;
  const pipeline = unwatchedPipeline(ready, desk.root);
  const keep = (found: Partial<Visit>, patch?: WaitingPatch): { visit: Visit; patch: WaitingPatch | undefined } => {
    if (patch) savePatchFile(patchFile(desk.folder, pull), patch, cleanerFor(desk.root, desk.machine));
    const facts = { key: keyOfMove(reading, move), isMerge: move.kind === "merge", hasPatch: patch !== undefined };
    return { visit: saveVisit(issue, look, desk, { ...facts, ...found }), patch };
  };
  keep({ failure: "The run was cut off." });
  const {
    patch: merged,
    report,
    remarks,
  } = await taskFor(reading, move, { ...pipeline, checkSeconds: settings.seconds });
  if (!report) return keep({ cost: 0 }, merged);
  if (reading.rounds.length >= MAX_ROUNDS)
    return keep({ cost: 0, failure: "Its base cannot be merged in without a model." });
  const job = { ready: readyFor(ready, pipeline), report, model: settings.model, isChange: true };
  const hire = async (): Promise<Investigator> => new Investigator(job, pipeline);
  const { ending, patch, cause } = await runPipeline({ ...settings, hire, expectsPatch: false }, pipeline);
  const cost = ending.cost?.money ?? null;
  const silence = cause && new NoAnswer(ending.error ?? "", cause, cost);
  if (silence && !cost && isBlameless(silence, settings)) {
    removeVisit(desk.folder, pull);
    throw silence;
  }
  if (silence || (patch && !isProven(patch.proof)))
    return keep({ cost, failure: silence?.message ?? `Its patch is not proven: ${patch?.proof.reason}.` });
  if (patch && !posts && mayHoldSecret(patch, desk)) return keep({ cost, failure: NOT_HANDED_ON });
  return keep({ cost, answers: answersIn(ending.answer, remarks) }, patch);
}

/** Publishes a round's patch and answers. Returns what went wrong, if anything did, with the patch's diff. */
async function publishRound(
  found: Visit,
  { reading }: Look,
  desk: Desk,
  fresh: WaitingPatch | undefined,
): Promise<string[]> {
  const { review } = reading;
  const { key, answers, commit, isMerge, failure } = found;
  const told = (text: string): string => publicText(text, desk.machine, desk.root);
  if (failure) return [told(failure)];
  const stored = fresh ?? (found.hasPatch ? readPatchFile(patchFile(desk.folder, found.pull)) : undefined);
  saveRound(review, { key, provenAt: stored?.proof.time, answers });
  if (!stored) {
    await postSavedAnswers(review, undefined);
    forgetRound(review);
    return answers.some(({ isChanged }) => !isChanged) ? [] : ["The crew changed nothing, and answered nothing."];
  }
  const merge = isMerge ? { ...storyOfMerge(reading), merges: commit } : {};
  const story = {
    ...stored.story,
    ...merge,
    issue: undefined,
    pullRequest: review.pull.url,
    answers: changedIn(answers),
  };
  const delivery = await deliver({ ...stored, story }, pipelineAt(desk, "", "publish"));
  if (delivery.kind === "landed")
    return answers.length > 0 || found.cost === 0 ? [] : ["The crew pushed a change, and answered nothing."];
  if (delivery.kind !== "failed") {
    const gate = delivery.kind === "waits" ? delivery.gate : undefined;
    return [told(`The crew stopped at a gate, since ${gate}. Its patch waits.`), diffText(stored, desk)];
  }
  if (delivery.error instanceof Interrupted || mayPass(delivery.error)) throw delivery.error;
  return [told(`Its patch could not be pushed: ${delivery.error.message}`), diffText(stored, desk)];
}

/** The half that writes. It starts no model. Returns what went wrong, if anything did. */
export async function postVisit(
  found: Visit,
  desk: Desk,
  known?: Look,
  fresh?: WaitingPatch,
): Promise<string | undefined> {
  const look = known ?? (await lookAt(found.pull, desk));
  const { review, rounds, answered } = look.reading;
  const { key, cost } = found;
  if (!key) return void (await keepUp(look));
  const id = `round-${key}`;
  const trouble = answered.includes(id) ? [] : await publishRound(found, look, desk, fresh);
  if (trouble.length === 0) return undefined;
  const text = [...trouble, accountOf("round", new Set([...rounds, key]).size, MAX_ROUNDS, cost)].join("\n\n");
  await review.forge.reply(review.pull, undefined, signed(text, roundMark(key), markOf(id)));
  return trouble[0];
}
