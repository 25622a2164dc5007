import type { Ending } from "../api/events";
import { OUR_VOICE } from "../contracts/notes";
import { briefFor, instructionsFor, noScratchText, ownScratchText } from "../contracts/welcome";
import { PRODUCT, type Tier } from "../core/roles";
import type { Bill } from "../cost/bill";
import type { BugReport } from "../forge";
import type { AcceptedReport, Launch } from "../journal/events";
import { memoryFor } from "../memory/notes";
import type { ProveOptions } from "../patch/proof/prove";
import type { Proof } from "../patch/proof/record";
import { expireScratches } from "../patch/scratch";
import { assignScratch, fillAssigned } from "../patch/scratch/assign";
import { CannotCopy } from "../patch/scratch/mirror";
import { endLease, newId, type Purpose, type Scratch } from "../patch/scratch/store";
import { vacateScratch, waitingProofs } from "../patch/waiting";
import { proofWithId, readStory } from "../patch/waiting/store";
import type { Reply } from "../run/converse";
import { type AgentResult, type AgentSettings, type Assignment, runAgent } from "./agent";
import { confirmWork } from "./confirm";
import { proveOptions } from "./options";

// The model's part: one agent, in a scratch, until its patch holds or it gives up.

export const INVESTIGATOR = `${PRODUCT}-investigator`;
const BASHER = `${PRODUCT}-basher`;

/** How often a patch that fails only outside the agent's shell goes back to it. */
const MAX_SENT_BACK = 2;

export interface FixJob extends AgentSettings {
  report: BugReport;
  model: string | undefined;
  cheapFirst: boolean;
  resume: (Partial<Launch> & { id: string }) | undefined;
  /** By default the work is a bug's fix, on the checkout as it is. */
  purpose?: Pick<Purpose, "commit" | "isChange"> | undefined;
  progress: ProveOptions["progress"];
  tell(note: string): void;
}

export interface Investigation extends Reply {
  bills: Bill[];
  diagnosis: AcceptedReport | undefined;
  /** The verdict on what it changed, if it changed anything. */
  proof: Proof | undefined;
  /** Why it gave no report. */
  reason: string | undefined;
  /** Why the user must answer before its report is acted on. */
  gate: string | undefined;
  /** Set where the checkout could not be copied, so that only the basher can fix it. */
  needsBasher: boolean;
}

const optionsOf = ({ ready, progress }: FixJob): ProveOptions =>
  proveOptions(ready.place.machine, ready.place.root, progress);

type Workplace = { scratch: Scratch; whyNone?: undefined } | { scratch: undefined; whyNone: string };

async function workplaceOf(job: FixJob, run: string): Promise<Workplace> {
  const { resume, ready } = job;
  const { machine, root } = ready.place;
  expireScratches(machine);
  const isOfConversation = (proof: Proof): boolean => readStory(machine, proof)?.conversation === resume?.id;
  const left = resume && waitingProofs(machine, root).find(isOfConversation);
  const isPinned = left && readStory(machine, left)?.isPinned;
  const purpose = isPinned ? { commit: left.base, isChange: left.isChange } : job.purpose;
  const scratch = assignScratch(machine, root, { ...purpose, holder: run, restores: left?.id }, resume?.scratch);
  try {
    for (const note of await fillAssigned(scratch, optionsOf(job))) job.tell(note);
    return { scratch };
  } catch (error) {
    endLease(scratch, run);
    if (!(error instanceof CannotCopy)) throw error;
    job.tell(error.why);
    return { scratch: undefined, whyNone: error.why };
  }
}

async function openingText(
  { ready, report, resume }: FixJob,
  { scratch, whyNone }: Workplace,
  earlier: string,
): Promise<string> {
  const { machine, root } = ready.place;
  const where = scratch ? ownScratchText(scratch, ready.host.id) : noScratchText(whyNone);
  if (resume) return `${report.text}\n\n${where}`;
  const parts = [
    report.text,
    where,
    earlier,
    await briefFor(report.evidence, scratch?.path ?? root, machine, root),
    ...instructionsFor({ host: ready.host.id }, root),
    memoryFor(root, INVESTIGATOR),
  ];
  return parts.filter(Boolean).join("\n\n");
}

/** Runs the agent, confirms its patch, and sends back what it could not have seen. */
async function workUntilConfirmed(
  job: FixJob,
  first: Assignment,
  scratch: Scratch | undefined,
): Promise<AgentResult & { proof: Proof | undefined }> {
  let assignment = first;
  for (let sentBack = 0; ; sentBack++) {
    const result = await runAgent(job, assignment);
    for (const warning of result.warnings) job.tell(warning);
    if (!scratch || job.signal.aborted) return { ...result, proof: undefined };
    const { proof, news } = await confirmWork(scratch, optionsOf(job));
    const { conversation } = result.ending;
    if (!news || !result.end?.report || !conversation || sentBack >= MAX_SENT_BACK) return { ...result, proof };
    const text = `${OUR_VOICE}run outside your shell and its sandbox, your patch is not proven.\n\n${news}\n\nMend it, verify, and report again.`;
    assignment = { ...first, text, images: [], resume: conversation };
  }
}

const billsOf = ({ cost }: Ending): Bill[] => (cost ? [cost as Bill] : []);

export async function investigate(job: FixJob, tier: Tier | undefined, earlier = ""): Promise<Investigation> {
  const { ready, resume } = job;
  const run = resume?.run ?? `fix-${newId()}`;
  const workplace = await workplaceOf(job, run);
  const { scratch } = workplace;
  try {
    const assignment = {
      agent: INVESTIGATOR,
      run,
      text: await openingText(job, workplace, earlier),
      images: job.report.images,
      tier,
      scratch,
      resume: resume?.id,
      model: tier ? undefined : job.model,
    };
    const { end, warnings: _told, proof, ...reply } = await workUntilConfirmed(job, assignment, scratch);
    const kept = scratch && vacateScratch(scratch, ready.place.machine);
    const found = { diagnosis: end?.report, reason: end?.reason, proof: kept ?? proof };
    return { ...reply, ...found, bills: billsOf(reply.ending), needsBasher: !scratch };
  } finally {
    if (scratch) endLease(scratch, run);
  }
}

/** For a checkout that cannot be copied: the basher fixes it there, and proves it in place. */
export async function mendInPlace(job: FixJob, earlier: Investigation): Promise<Investigation> {
  const { machine, root } = job.ready.place;
  const parts = [
    earlier.diagnosis?.text,
    noScratchText("This checkout cannot be copied.", true),
    memoryFor(root, BASHER),
  ];
  const { ending, end } = await runAgent(job, {
    agent: BASHER,
    run: `fix-${newId()}`,
    text: parts.filter(Boolean).join("\n\n"),
  });
  const proof = proofWithId(machine, root, end?.report?.proof?.id);
  const bills = [...earlier.bills, ...billsOf(ending)];
  return { ...earlier, ending, bills, proof, reason: end?.reason, needsBasher: false };
}
