import type { Machine } from "../core/machine";
import { PRODUCT } from "../core/roles";
import { clip, textOf } from "../core/values";
import type { Patience } from "../forge/client";
import type { GitHub } from "../forge/github";
import { publicText } from "../forge/public-text";
import { digestOf } from "../patch/content";
import { unifiedDiff } from "../patch/diffstat";
import { deliver } from "../pipeline/deliver";
import { NOBODY } from "../pipeline/parts";
import { readPatchFile } from "../store/patch-file";
import type { WaitingPatch } from "../store/stories";
import { type Finding, patchFileOf } from "./finding";
import { ASKING, markerOf, reportsIn } from "./job";
import type { Ledger } from "./ledger";

// The part of triage that writes to GitHub. It starts no model.

/** GitHub takes 65,536 characters. */
const MAX_LENGTH = { report: 25_000, diff: 35_000 };

export interface Desk {
  github: GitHub;
  ledger: Ledger;
  machine: Machine;
  root: string;
  patience: Patience;
  /** Where findings and their patches are kept. */
  folder: string;
  /** Set when the user named that folder, and so can land a patch from it. */
  isFolderNamed: boolean;
  opensPullRequests: boolean;
  /** False where the patches come from another job, and none of their code may run. */
  runsCode: boolean;
}

export type Outcome = "pull request" | "patch" | "gate" | "duplicate" | "blocked" | "report";

export interface Posted {
  outcome: Outcome;
  link: string | null;
}

/** The same for two patches that change the product's code alike, whatever their tests. */
export const fingerprintOf = ({ proof }: WaitingPatch): string =>
  digestOf(
    JSON.stringify(proof.patch.filter(({ path }) => proof.fixFiles.length === 0 || proof.fixFiles.includes(path))),
  ).slice(0, 16);

const patchMark = (patch: WaitingPatch): string => `<!-- ${PRODUCT} patch ${fingerprintOf(patch)} -->`;

function diffText({ proof }: WaitingPatch): string {
  const diff = clip(unifiedDiff(proof.patch), MAX_LENGTH.diff);
  // The fence is longer than any run of backticks in the code.
  const longest = (diff.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}diff\n${diff.trimEnd()}\n${fence}`;
}

interface Offer extends Posted {
  notes: string[];
}

async function duplicateOf(patch: WaitingPatch, issue: number, desk: Desk): Promise<Offer | undefined> {
  const open = desk.opensPullRequests ? await desk.github.openPullRequests() : [];
  const pull = open.find(({ body }) => body.includes(patchMark(patch)));
  if (pull?.body.match(`\\bFixes #${issue}\\b`))
    return { outcome: "pull request", link: pull.url, notes: [`The fix is in ${pull.url}`] };
  const first = desk.ledger.firstWith(fingerprintOf(patch), issue);
  if (!pull && first === issue) return undefined;
  return {
    outcome: "duplicate",
    link: pull?.url ?? null,
    notes: [`The same patch is in ${pull?.url ?? `#${first}`}, so it is not offered again.`],
  };
}

async function offer(patch: WaitingPatch, issue: number, desk: Desk): Promise<Offer> {
  const { root, machine, patience, github, opensPullRequests, runsCode } = desk;
  const duplicate = await duplicateOf(patch, issue, desk);
  if (duplicate) return duplicate;
  const file = `issue-${issue}.json`;
  const kept = desk.isFolderNamed ? [`The patch is kept as \`${file}\`, for \`away-team land ${file}\`.`] : [];
  const inComment = (outcome: Outcome, ...notes: string[]): Offer => ({
    outcome,
    link: null,
    notes: [diffText(patch), ...notes],
  });
  const wish = opensPullRequests ? "publish" : "land";
  const delivery = await deliver(patch, {
    machine,
    checkout: root,
    user: NOBODY,
    isUnwatched: true,
    // With no pull request to open, a commit in the second job would be lost with its runner.
    consent: { wish: opensPullRequests || runsCode ? wish : "wait", answered: [], canAsk: false },
    publishing: { patience, forge: github, isDraft: true, marks: [patchMark(patch)] },
    triage: { branch: `issue-${issue}`, runsCode },
  });
  if (delivery.kind === "failed" && delivery.landed) throw delivery.error;
  if (delivery.kind === "failed")
    return inComment("patch", `It could not be committed: ${delivery.error.message}`, ...kept);
  if (delivery.kind === "waits" && delivery.gate) {
    const waiting = desk.isFolderNamed ? kept : [`\`away-team land ${delivery.patch.proof.id}\` commits it.`];
    return inComment("gate", `The crew stopped at a gate, since ${delivery.gate}. The patch waits.`, ...waiting);
  }
  if (delivery.kind !== "landed") return inComment("patch", ...kept);
  const { landed, published } = delivery;
  if (!published) return inComment("patch", `The commit is on \`${landed.branch}\`. Nothing was pushed.`, ...kept);
  return { outcome: "pull request", link: published.url, notes: [`The fix is in ${published.url}`] };
}

/** Publishes a finding's patch, and comments on its issue. Undefined if that comment is there already. A `fresh` patch is one that this process has proven. */
export async function postFinding(finding: Finding, desk: Desk, fresh?: WaitingPatch): Promise<Posted | undefined> {
  const { issue, key, isBlocked } = finding;
  const { github, machine, root } = desk;
  // Another machine may have finished first, or this one before a crash.
  if (reportsIn(await github.comments(issue), key) > finding.earlierReports) return undefined;
  const found = fresh ?? (finding.hasPatch ? readPatchFile(patchFileOf(desk.folder, issue)) : undefined);
  // A file could name any issue, and the commit would close it.
  const patch = found && { ...found, story: { ...found.story, issue: `#${issue}` } };
  const plain: Offer = { outcome: isBlocked ? "blocked" : "report", link: null, notes: isBlocked ? [ASKING] : [] };
  const { outcome, link, notes } = patch ? await offer(patch, issue, desk) : plain;
  const parts = [clip(finding.report, MAX_LENGTH.report), ...finding.notes, ...notes];
  const signature = `_Written by a model, through away-team._\n${markerOf(key)}`;
  const posted = await github.comment(
    issue,
    [...parts.map((part) => publicText(part, machine, root)), signature].join("\n\n"),
  );
  return { outcome, link: link ?? textOf(posted.html_url) ?? null };
}
