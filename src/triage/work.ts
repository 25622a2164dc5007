import type { Ending } from "../api/events";
import { UserError } from "../core/errors";
import { commitOf } from "../core/git";
import type { Machine } from "../core/machine";
import { PRODUCT } from "../core/roles";
import { findFix } from "../fix";
import { withStory } from "../fix/choose";
import { toFix } from "../fix/report";
import type { BugReport } from "../forge";
import { NO_TOKENS } from "../forge/client";
import { listReports, withProof } from "../journal/reports";
import { defaultBranchOf } from "../patch/land/destination";
import { isProven } from "../patch/proof/record";
import { proofLines } from "../patch/proof/text";
import { type WaitingPatch, waitingProofs } from "../patch/waiting";
import { converse, type Message, type Reply } from "../run/converse";
import type { Cause } from "../run/failure";
import { prepareRun, type Ready } from "../run/prepare";
import { type Routing, requestFor } from "./route";
import { openWorktree } from "./worktree";

// The model's part of triage. It posts nothing.

export type RunSettings = Pick<Message, "model" | "seconds" | "signal" | "cap">;

/** The host gave no answer on an issue. */
export class NoAnswer extends UserError {
  constructor(
    message: string,
    readonly kind: Cause | undefined,
  ) {
    super(message);
  }
}

export interface Worked extends Reply {
  report: string;
  isBlocked: boolean;
  patch: WaitingPatch | undefined;
  /** Where any other work is. */
  notes: string[];
}

const isFixRoute = (agents: string[]): boolean => agents.join() === `${PRODUCT}-investigator,${PRODUCT}-basher`;

/** What `fix --no-land` would do with this issue, on the default branch. */
async function fixIssue(issue: BugReport, ready: Ready, settings: RunSettings): Promise<Worked> {
  const { root } = ready.place;
  const quiet = { emit: (): void => {}, tell: (): void => {}, progress: undefined };
  const { ending, cause, diagnosis, patch, reason, cost } = await findFix({
    ...settings,
    ...quiet,
    ready,
    model: settings.model,
    usesMcp: false,
    cheapFirst: false,
    resume: undefined,
    report: toFix(issue),
    purpose: { commit: defaultBranchOf(root)?.commit ?? commitOf(root, "HEAD") },
    deadline: Date.now() + settings.seconds * 1000,
  });
  const said = diagnosis?.text ?? ending.answer;
  const worked = { ending: { ...ending, cost }, cause, notes: [] };
  if (patch && isProven(patch.proof))
    return { ...worked, patch, isBlocked: false, report: [said, "", ...proofLines(patch.proof)].join("\n") };
  const why = patch?.proof.reason ?? reason ?? "it left no proven patch";
  return { ...worked, patch: undefined, isBlocked: true, report: `${said}\n\nNothing was fixed: ${why}` };
}

function reportsOf(ending: Ending, machine: Machine, root: string): Omit<Worked, "ending" | "notes"> {
  const reports = listReports(machine, root).filter(({ session }) => session === ending.conversation);
  const gate = ending.question ? [`The crew stopped at a gate: ${ending.question}`] : [];
  const report = reports.length > 0 ? [...reports.toReversed().map(withProof), ...gate].join("\n\n") : ending.answer;
  // An investigator that was only asked why leaves a patch too, which nobody has asked for.
  const built = reports.filter(({ kind }) => kind !== "diagnosis").map(({ proof }) => proof?.id);
  const proof = waitingProofs(machine, root).find((each) => isProven(each) && built.includes(each.id));
  return { report, isBlocked: reports.length === 0 || gate.length > 0, patch: proof && withStory(proof, machine) };
}

/** Runs the crew's lead on one issue, in a worktree of its own. */
async function leadIssue(
  number: number,
  issue: BugReport,
  { agents, limit }: Routing & { kind: "run" },
  base: Ready,
  settings: RunSettings,
): Promise<Worked> {
  const { root } = base.place;
  const worktree = openWorktree(root, number);
  const machine = { ...base.place.machine, cwd: worktree.folder };
  const notes: string[] = [];
  try {
    const ready = await prepareRun(machine, base.crew, base.host.id);
    const text = requestFor(number, issue, agents);
    const reply = await converse(ready, { ...settings, text, limit, usesMcp: false }, () => {});
    return { ...reply, ...reportsOf(reply.ending, machine, root), notes };
  } finally {
    notes.push(...worktree.close());
  }
}

export async function work(
  number: number,
  issue: BugReport,
  routing: Routing & { kind: "run" },
  base: Ready,
  settings: RunSettings,
): Promise<Worked> {
  // The crew reads a stranger's text, so it is not handed the token that posts.
  const { machine } = base.place;
  const ready = { ...base, place: { ...base.place, machine: { ...machine, env: { ...machine.env, ...NO_TOKENS } } } };
  const worked = await (isFixRoute(routing.agents)
    ? fixIssue(issue, ready, settings)
    : leadIssue(number, issue, routing, ready, settings));
  const { error } = worked.ending;
  if (error) throw new NoAnswer([error, ...worked.notes].join(" "), worked.cause);
  return worked;
}
