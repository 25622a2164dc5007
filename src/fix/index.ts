import type { Ending } from "../api/events";
import { branchText, briefFor, instructionsFor, noScratchText, scratchFor, scratchText } from "../contracts/welcome";
import { PRODUCT, type Tier } from "../core/roles";
import type { Bill } from "../cost/bill";
import type { BugReport } from "../forge";
import { DEFAULT_SECONDS } from "../instruments/check";
import type { AcceptedReport, Launch } from "../journal/events";
import { memoryFor } from "../memory/notes";
import { discardProof, type Proof, proofsOf } from "../patch/proof/record";
import { proveAgain } from "../patch/proof/verify";
import { discardScratch, expireScratches } from "../patch/scratch";
import { type CopyOptions, fill } from "../patch/scratch/fill";
import { CannotCopy } from "../patch/scratch/mirror";
import { endLease, newId, type Scratch } from "../patch/scratch/store";
import { type AgentResult, type AgentSettings, runAgent } from "./agent";
import { type Waiting, waitingOf } from "./patches";

// From a report to a proven patch, with the executable in the lead's place.

const INVESTIGATOR = `${PRODUCT}-investigator`;
const BASHER = `${PRODUCT}-basher`;

export interface Job extends AgentSettings {
  report: BugReport;
  model: string | undefined;
  cheapFirst: boolean;
  resume: (Partial<Launch> & { id: string }) | undefined;
  progress: CopyOptions["progress"];
  tell(note: string): void;
}

export interface Finding {
  ending: Ending;
  bills: Bill[];
  /** The Diagnosis. */
  report: AcceptedReport | undefined;
  /** Why the user must answer, whatever the flags say. */
  gate: string | undefined;
  patch: Waiting | undefined;
  /** Why there is no patch. */
  reason: string | undefined;
  /** False where the checkout could not be copied, so that only the basher can fix it. */
  hadScratch: boolean;
}

const copyOptionsOf = ({ ready, progress }: Job): CopyOptions => ({
  machine: ready.place.machine,
  seconds: DEFAULT_SECONDS,
  progress,
});

async function filledScratch(job: Job, run: string): Promise<Scratch | string> {
  const { machine, root } = job.ready.place;
  expireScratches(machine);
  const scratch = scratchFor(run, job.resume?.scratch, root, machine);
  try {
    for (const note of await fill(scratch, copyOptionsOf(job), false)) job.tell(note);
    return scratch;
  } catch (error) {
    discardScratch(scratch, machine);
    if (!(error instanceof CannotCopy)) throw error;
    job.tell(error.why);
    return error.why;
  }
}

/** The agent's own run is not trusted: the patch alone is proven again, on the checkout as it is now. */
async function confirmed(job: Job, { end }: AgentResult): Promise<Proof | string> {
  const { machine, root } = job.ready.place;
  const proof = proofsOf(machine, root).find(({ id }) => id === end?.report?.proof?.id);
  if (!proof) return end?.reason ?? "it left no proven patch";
  job.progress?.("Running the proof again");
  const { reason } = await proveAgain(proof, copyOptionsOf(job)).finally(() => job.progress?.(undefined));
  if (reason) discardProof(machine, proof);
  return reason ? `the proof did not hold when it was run again: ${reason}` : proof;
}

async function investigate(job: Job, tier: Tier | undefined, earlier = ""): Promise<Finding> {
  const { ready, report, resume } = job;
  const { machine, root } = ready.place;
  const run = resume?.run ?? `fix-${newId()}`;
  const found = await filledScratch(job, run);
  const scratch = typeof found === "string" ? undefined : found;
  const opening = resume
    ? []
    : [
        earlier,
        await briefFor(report.evidence, root, machine),
        ...instructionsFor({ host: ready.host.id }, root),
        memoryFor(root, INVESTIGATOR),
      ];
  const text = [report.text, typeof found === "string" ? noScratchText(found) : scratchText(found), ...opening]
    .filter(Boolean)
    .join("\n\n");
  const assignment = {
    agent: INVESTIGATOR,
    run,
    text,
    tier,
    scratch: scratch?.id,
    resume: resume?.id,
    model: tier ? undefined : job.model,
  };
  const sat = await runAgent(job, assignment).finally(() => scratch && endLease(scratch, run));
  for (const warning of sat.warnings) job.tell(warning);
  const proof = await confirmed(job, sat);
  return {
    ending: sat.ending,
    bills: sat.ending.cost ? [sat.ending.cost as Bill] : [],
    report: sat.end?.report,
    gate: sat.gate,
    patch: typeof proof === "string" ? undefined : waitingOf(proof, machine),
    reason: typeof proof === "string" ? proof : undefined,
    hadScratch: Boolean(scratch),
  };
}

export async function findFix(job: Job): Promise<Finding> {
  if (!job.cheapFirst) return investigate(job, undefined);
  const first = await investigate(job, "balanced");
  if (first.patch || first.ending.error || !first.hadScratch) return first;
  job.tell("The balanced model proved no fix, so the strong one starts afresh.");
  const second = await investigate(job, undefined, `# An earlier try, which proved nothing\n${first.ending.answer}`);
  return { ...second, bills: [...first.bills, ...second.bills] };
}

/** For a checkout that cannot be copied: the basher fixes it there, and commits. */
export function fixInPlace(job: Job, diagnosis: AcceptedReport): Promise<AgentResult> {
  const { root } = job.ready.place;
  const text = [
    diagnosis.text,
    "This checkout cannot be copied, so prove the fix with `check`.",
    ...branchText(root),
    memoryFor(root, BASHER),
  ];
  return runAgent(job, { agent: BASHER, run: `fix-${newId()}`, text: text.filter(Boolean).join("\n\n") });
}
