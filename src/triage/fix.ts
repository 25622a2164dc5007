import { join } from "node:path";
import type { Ending } from "../api/events";
import { UserError } from "../core/errors";
import { PRODUCT } from "../core/roles";
import { findFix } from "../fix";
import { savePatch, type Waiting } from "../fix/patches";
import { toFix } from "../fix/report";
import { withProof } from "../journal/reports";
import { landPatch } from "../patch/land";
import type { Ready } from "../run/prepare";
import type { RunSettings } from "./job";
import { evidenceOf, type Issue } from "./route";
import { openWorktree } from "./worktree";

export interface Worked {
  ending: Ending;
  report: string;
  /** Where any work is. */
  leftovers: string[];
}

export const isFixRoute = (agents: string[]): boolean => agents.join() === `${PRODUCT}-investigator,${PRODUCT}-basher`;

/** Commits a patch on the issue's own branch, so the user's checkout stays as it is. */
async function landApart({ proof, message }: Waiting, issue: number, { place }: Ready): Promise<string[]> {
  const worktree = openWorktree(place.root, issue);
  const problems = await landPatch(worktree.folder, proof, message, { ...place.machine, cwd: worktree.folder }).then(
    () => [],
    (error) => (error instanceof UserError ? [`It could not be committed: ${error.message}`] : Promise.reject(error)),
  );
  return [...problems, ...worktree.close()];
}

/** What `fix --yes` would do with this issue. */
export async function fixIssue(issue: Issue, ready: Ready, { patches, ...settings }: RunSettings): Promise<Worked> {
  const quiet = {
    emit: (): void => {},
    tell: (): void => {},
    progress: undefined,
    usesMcp: false,
    cheapFirst: false,
    resume: undefined,
  };
  const job = {
    ...settings,
    ...quiet,
    model: settings.model,
    ready,
    report: toFix(evidenceOf(issue)),
    deadline: Date.now() + settings.seconds * 1000,
  };
  const { ending, report, patch, gate, reason } = await findFix(job);
  if (!patch)
    return { ending, report: `${report?.text ?? ending.answer}\n\nNothing was fixed: ${reason}`, leftovers: [] };
  const name = `issue-${issue.number}.json`;
  if (patches) savePatch(join(patches, name), patch);
  const leftovers = gate
    ? [`The crew stopped at a gate, since ${gate}. The patch waits.`]
    : await landApart(patch, issue.number, ready);
  const kept = patches
    ? `The patch is kept as \`${name}\`, for \`away-team land ${name}\`.`
    : gate && `\`away-team land ${patch.proof.id}\` commits it.`;
  return {
    ending,
    report: report ? withProof(report) : ending.answer,
    leftovers: [...leftovers, ...(kept ? [kept] : [])],
  };
}
