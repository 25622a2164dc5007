import { type Ending, NOTHING_DONE } from "../api/events";
import { briefFor } from "../contracts/welcome";
import { UserError } from "../core/errors";
import { git } from "../core/git";
import { HOST_IDS } from "../core/host-ids";
import type { Machine } from "../core/machine";
import { findProgram } from "../core/process";
import { requireCheckout } from "../core/repository";
import { type FixResult, findFix, findFixInPlace } from "../fix";
import { type Consent, nextStep } from "../fix/gate";
import { type FixJob, INVESTIGATOR } from "../fix/investigate";
import { isReportFile, reportFrom, usersWords } from "../fix/report";
import { linkFrom } from "../forge";
import { enabling } from "../install/choices";
import { listedCrews } from "../install/manifest";
import { missingIdentity, obstacleToLanding } from "../patch/land/obstacles";
import { isProven } from "../patch/proof/record";
import { DATABASE_SETTING, databaseQuestion, HOW_TO_ANSWER } from "../patch/scratch/database";
import { canPublishFrom } from "../publish";
import type { Remark } from "../publish/remarks";
import { openReview, type Review, remarksOf, reportOfReview } from "../publish/review";
import { untilSignal } from "../run";
import { capOf, requirePrices } from "../run/cost-cap";
import { chooseCrew, prepareRun } from "../run/prepare";
import { conversationToResume } from "../run/resume";
import { costLines } from "./bills";
import { command, DRY_RUN, type Invocation } from "./command";
import { type Deciding, decideOnPatch } from "./decision";
import { endingAfter } from "./ending";
import { carryOut } from "./lifecycle";
import { PUBLISH_FLAGS, publishOptions } from "./publishing";
import { askChoice, askToGoOn, hasTerminal } from "./question";
import { keepAnswers, postAnswers, showAnswers, unfinishedRound } from "./review";
import { DEFAULT_SECONDS, type Emit, EXIT_CODES, MAX_REQUEST_BYTES, RUN_FLAGS, streaming } from "./run";
import { fail, isInteractive, note, print, progress, type Say, sayerOf, textFrom, warn } from "./terminal";

const CREW = "bug";

const FLAGS = {
  target: RUN_FLAGS.target,
  yes: { type: "boolean", short: "y", description: "Land without asking, unless there is a gate" },
  ...PUBLISH_FLAGS,
  "no-land": { type: "boolean", excludes: ["pr"], description: "Leave the proven patch waiting" },
  "cheap-first": {
    type: "boolean",
    excludes: ["resume", "model"],
    description: "Try the balanced model before the strong one",
  },
  resume: {
    type: "string",
    hint: "ID",
    isOptional: true,
    description: "Go on with a conversation, with your correction (default: the last)",
  },
  model: { ...RUN_FLAGS.model, description: "The investigator's model" },
  timeout: RUN_FLAGS.timeout,
  "max-cost": RUN_FLAGS["max-cost"],
  "dry-run": { ...DRY_RUN["dry-run"], description: "Show the report and its brief, and start no model" },
  json: { type: "boolean", description: "Stream events, one JSON object to a line" },
} as const;

type Given = Invocation<typeof FLAGS>["flags"];

function consentOf(flags: Given): Consent {
  const canAsk = !flags.json && hasTerminal();
  if (flags["no-land"]) return { ahead: "wait", canAsk };
  if (flags.pr) return { ahead: "publish", canAsk };
  return { ahead: flags.yes ? "land" : undefined, canAsk };
}

async function installIfWanted(flags: Given, machine: Machine): Promise<void> {
  const host = (flags.target ? [flags.target] : HOST_IDS).find((id) => findProgram(id, machine));
  if (!host || listedCrews(machine, "crews", "parked").includes(CREW) || flags.json) return;
  const change = enabling(machine, [{ name: CREW, custom: false }], { target: [host], scope: "global" });
  if (change && (flags.yes || isInteractive()))
    await carryOut([change], { yes: flags.yes, json: false, "dry-run": false });
}

/** Asks once for the repository whether tests may use its database. Returns the question if nobody can answer it. */
function askAboutDatabase(checkout: string, machine: Machine, canAsk: boolean): string | undefined {
  const question = databaseQuestion(checkout, machine);
  if (!question || !canAsk) return question && `${question} ${HOW_TO_ANSWER}`;
  const answers = [
    { value: "hide", key: "n", label: "No: run tests without those settings" },
    { value: "use", key: "y", label: "Yes: it holds nothing that I need" },
  ];
  git(checkout, "config", DATABASE_SETTING, askChoice(`${question} May they use it?`, answers, "hide"));
  return undefined;
}

