import { briefFor, instructionsFor, noScratchText, ownScratchText } from "../contracts/welcome";
import type { Tier } from "../core/roles";
import { PRODUCT } from "../core/roles";
import { firstFew } from "../core/values";
import type { BugReport } from "../forge";
import type { AcceptedReport } from "../journal/events";
import { memoryFor } from "../memory/notes";
import { pathsIn, sideOf, writeContents } from "../patch/content";
import { vacateScratch } from "../proof/untried";
import type { Ready } from "../run/prepare";
import type { Resumed } from "../run/resume";
import { hiddenFromTests } from "../scratch/database";
import { CannotCopy } from "../scratch/mirror";
import type { Purpose, Scratch } from "../scratch/records";
import { endLease, newId } from "../scratch/records";
import { gateAbout } from "../store/gates";
import { isProven } from "../store/proof";
import { forgetWork, proofWithId } from "../store/proofs";
import type { Story, WaitingPatch } from "../store/stories";
import { patchOfConversation } from "../waiting";
import { assignScratch, fillAssigned } from "../waiting/assign";
import { expireScratches } from "../waiting/scratches";
import { decideAt } from "./decide";
import { proveOptions } from "./options";
import type { Pipeline, Turn, User, Worked, Worker } from "./parts";
import { agrees } from "./parts";
import { runAgent } from "./seat";

// The worker of `fix`: one agent, in a scratch, with no lead.

export const INVESTIGATOR = `${PRODUCT}-investigator`;
const BASHER = `${PRODUCT}-basher`;

const EXPECTING = "--expect 'a few characters of the wrong value or error that the test shows today' ";

const howToHandIn = (isBug: boolean): string => `Send your report with your proof, which may save a last message:
away-team verify ${isBug ? EXPECTING : ""}--report -- COMMAND <<'END'
## Diagnosis
...
END`;

export interface AgentJob {
  ready: Ready;
  report: BugReport;
  model?: string | undefined;
  /** Set for a first try on a cheaper model. */
  tier?: Tier | undefined;
  /** The conversation to go on with. */
  resume?: Resumed | undefined;
  /** A change need not show a bug. */
  isChange?: boolean | undefined;
  mcp?: string[];
}

/** For a checkout that cannot be copied: the basher fixes it there, and proves it in place. */
function basherInPlace({ ready }: AgentJob, diagnosis: AcceptedReport, story: Story, user: User): Worker {
  const { machine, root } = ready.place;
  const run = `fix-${newId()}`;
  const opening = [diagnosis.text, noScratchText("This checkout cannot be copied.", true), memoryFor(root, BASHER)];
  let resume: string | undefined;
  return {
    story,
    async takeTurn(turn) {
      const text = turn.text ?? opening.filter(Boolean).join("\n\n");
      const worked = await runAgent(ready, { ...turn, agent: BASHER, run, text, resume, isUnfenced: true }, user);
      resume = worked.ending.conversation ?? resume;
      return { ...worked, report: diagnosis, stored: proofWithId(machine, root, worked.report?.proof?.id) };
    },
  };
}

export class Investigator implements Worker {
  readonly handsIn = true;
  readonly story: Story;
  purpose: Purpose & { holder: string };
  private conversation: string | undefined;
  /** The scratch that it holds now, and the one that it had last. */
  private scratch: Scratch | undefined;
  private lastScratch: string | undefined;
  private gate: string | undefined;

  constructor(
    private readonly job: AgentJob,
    private readonly pipeline: Pipeline,
  ) {
    const { resume, report, isChange } = job;
    this.conversation = resume?.id;
    this.lastScratch = resume?.scratch;
    this.purpose = { holder: resume?.run ?? `fix-${newId()}`, commit: report.commit, isChange };
    this.story = resume ? {} : { ...report.origin, isPinned: report.commit !== undefined };
  }

