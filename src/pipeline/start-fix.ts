import type { Ending } from "../api/events";
import { NOTHING_DONE } from "../api/events";
import type { HostId } from "../core/host-ids";
import { unique } from "../core/values";
import type { BugReport } from "../forge";
import { linkFrom } from "../forge";
import type { Review } from "../publish/review";
import { openReview, remarksOf, reportOfReview } from "../publish/review";
import type { Resumed } from "../run/resume";
import { conversationToResume } from "../run/resume";
import { isProven } from "../store/proof";
import type { WaitingPatch } from "../store/stories";
import { patchOfConversation } from "../waiting";
import { isUnreported } from "./decide";
import type { Job } from "./index";
import { runPipeline } from "./index";
import { INVESTIGATOR, Investigator } from "./one-agent";
import type { Pipeline, Worker } from "./parts";
import { publishOptions } from "./publish";
import { reportFrom, toFix, usersWords } from "./report";
import type { Reviewing } from "./review";
import { unfinishedRound } from "./review";
import { settle, Unanswered } from "./settle";

// `fix` starts the pipeline at a report, at a pull request's review, or at a conversation that it began.

export const FIX_CREW = "bug";

export interface FixRequest extends Pick<Job, "seconds" | "cap"> {
  /** Words, a link, or an issue's number. */
  text: string;
  files: string[];
  resume: Resumed | undefined;
  target: HostId | undefined;
  model: string | undefined;
  cheapFirst: boolean;
  /** The user's word that it is no bug. */
  isFeature: boolean;
  /** MCP servers for the agent, beside those that the install names. */
  mcp: string[];
}

async function reviewOf({ text, resume }: FixRequest, pipeline: Pipeline): Promise<Review | undefined> {
  const link = resume ? undefined : linkFrom(text, pipeline.checkout, pipeline.machine);
  return link?.kind === "pull request" ? openReview(link, pipeline.checkout, publishOptions(pipeline)) : undefined;
}

/** What the agent would be told. Undefined for a pull request on which nothing waits. */
export async function reportOf(
  request: FixRequest,
  pipeline: Pipeline,
  known?: Reviewing,
): Promise<BugReport | undefined> {
  const { text, files, resume } = request;
  if (resume) return usersWords(text || "Go on.");
  const review = known?.review ?? (await reviewOf(request, pipeline));
  if (!review) return toFix(await reportFrom(text, files, pipeline.checkout, pipeline.machine), request.isFeature);
  const remarks = known?.remarks ?? (await remarksOf(review));
  return remarks.length > 0 ? reportOfReview(review, remarks) : undefined;
}

/** With no correction, a conversation whose patch is ready goes on at the decision, and no model is paid. */
function undecidedPatch(
  { resume, text }: FixRequest,
  { machine, checkout }: Pipeline,
): { patch: WaitingPatch } | undefined {
  const patch = text ? undefined : patchOfConversation(machine, checkout, resume?.id);
  return patch && isProven(patch.proof) && !isUnreported(patch) ? { patch } : undefined;
}

export const NOTHING_TO_ANSWER = "No check has failed, and no comment waits for an answer.";

export async function startFix(request: FixRequest, pipeline: Pipeline): Promise<Ending> {
  const review = await reviewOf(request, pipeline);
  const round = review ? unfinishedRound(review) : undecidedPatch(request, pipeline);
  const reviewing = review && { review, remarks: await remarksOf(review) };
  const report = round ? usersWords("") : await reportOf(request, pipeline, reviewing);
  if (!report) {
    pipeline.user.say(NOTHING_TO_ANSWER);
    return NOTHING_DONE;
  }
  const conversation = round?.patch?.story.conversation ?? null;
  const hire = async (): Promise<Worker> => {
    const resume = conversation ? conversationToResume(pipeline.machine, conversation, "fix") : request.resume;
    const model = request.model ?? resume?.model;
    const capped = request.cap && { model, agent: INVESTIGATOR };
    const mcp = unique([...(resume?.mcp ?? []), ...request.mcp]);
    const isChange = review !== undefined || request.isFeature || resume?.isChange;
    const ready = await settle(pipeline, {
      mcp,
      crew: FIX_CREW,
      target: resume?.host ?? request.target,
      capped,
      expectsPatch: true,
      review,
    });
    const tier = request.cheapFirst ? "balanced" : undefined;
    return new Investigator({ ready, report, model, tier, resume, isChange, mcp }, pipeline);
  };
  const earlier = round && { ending: { ...NOTHING_DONE, conversation }, patch: round.patch };
  try {
    return (await runPipeline({ ...request, hire, earlier, reviewing, expectsPatch: true }, pipeline)).ending;
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    pipeline.user.say(`${error.message} No model was started.`);
    return { ...NOTHING_DONE, outcome: "gate", question: error.message };
  }
}
