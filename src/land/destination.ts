import { keepsToCurrentBranch, needsBranch } from "../core/branches";
import { branchOf, commitOf, isAncestor } from "../core/git";
import { PRODUCT } from "../core/roles";
import { subjectOfPatch } from "../store/commit-message";
import { landingsIn } from "../store/landings";
import { leansOnUncommitted, scratchWorkOf } from "../store/proof";
import type { WaitingPatch } from "../store/stories";

/** Where a commit goes. */
export interface Destination {
  parent: string;
  /** The branch that is checked out. */
  from: string | undefined;
  branch: string;
  /** A new branch that is not checked out, so that the user's files and index stay as they are. */
  isApart: boolean;
}

export function slugOf(subject: string): string {
  const plain = subject
    .replace(/^\w+(\(.*?\))?!?: /, "")
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase();
  const words = plain.match(/[a-z\d]+/g) ?? [];
  return words.slice(0, 6).join("-").slice(0, 50) || "fix";
}

export function freeBranch(checkout: string, slug: string): string {
  // Git cannot have both a branch and a folder of branches by one name.
  const wanted = `${PRODUCT}${commitOf(checkout, `refs/heads/${PRODUCT}`) ? "-" : "/"}${slug}`;
  let name = wanted;
  for (let count = 2; commitOf(checkout, `refs/heads/${name}`); count++) name = `${wanted}-${count}`;
  return name;
}

/** Where the checked-out branch began, if we made it for another bug and it holds nothing else. */
function startOfOtherFix(checkout: string, head: string, conversation: string | undefined): string | undefined {
  const onBranch = landingsIn(checkout).filter(
    ({ state, branch }) => state === "landed" && branch === branchOf(checkout),
  );
  const [first] = onBranch;
  if (!first || first.from === first.branch || onBranch.at(-1)?.commit !== head) return undefined;
  if (keepsToCurrentBranch(checkout) || (conversation && conversation === first.conversation)) return undefined;
  return first.parent;
}

/** A new branch on this commit, which leaves the checkout alone. */
export const branchApart = (checkout: string, slug: string, parent: string): Destination => ({
  parent,
  from: branchOf(checkout),
  branch: freeBranch(checkout, slug),
  isApart: true,
});

/** `subject` is the user's own. */
export function destinationOf(checkout: string, waiting: WaitingPatch, subject: string | undefined): Destination {
  const { proof, story } = waiting;
  const slug = slugOf(subject?.split("\n")[0] ?? subjectOfPatch(waiting));
  if (story.isPinned && !isAncestor(checkout, proof.base, "HEAD")) return branchApart(checkout, slug, proof.base);
  const parent = commitOf(checkout, "HEAD") ?? "";
  const followsLast = leansOnUncommitted(proof) || proof.origin.kind === "checkout" || scratchWorkOf(proof)?.follows;
  const start = followsLast ? undefined : startOfOtherFix(checkout, parent, story.conversation);
  if (start) return branchApart(checkout, slug, start);
  const from = branchOf(checkout);
  return { parent, from, branch: from && !needsBranch(checkout) ? from : freeBranch(checkout, slug), isApart: false };
}