  /** Takes a scratch, with any patch that the conversation has left. Returns what the agent is told of it. */
  private async takeScratch(): Promise<string> {
    const { machine, checkout, user } = this.pipeline;
    expireScratches(machine);
    const left = patchOfConversation(machine, checkout, this.conversation);
    if (left?.story.isPinned)
      this.purpose = { ...this.purpose, commit: left.proof.base, isChange: left.proof.task === "change" };
    const scratch = assignScratch(machine, checkout, { ...this.purpose, restores: left?.proof.id }, this.lastScratch);
    try {
      for (const note of await fillAssigned(scratch, proveOptions(this.pipeline))) user.tell(note);
    } catch (error) {
      endLease(scratch, this.purpose.holder);
      if (!(error instanceof CannotCopy)) throw error;
      user.tell(error.why);
      this.lastScratch = undefined;
      return noScratchText(error.why);
    }
    const { draft } = this.job.report;
    if (draft && !this.conversation) writeContents(scratch.path, sideOf(draft, "after"));
    this.scratch = scratch;
    this.lastScratch = scratch.id;
    const edited = firstFew(pathsIn(left?.proof.patch ?? []), 8);
    const held = edited ? `Your edits to ${edited} are there.` : "It has no edit of yours.";
    const where = ownScratchText(scratch, this.job.ready.host.id);
    return [where, ...(this.conversation ? [held] : []), howToHandIn(!this.purpose.isChange)].join("\n");
  }

  private async briefing(): Promise<(string | undefined)[]> {
    const { machine, checkout } = this.pipeline;
    const { report, ready } = this.job;
    const brief = await briefFor(report.evidence, this.scratch?.path ?? checkout, machine, checkout);
    const hidden = hiddenFromTests(checkout, machine);
    const without =
      hidden.length > 0
        ? `Your scratch and its tests are without the database settings or links in: ${firstFew(hidden, 5)}.`
        : undefined;
    return [without, brief, ...instructionsFor({ host: ready.host.id }, checkout), memoryFor(checkout, INVESTIGATOR)];
  }

  async takeTurn(turn: Turn): Promise<Worked> {
    const { ready, report, tier, model, isChange, mcp } = this.job;
    const where = this.scratch ? undefined : await this.takeScratch();
    const { scratch, conversation: resume } = this;
    const text = [turn.text ?? report.text, where, ...(resume ? [] : await this.briefing())]
      .filter(Boolean)
      .join("\n\n");
    const images = resume ? [] : report.images;
    const assignment = {
      ...turn,
      agent: INVESTIGATOR,
      run: this.purpose.holder,
      text,
      images,
      scratch,
      tier,
      model,
      resume,
      chosen: { isChange, mcp },
    };
    const worked = await runAgent(ready, assignment, this.pipeline.user);
    this.conversation = worked.ending.conversation ?? resume;
    this.gate = worked.gate;
    return { ...worked, scratch };
  }

  release(): void {
    const { scratch } = this;
    this.scratch = undefined;
    if (!scratch) return;
    try {
      vacateScratch(scratch, this.pipeline.machine);
    } finally {
      endLease(scratch, this.purpose.holder);
    }
  }

  private offerBasher(diagnosis: AcceptedReport): Worker | undefined {
    const { user, consent } = this.pipeline;
    user.say("", diagnosis.text);
    const { step, gate } = decideAt(this.gate ? [gateAbout(this.gate)] : [], consent);
    const question = `Let the basher fix it in your checkout, with no fence?${gate ? ` Look closely: ${gate}.` : ""}`;
    const isAgreed = step === "ask" ? agrees(user, question) : step !== "wait";
    if (isAgreed && step !== "ask") user.tell("The basher works in your checkout, with no fence.");
    return isAgreed ? basherInPlace(this.job, diagnosis, this.story, user) : undefined;
  }

  successor({ ending, report }: Worked, patch: WaitingPatch | undefined): Worker | undefined {
    const { job, pipeline } = this;
    // The checkout need not hold the commit that a report names.
    const mayWorkInPlace = report?.kind === "diagnosis" && !this.purpose.commit;
    if (!this.lastScratch) return mayWorkInPlace ? this.offerBasher(report) : undefined;
    if (!job.tier || ending.error || (patch && isProven(patch.proof))) return undefined;
    if (patch) forgetWork(pipeline.machine, patch.proof);
    pipeline.user.tell("The balanced model proved no fix, so the strong one starts afresh.");
    const text = `${job.report.text}\n\n# An earlier try, which proved nothing\n${ending.answer}`;
    return new Investigator({ ...job, tier: undefined, report: { ...job.report, text } }, pipeline);
  }
}
