import { keepsToCurrentBranch } from "../core/branches";
import { asUserError, Interrupted, UsageError, UserError } from "../core/errors";
import { git } from "../core/git";
import type { HostId } from "../core/host-ids";
import { isCheckout } from "../core/read";
import { FENCE_SETTING, fenceOf, isHostedRunner } from "../fence";
import { REGISTRY } from "../hosts/registry";
import { strayHook } from "../land/hooks";
import { missingIdentity, obstacleToLanding } from "../land/obstacles";
import { checkSettingsIn } from "../proof/checks/settings";
import type { Review } from "../publish/review";
import { isFromFork, requireReviewPushable } from "../publish/review";
import { requirePrices } from "../run/cost-cap";
import type { Ready } from "../run/prepare";
import { chooseCrew, prepareRun } from "../run/prepare";
import { DATABASE_SETTING, databaseQuestion, HOW_TO_ANSWER } from "../scratch/database";
import { landingsIn } from "../store/landings";
import type { Pipeline } from "./parts";

// All that could stop a later step is found here, before a model is paid.

export interface Settling {
  crew: string | undefined;
  target: HostId | undefined;
  /** What `--max-cost` must hold for, if it was given. */
  capped: { model: string | undefined; agent?: string } | undefined;
  /** False for a request that may be only a question. */
  expectsPatch: boolean;
  review?: Review | undefined;
  mcp?: string[];
}

/** A question that must be answered before any work, and nobody is there. */
export class Unanswered extends UserError {}

const NOT_STARTED = "No model was started.";

/** Each of these throws if its setting does not parse. */
function readSettings(checkout: string): void {
  checkSettingsIn(checkout);
  keepsToCurrentBranch(checkout);
  landingsIn(checkout);
}

function checkLanding({ checkout, consent, user, triage }: Pipeline, { expectsPatch, review }: Settling): void {
  const obstacle = (review || triage ? missingIdentity(checkout) : obstacleToLanding(checkout)) ?? strayHook(checkout);
  if (obstacle && expectsPatch && consent.wish !== "wait")
    throw new UserError(`${obstacle} ${NOT_STARTED}${triage ? "" : " With --no-land the patch would wait."}`);
  if (obstacle && !triage) user.tell(`A patch could not land yet. ${obstacle}`);
}

/** What `check` finds in the way stops the command, with no model paid. */
export async function beforeAnyModel<T>(check: () => Promise<T>): Promise<T> {
  try {
    return await check();
  } catch (error) {
    if (error instanceof Interrupted || error instanceof UsageError) throw error;
    throw new UserError(`${asUserError(error).message} ${NOT_STARTED}`);
  }
}

/** With no fence the user's own job goes on, and a stranger's does not. `why` says what is wrong with it. */
function refuseStrangers(
  why: string | undefined,
  { machine, isUnwatched }: Pipeline,
  review: Review | undefined,
): void {
  if (why && !isHostedRunner(machine) && (isUnwatched || (review && isFromFork(review))))
    throw new UserError(
      `A stranger's code would run without the fence. ${why} To allow that: git config ${FENCE_SETTING} off. ${NOT_STARTED}`,
    );
}

function checkFence(pipeline: Pipeline, { host }: Ready, { review }: Settling): void {
  const { checkout, machine, user } = pipeline;
  const { program, problem } = fenceOf(checkout, machine);
  const shell =
    program && !REGISTRY[host.id].wire().rewrites
      ? `${host.title} lets no hook change a command, so the agent's shell has only its own sandbox.`
      : undefined;
  const why = problem ?? shell;
  refuseStrangers(why, pipeline, review);
  if (why && !isHostedRunner(machine))
    user.tell(problem ? `There is no fence, so the project's code runs with all your rights. ${problem}` : why);
}

/** Before any of a pull request's code runs. Its patch can go nowhere but to its branch. */
export async function settleReview(review: Review, pipeline: Pipeline): Promise<void> {
  refuseStrangers(fenceOf(pipeline.checkout, pipeline.machine).problem, pipeline, review);
  if (pipeline.consent.wish !== "wait") await beforeAnyModel(() => requireReviewPushable(review));
}

/** Asks once for the repository whether tests may use its database. Until it is answered they may not. */
function askAboutDatabase({ checkout, machine, user, consent }: Pipeline, { expectsPatch }: Settling): void {
  const question = databaseQuestion(checkout, machine);
  if (!question || !(consent.canAsk || expectsPatch)) return;
  if (!consent.canAsk) throw new Unanswered(`${question} ${HOW_TO_ANSWER}`);
  const options = [
    { value: "hide", key: "n", label: "No: run tests without that" },
    { value: "use", key: "y", label: "Yes: it holds nothing that I need" },
  ];
  git(checkout, "config", DATABASE_SETTING, user.choose(`${question} May they use it?`, options, "hide"));
}

export async function settle(pipeline: Pipeline, wanted: Settling): Promise<Ready> {
  const { machine, checkout } = pipeline;
  if (isCheckout(checkout)) {
    readSettings(checkout);
    checkLanding(pipeline, wanted);
    askAboutDatabase(pipeline, wanted);
  }
  const ready = await prepareRun(machine, chooseCrew(machine, wanted.crew), wanted.target, wanted.mcp);
  if (isCheckout(checkout)) checkFence(pipeline, ready, wanted);
  if (wanted.capped) requirePrices(ready, wanted.capped);
  return ready;
}
