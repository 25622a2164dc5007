import { join } from "node:path";
import type { Ending } from "../api/events";
import { UserError } from "../core/errors";
import { commitOf } from "../core/git";
import { PRODUCT } from "../core/roles";
import { findFix } from "../fix";
import { gateOfPatch, nextStep } from "../fix/gate";
import { proveOptions } from "../fix/options";
import { toFix } from "../fix/report";
import { landPatch } from "../patch/land";
import { defaultBranchOf } from "../patch/land/destination";
import { isProven } from "../patch/proof/record";
import { proofLines } from "../patch/proof/text";
import type { WaitingPatch } from "../patch/waiting";
import { savePatchFile } from "../patch/waiting/file";
import type { Ready } from "../run/prepare";
import type { RunSettings } from "./job";
import { evidenceOf, type Issue } from "./route";

export interface Worked {
  ending: Ending;
  report: string;
  /** Where any work is. */
  leftovers: string[];
}

export const isFixRoute = (agents: string[]): boolean => agents.join() === `${PRODUCT}-investigator,${PRODUCT}-basher`;

/** Commits a patch on the issue's own branch, so the user's checkout stays as it is. */
async function landApart(patch: WaitingPatch, issue: number, { place: { root, machine } }: Ready): Promise<string> {
  try {
    const { branch } = await landPatch(root, patch, {
      ...proveOptions(machine, root),
      apart: `issue-${issue}`,
      trust: "confirmed",
    });
    return `The commit is on \`${branch}\`, on the machine that ran this. Nothing was pushed.`;
  } catch (error) {
    if (error instanceof UserError) return `It could not be committed: ${error.message}`;
    throw error;
  }
}

/** What `fix --yes` would do with this issue, on the default branch. */
export async function fixIssue(issue: Issue, ready: Ready, { patches, ...settings }: RunSettings): Promise<Worked> {
  const { root } = ready.place;
  const quiet = {
    emit: (): void => {},
    tell: (): void => {},
    progress: undefined,
    usesMcp: false,
    cheapFirst: false,
    resume: undefined,
  };
  const { ending, report, patch, reason } = await findFix({
    ...settings,
    ...quiet,
    model: settings.model,
    ready,
    report: toFix(evidenceOf(issue)),
    purpose: { commit: defaultBranchOf(root)?.commit ?? commitOf(root, "HEAD") },
    deadline: Date.now() + settings.seconds * 1000,
  });
  const said = report?.text ?? ending.answer;
  if (!patch || !isProven(patch.proof))
    return {
      ending,
      report: `${said}\n\nNothing was fixed: ${patch?.proof.reason ?? reason ?? "it left no proven patch"}`,
      leftovers: [],
    };
  const name = `issue-${issue.number}.json`;
  if (patches) savePatchFile(join(patches, name), patch);
  const gate = gateOfPatch(patch);
  const lands = nextStep(gate, { ahead: "land", canAsk: false }) === "land";
  const outcome = lands
    ? await landApart(patch, issue.number, ready)
    : `The crew stopped at a gate, since ${gate}. The patch waits.`;
  const kept = patches
    ? `The patch is kept as \`${name}\`, for \`away-team land ${name}\`.`
    : gate && `\`away-team land ${patch.proof.id}\` commits it.`;
  return {
    ending,
    report: [said, "", ...proofLines(patch.proof)].join("\n"),
    leftovers: [outcome, ...(kept ? [kept] : [])],
  };
}
