import { keepsToCurrentBranch, needsBranch } from "../core/branches";
import { UsageError, UserError } from "../core/errors";
import { branchOf, commitOf, git, isAncestor, tryGit } from "../core/git";
import { PRODUCT } from "../core/roles";
import { words } from "../core/values";
import { baseRemoteOf } from "../forge/remote";
import { commitSubjectOf } from "../store/commit-message";
import type { Landing } from "../store/landings";
import { landingsIn } from "../store/landings";
import { leansOnUncommitted, scratchWorkOf } from "../store/proof";
import type { WaitingPatch } from "../store/stories";

/** Where a commit is to go. */
export interface Placing {
  branch: string;
  /** Set for a new branch that is not checked out, so that the user's files and index stay as they are. Else it goes on HEAD. */
  onto?: string | undefined;
  /** Set for a merge: its first parent. */
  merges?: string | undefined;
}

/** The same, as the checkout stands now. */
export interface LandingTarget extends Placing {
  parent: string;
  /** The branch that is checked out. */
  from: string | undefined;
  isApart: boolean;
}

export const targetOf = (checkout: string, placing: Placing): LandingTarget => ({
  ...placing,
  parent: placing.onto ?? commitOf(checkout, "HEAD") ?? "",
  from: branchOf(checkout),
  isApart: placing.onto !== undefined,
});

/** A subject with no Latin letters gets the proof's id. */
export function slugOf(subject: string, proof: string): string {
  const plain = subject
    .replace(/^\w+(\(.*?\))?!?: /, "")
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase();
  const opening = (plain.match(/[a-z\d]+/g) ?? []).slice(0, 6).join("-").slice(0, 50);
  const slug = opening.replace(/(-(an?|and|by|for|from|in|of|on|or|the|to|when|with))*-?$/, "");
  return /[a-z]/.test(slug) ? slug : `fix-${proof}`;
}

/** `subject` is the user's own. */
export const slugOfPatch = (waiting: WaitingPatch, subject: string | undefined): string =>
  slugOf(subject?.split("\n")[0] ?? commitSubjectOf(waiting), waiting.proof.id);

export const localBranches = (checkout: string): string[] =>
  words(git(checkout, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"));

/** Git cannot have both a branch and a folder of branches by one name, and some file systems ignore letter case. */
export function isTaken(name: string, taken: string[]): boolean {
  const folder = `${name.toLowerCase()}/`;
  return taken
    .map((each) => `${each.toLowerCase()}/`)
    .some((each) => each.startsWith(folder) || folder.startsWith(each));
}

export function freeBranch(slug: string, taken: string[]): string {
  const wanted = `${PRODUCT}${taken.some((each) => each.toLowerCase() === PRODUCT) ? "-" : "/"}${slug}`;
  let name = wanted;
  for (let count = 2; isTaken(name, taken); count++) name = `${wanted}-${count}`;
  return name;
}

export function requireBranchName(checkout: string, name: string): void {
  if (tryGit(checkout, "check-ref-format", "--branch", name)?.trim() !== name)
    throw new UsageError(`Git takes no branch named ${name}.`);
}

/** A name that the user gives is that of a new branch, or of the one that they are on. */
export function requireUsableBranch(checkout: string, name: string): void {
  if (name !== branchOf(checkout) && isTaken(name, localBranches(checkout)))
    throw new UserError(`There is a branch ${name} already. Switch to it, or give another name.`);
}

/** The landings on a branch that `land` made, the oldest first. None for any other branch. */
export function landingsOnOurBranch(checkout: string, branch: string | undefined): Landing[] {
  const onBranch = landingsIn(checkout).filter(
    (each) => each.state === "landed" && each.branch === branch && each.commit,
  );
  // A name can be used again once its branch is gone.
  const made = onBranch.findLastIndex(({ from }) => from !== branch);
  return made < 0 ? [] : onBranch.slice(made);
}

/** Whether a patch goes on from the landings on a branch, or is another bug's. */
export function followsOn(
  checkout: string,
  landings: Landing[],
  conversation: string | undefined,
  patch?: WaitingPatch,
): boolean {
  const { proof } = patch ?? {};
  const restsOnThem =
    proof && (leansOnUncommitted(proof) || proof.origin.kind === "checkout" || scratchWorkOf(proof)?.follows);
  const isTheirs = landings.some(
    (each) => each.proof === proof?.id || (conversation && each.conversation === conversation),
  );
  return Boolean(restsOnThem) || isTheirs || keepsToCurrentBranch(checkout);
}

/** A base's newest commit that is known here, with no fetch. */
export function knownCommitOf(checkout: string, base: string): string {
  const commit =
    commitOf(checkout, `refs/remotes/${baseRemoteOf(checkout)?.name}/${base}`) ??
    commitOf(checkout, `refs/heads/${base}`);
  if (!commit) throw new UserError(`There is no branch ${base} here. Fetch it first.`);
  return commit;
}

/** The commit that a patch must stand on, where that is not HEAD. */
function startElsewhere(checkout: string, waiting: WaitingPatch): string | undefined {
  const { proof, story } = waiting;
  if (story.base) return story.base === branchOf(checkout) ? undefined : knownCommitOf(checkout, story.base);
  if (story.isPinned && !isAncestor(checkout, proof.base, "HEAD")) return proof.base;
  const landings = landingsOnOurBranch(checkout, branchOf(checkout));
  return followsOn(checkout, landings, story.conversation, waiting) ? undefined : landings[0]?.parent;
}

/** Where a patch goes that is not being published. `subject` is the user's own. */
export function localPlacing(checkout: string, waiting: WaitingPatch, subject: string | undefined): Placing {
  const { branch: named } = waiting.story;
  const current = branchOf(checkout);
  if (named) requireUsableBranch(checkout, named);
  if (named && named === current) return { branch: named };
  const onto = startElsewhere(checkout, waiting);
  const staysOn = !onto && !named && !needsBranch(checkout) ? current : undefined;
  return { onto, branch: staysOn ?? named ?? freeBranch(slugOfPatch(waiting, subject), localBranches(checkout)) };
}