/** Where the checkout cannot be copied, the basher can fix it there, if the user agrees. */
function agreesToWorkInPlace({ needsBasher, diagnosis, gate }: FixResult, consent: Consent): boolean {
  if (!needsBasher || diagnosis?.kind !== "diagnosis") return false;
  const step = nextStep(gate, consent);
  const question = "Let the basher fix it in your checkout?";
  return step === "ask" ? askToGoOn(gate ? `${question} Look closely: ${gate}.` : question) : step !== "wait";
}

function endingWithoutProof({ ending, patch, reason, cost }: FixResult, say: Say): Ending {
  if (ending.answer && !ending.error?.includes(ending.answer.trim())) say("", ending.answer);
  if (cost) say("", ...costLines(cost), "");
  const why = (patch?.proof.reason ?? reason ?? "it left no proven patch").replace(/\.$/, "");
  const kept = patch ? `\nIts edits are kept. To see them: away-team land ${patch.proof.id} --unproven --dry-run` : "";
  const error = (ending.error ?? `Nothing landed: ${why}.`) + kept;
  const outcome = ending.error ? ending.outcome : "failed";
  return { ...ending, verdict: patch ? "Unproven" : "Blocked", outcome, error, cost, question: null };
}

type Job = Omit<FixJob, "signal" | "deadline"> & { seconds: number };

/** The pull request that is being answered, with what its reviewers said. */
interface Reviewing {
  review: Review;
  remarks: Remark[];
}

const decidingOf = (flags: Given, machine: Machine, checkout: string): Deciding => ({
  ...consentOf(flags),
  machine,
  checkout,
  say: sayerOf(flags),
  costLines: [],
  trust: "confirmed",
  isDraft: flags.draft,
});

/** Goes round until the patch has landed, waits, or is given up. Each correction is one more turn of the same conversation. */
async function fixUntilDecided(first: Job, flags: Given, reviewing: Reviewing | undefined): Promise<Ending> {
  const { machine, root } = first.ready.place;
  const consent = consentOf(flags);
  const say = sayerOf(flags);
  for (let job = first; ; ) {
    const timed = (signal: AbortSignal): FixJob => ({ ...job, signal, deadline: Date.now() + job.seconds * 1000 });
    const found = await untilSignal((signal) => findFix(timed(signal)));
    if (found.needsBasher && found.diagnosis) say("", found.diagnosis.text);
    const finding = agreesToWorkInPlace(found, consent)
      ? await untilSignal((signal) => findFixInPlace(timed(signal), found))
      : found;
    const { patch, cost } = finding;
    const ending = { ...finding.ending, cost };
    if (reviewing && !ending.error && (!patch || isProven(patch.proof))) {
      keepAnswers(reviewing.review, reviewing.remarks, ending.answer, patch);
      showAnswers(reviewing.review, say);
      if (!patch) return postAnswers(reviewing.review, consent, ending, say);
    }
    if (!patch || !isProven(patch.proof)) return endingWithoutProof(finding, say);
    if (ending.error) {
      const error = `${ending.error}\nIts patch was proven before that, and waits: away-team land ${patch.proof.id} --dry-run`;
      return { ...ending, error, verdict: patch.proof.verdict, proof: patch.proof.id };
    }
    const deciding = { ...decidingOf(flags, machine, root), costLines: cost ? [...costLines(cost), ""] : [] };
    const decision = await decideOnPatch(patch, deciding);
    if (decision.kind !== "revise") return endingAfter(decision, ending);
    const resume = conversationToResume(machine, ending.conversation ?? "", "fix");
    job = { ...job, report: usersWords(decision.correction), resume, cheapFirst: false };
  }
}

/** The word after --resume is an id, unless it is the start of the correction. */
function resumedBy({ resume }: Given, operands: string[]): { id: string | undefined; words: string[] } {
  const isId = resume !== undefined && /^[\w-]+$/.test(resume) && (/\d/.test(resume) || /^[a-f]{4,}$/.test(resume));
  return isId || !resume
    ? { id: resume || undefined, words: operands }
    : { id: undefined, words: [resume, ...operands] };
}

