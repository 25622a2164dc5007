import type { Ending } from "../api/events";
import { NOTHING_DONE } from "../api/events";
import { UsageError } from "../core/errors";
import type { HostId } from "../core/host-ids";
import { unique } from "../core/values";
import type { BugReport } from "../forge";
import { linkFrom } from "../forge";
import type { Link } from "../forge/links";
import { linkIn } from "../forge/links";
import type { Wanted } from "../publish/base";
import { requireRightToPush, settleDestination } from "../publish/destination";
import { openReview } from "../publish/review";
import type { Resumed } from "../run/resume";
import { conversationToResume } from "../run/resume";
import { isProven } from "../store/proof";
import { addToStory } from "../store/stories";
import { patchOfConversation } from "../waiting";
import { isUnreported } from "./decide";
import type { Job } from "./index";
import { runPipeline } from "./index";
import { INVESTIGATOR, Investigator } from "./one-agent";
import type { Pipeline, Worker } from "./parts";
import { publishOptions, standingOf } from "./publish";
import { reportFrom, toFix, usersWords } from "./report";
import { beforeAnyModel, settle, Unanswered } from "./settle";
import { settleLocally, settlePublishing } from "./settle-publishing";
import type { Hiring } from "./start-review";
import { answerReview, goOnWith, previewReview } from "./start-review";
import { watch } from "./watch";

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
  wanted: Wanted;
  /** Whether to stay with the pull request until it is green. */
  watches: boolean;
}

/** The pull request that was named, or else the report. GitHub numbers issues and pull requests alike. */
async function readRequest(
  { text, files, isFeature }: FixRequest,
  { checkout, machine }: Pipeline,
): Promise<Link | BugReport> {
  const link = linkFrom(text, checkout, machine);
  if (link?.kind === "pull request") return link;
  const report = await reportFrom(text, files, checkout, machine);
  return link && report.isPullRequest ? { ...link, kind: "pull request" } : toFix(report, isFeature);
}

/** What the agent would be told, or else how a pull request stands on which nothing waits. */
export async function previewFix(request: FixRequest, pipeline: Pipeline): Promise<BugReport | string[]> {
  if (request.resume) return usersWords(request.text || "Go on.");
  const asked = await readRequest(request, pipeline);
  return "kind" in asked ? previewReview(await openReview(asked, publishOptions(pipeline)), pipeline) : asked;
}

function hiringFor(request: FixRequest, pipeline: Pipeline): Hiring {
  async function hire(...[report, review, conversation]: Parameters<Hiring["hire"]>): Promise<Worker> {
    const resume = conversation ? conversationToResume(pipeline.machine, conversation, "fix") : undefined;
    const model = request.model ?? resume?.model;
    const capped = request.cap && { model, agent: INVESTIGATOR };
    const mcp = unique([...(resume?.mcp ?? []), ...request.mcp]);
    const isChange = review !== undefined || request.isFeature || resume?.isChange;
    const target = resume?.host ?? request.target;
    const ready = await settle(pipeline, { mcp, crew: FIX_CREW, target, capped, expectsPatch: true, review });
    const tier = request.cheapFirst ? "balanced" : undefined;
    return new Investigator({ ready, report, model, tier, resume, isChange, mcp }, pipeline);
  }
  return { seconds: request.seconds, cap: request.cap, hire };
}

async function workOn(
  report: BugReport,
  conversation: string | undefined,
  hiring: Hiring,
  pipeline: Pipeline,
): Promise<Ending> {
  const hire = (): Promise<Worker> => hiring.hire(report, undefined, conversation);
  return (await runPipeline({ ...hiring, hire, expectsPatch: true }, pipeline)).ending;
}

/** With no correction, a conversation whose patch is ready goes on at the decision, and no model is paid. */
async function resumeFix(
  { text, wanted }: FixRequest,
  id: string,
  hiring: Hiring,
  pipeline: Pipeline,
): Promise<Ending> {
  const { machine, checkout, consent } = pipeline;
  const patch = patchOfConversation(machine, checkout, id);
  if (patch) patch.story = addToStory(machine, patch.proof, wanted);
  if (patch && !text && isProven(patch.proof) && !isUnreported(patch))
    return goOnWith(patch, undefined, hiring, pipeline);
  if (consent.wish === "publish" && !patch?.story.pullRequest)
    await beforeAnyModel(async () =>
      requireRightToPush(await settleDestination(standingOf(checkout), wanted, publishOptions(pipeline))),
    );
  return workOn(usersWords(text || "Go on."), id, hiring, pipeline);
}

async function fixReport(
  given: BugReport,
  { wanted }: FixRequest,
  hiring: Hiring,
  pipeline: Pipeline,
): Promise<Ending> {
  for (const note of given.notes ?? []) pipeline.user.tell(note);
  if (pipeline.consent.wish !== "publish")
    return workOn(settleLocally(given, wanted, pipeline), undefined, hiring, pipeline);
  const { report, patch, published } = await beforeAnyModel(() => settlePublishing(given, wanted, pipeline));
  if (published) return { ...NOTHING_DONE, published };
  return patch ? goOnWith(patch, undefined, hiring, pipeline) : workOn(report, undefined, hiring, pipeline);
}

async function fixAndWatch(request: FixRequest, pipeline: Pipeline): Promise<Ending> {
  const { resume, watches, wanted } = request;
  const hiring = hiringFor(request, pipeline);
  const thenWatch = (ending: Ending): Ending | Promise<Ending> => {
    const link = watches && ending.outcome === "done" ? linkIn(ending.published?.url ?? "") : undefined;
    return link ? watch(link, ending, hiring, pipeline) : ending;
  };
  if (resume) return thenWatch(await resumeFix(request, resume.id, hiring, pipeline));
  const asked = await readRequest(request, pipeline);
  if (!("kind" in asked)) return thenWatch(await fixReport(asked, request, hiring, pipeline));
  if (wanted.base || wanted.branch)
    throw new UsageError("A pull request has its base and its branch, so it takes no --base or --branch.");
  if (watches) return watch(asked, NOTHING_DONE, hiring, pipeline);
  return answerReview(await openReview(asked, publishOptions(pipeline)), hiring, pipeline);
}

export async function startFix(request: FixRequest, pipeline: Pipeline): Promise<Ending> {
  try {
    return await fixAndWatch(request, pipeline);
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    pipeline.user.say(`${error.message} No model was started.`);
    return { ...NOTHING_DONE, outcome: "gate", question: error.message };
  }
}