/** Publishes what an earlier run has paid for. Undefined if the model is needed. */
async function finishEarlierRound(review: Review, flags: Given): Promise<Ending | undefined> {
  const round = unfinishedRound(review);
  if (!round) return undefined;
  const deciding = { ...decidingOf(flags, review.machine, review.checkout), trust: undefined };
  showAnswers(review, deciding.say);
  if (!round.patch) return postAnswers(review, deciding, NOTHING_DONE, deciding.say);
  const decision = await decideOnPatch(round.patch, deciding);
  if (decision.kind !== "revise") return endingAfter(decision, NOTHING_DONE);
  throw new UserError(
    `Its conversation has ended. To revise: away-team fix --resume ${round.patch.story.conversation} "YOUR CORRECTION"`,
  );
}

async function fixOnce(
  { flags, operands, machine }: Invocation<typeof FLAGS>,
  emit: Emit,
): Promise<Ending | undefined> {
  const isResumed = flags.resume !== undefined;
  const checkout = requireCheckout(machine.cwd);
  const { id, words: all } = resumedBy(flags, operands);
  const files = isResumed ? [] : all.filter((word) => isReportFile(word, all.length === 1, machine));
  const words = all.filter((word) => !files.includes(word));
  const hasText = words.length > 0 || files.length === 0;
  const given = hasText ? await textFrom(words, isResumed ? "correction" : "report", MAX_REQUEST_BYTES) : "";
  const resume = isResumed ? conversationToResume(machine, id, "fix") : undefined;

  const link = resume ? undefined : linkFrom(given, checkout, machine);
  const review = link?.kind === "pull request" ? await openReview(link, checkout, publishOptions(machine)) : undefined;
  const finished = review && !flags["dry-run"] && (await finishEarlierRound(review, flags));
  if (finished) return finished;
  const reviewing = review && { review, remarks: await remarksOf(review) };
  if (reviewing?.remarks.length === 0) {
    sayerOf(flags)("No check has failed, and no comment waits for an answer.");
    return NOTHING_DONE;
  }
  const asked = reviewing ? reportOfReview(reviewing.review, reviewing.remarks) : undefined;
  const report = resume ? usersWords(given) : (asked ?? (await reportFrom(given, files, checkout, machine)));
  if (flags["dry-run"]) return void print(report.text, "", (await briefFor(report.evidence, checkout, machine)) ?? "");

  if (flags.pr && !canPublishFrom(checkout))
    throw new UserError("--pr needs a remote on GitHub or GitLab. No model was started.");
  const obstacle = review ? missingIdentity(checkout) : obstacleToLanding(checkout);
  if (obstacle && !flags["no-land"])
    throw new UserError(`${obstacle} No model was started. With --no-land the patch would wait.`);
  if (obstacle) warn(`The patch cannot land yet. ${obstacle}`);
  const question = askAboutDatabase(checkout, machine, consentOf(flags).canAsk);
  if (question) {
    sayerOf(flags)(`${question} No model was started.`);
    return { ...NOTHING_DONE, outcome: "gate", question };
  }
  await installIfWanted(flags, machine);
  const ready = await prepareRun(machine, chooseCrew(machine, CREW), resume?.host ?? flags.target);
  const settings = {
    model: flags.model ?? resume?.model,
    cheapFirst: flags["cheap-first"],
    seconds: flags.timeout ?? DEFAULT_SECONDS,
    cap: capOf(flags["max-cost"]),
  };
  if (settings.cap) requirePrices(ready, { model: settings.model, agent: INVESTIGATOR });
  const purpose = report.commit ? { commit: report.commit, isChange: review !== undefined } : undefined;
  const job = { ...settings, ready, report, purpose, resume, usesMcp: true, emit, progress, tell: note };
  return fixUntilDecided(job, flags, reviewing);
}

export const fix = command({
  summary: "From a bug report to a proven commit",
  operands: "[TEXT|URL|NUMBER|FILE...]",
  flags: FLAGS,
  examples: [
    'away-team fix "The cart total misses the first item"',
    "away-team fix 482 --pr",
    'away-team fix crash.log screenshot.png "on checkout"',
    "away-team fix https://github.com/acme/shop/pull/490",
    "npm test 2>&1 | away-team fix --no-land",
    'away-team fix --resume "Keep the old name as an alias"',
  ],
  async run(invocation) {
    const { json } = invocation.flags;
    const ending = await streaming(json, (emit) => fixOnce(invocation, emit));
    if (!ending) return 0;
    if (!json && ending.error) fail(ending.error);
    if (!json && ending.conversation && ending.outcome !== "done")
      print(`To go on: away-team fix --resume ${ending.conversation} "YOUR CORRECTION"`);
    return EXIT_CODES[ending.outcome];
  },
});
