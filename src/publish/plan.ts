import { keepsToCurrentBranch } from "../core/branches";
import { UserError } from "../core/errors";
import { branchOf, commitOf, isAncestor } from "../core/git";
import { isOpen } from "../forge/forge";
import { freeBranch, isTaken, landingsOnOurBranch, localBranches, type Placing } from "../land/target";
import { hasOurName, isAllBy } from "./base";
import { type Commit, commitsIn, ourCommitsIn, proofsIn, without } from "./commits";
import type { Survey } from "./destination";

// What is left to do for one patch. Each try finds the last one's commit by the proof's id, here or on the remote.

/** What a plan needs to know of a patch. */
export interface Parcel {
  proof: string;
  /** The commit that it was proven on. */
  base: string | undefined;
  slug: string;
  /** The local branch that holds it, or that it would go on from. */
  local: string | undefined;
  /** Whether the user has named its branch. */
  isNamed?: boolean;
  isPinned?: boolean | undefined;
  merges?: string | undefined;
  /** Set where the checkout must be left alone. */
  staysApart?: boolean;
  /** False where it cannot be proven again, and so must stay on its commit. */
  mayMove?: boolean;
}

export interface PushPlan extends Survey {
  /** The remote's branch, and what it holds now. */
  branch: string;
  tip: string | undefined;
  /** The proofs whose commits may go with the push. */
  proofs: string[];
}

/** The newest of our commits that passes a test, on a remote's branch that we could have made, with that branch. */
export async function findPushed(
  checkout: string,
  { destination, baseTip, remote, tips }: Survey,
  isWanted: (commit: Commit) => boolean,
): Promise<{ branch: string; commit: Commit } | undefined> {
  const branches = [...tips].filter(
    ([name]) => name === destination.branch || (destination.kind === "new" && hasOurName(name)),
  );
  if (branches.length === 0) return undefined;
  await remote.fetch(branches.map(([name, tip]) => [`refs/heads/${name}`, tip]));
  const commit = ourCommitsIn(checkout, ...branches.map(([, tip]) => tip), `^${baseTip}`).findLast(isWanted);
  if (!commit) return undefined;
  const likeliest = branches.filter(([name, tip]) => name === destination.branch || tip === commit.hash);
  const [branch] = [...likeliest, ...branches].find(([, tip]) => isAncestor(checkout, commit.hash, tip)) ?? [];
  return branch ? { branch, commit } : undefined;
}

/** The commits that a push of this one would add to the remote. */
export const outgoing = (
  checkout: string,
  { baseTip, tip }: Pick<PushPlan, "baseTip" | "tip">,
  commit: string,
): Commit[] => commitsIn(checkout, commit, ...without(baseTip, tip));

/** Whether a commit can be pushed with no force, and with nothing under it that the user did not ask to publish. */
export function fits(checkout: string, plan: Omit<PushPlan, "branch">, commit: string): boolean {
  if (plan.tip && !isAncestor(checkout, plan.tip, commit)) return false;
  const isPart = (each: Commit): boolean => proofsIn(each).some((id) => plan.proofs.includes(id));
  return plan.destination.kind === "users" || outgoing(checkout, plan, commit).every(isPart);
}

/** The commit that new work must start from. Undefined where that is the checkout's HEAD. */
export function startOf(
  checkout: string,
  plan: Omit<PushPlan, "branch">,
  local: string | undefined,
): string | undefined {
  const { kind, base, branch } = plan.destination;
  const floor = plan.tip ?? plan.baseTip;
  if (kind === "review") return floor;
  const current = branchOf(checkout);
  const isRightBranch = kind === "users" ? current === branch : !current || current === base || current === local;
  if (isRightBranch && fits(checkout, plan, "HEAD")) return undefined;
  const own = kind === "users" ? commitOf(checkout, `refs/heads/${branch}`) : undefined;
  return own && fits(checkout, plan, own) ? own : floor;
}

export function requireFreeName({ destination: { branch, kind, source }, tips }: Survey): void {
  if (kind === "new" && branch && isTaken(branch, [...tips.keys()]))
    throw new UserError(`${source} has a branch ${branch} already, which is not ours to push to. Give another name.`);
}

function newName(checkout: string, survey: Survey, { slug, local, isNamed }: Parcel): string {
  const { branch } = survey.destination;
  if (isNamed) requireFreeName(survey);
  const taken = [...survey.tips.keys()];
  const ours = local && landingsOnOurBranch(checkout, local).length > 0 ? local : undefined;
  return (
    [branch, ours].find((name) => name && !isTaken(name, taken)) ??
    freeBranch(slug, [...taken, ...localBranches(checkout)])
  );
}

/** A stored destination may be days old, and a colleague may have pushed to a branch of that name since. */
async function stillUsers(checkout: string, plan: PushPlan, { proof }: Parcel): Promise<PushPlan> {
  const { tip, baseTip, branch, forge, destination } = plan;
  if (!tip || ourCommitsIn(checkout, tip, `^${baseTip}`).some((commit) => proofsIn(commit).includes(proof)))
    return plan;
  if (isAllBy(checkout, await forge.viewer(), tip, baseTip)) return plan;
  throw new UserError(
    `${branch} on ${destination.source} now holds someone else's commits, so nothing was pushed. Name a new branch with --branch.`,
  );
}

/** The branch that a patch goes to, as the remote has it before the push. */
export async function planOn(checkout: string, survey: Survey, parcel: Parcel): Promise<PushPlan> {
  const { destination, forge, tips } = survey;
  const earlier = landingsOnOurBranch(checkout, parcel.local).map(({ proof }) => proof);
  const on = async (branch: string, proofs: string[]): Promise<PushPlan> => {
    const tip = tips.get(branch);
    if (tip) await survey.remote.fetch([[`refs/heads/${branch}`, tip]]);
    return { ...survey, destination: { ...destination, branch }, branch, tip, proofs: [...proofs, parcel.proof] };
  };
  if (destination.kind === "users") return stillUsers(checkout, await on(destination.branch ?? "", []), parcel);
  if (destination.kind !== "new") return on(destination.branch ?? "", []);
  const holding = (proofs: string[]): ReturnType<typeof findPushed> =>
    findPushed(checkout, survey, (commit) => proofsIn(commit).some((id) => proofs.includes(id)));
  const pushed = await holding([parcel.proof]);
  if (pushed) return on(pushed.branch, earlier);
  const before = earlier.length > 0 ? await holding(earlier) : undefined;
  const sibling = earlier.some((id) => id !== parcel.proof) ? (before?.branch ?? parcel.local) : undefined;
  const pulls = sibling ? await forge.pullRequestsFrom(sibling, destination.source) : [];
  // What follows a pull request that has ended stands alone.
  if (pulls.length > 0 && !pulls.some(isOpen))
    return on(newName(checkout, survey, { ...parcel, local: undefined }), []);
  return on(before?.branch ?? newName(checkout, survey, parcel), earlier);
}

/** The patch's commit, if the remote has it already, or a local branch has one that can be pushed. */
export function commitToPublish(checkout: string, plan: PushPlan, { proof, base, local }: Parcel): string | undefined {
  const among = (...revisions: string[]): string | undefined =>
    ourCommitsIn(checkout, ...revisions).findLast((commit) => proofsIn(commit).includes(proof))?.hash;
  const known = base && commitOf(checkout, base);
  if (among(plan.baseTip, ...without(known)))
    throw new UserError(`${plan.destination.base} holds this patch already, so there is nothing to publish.`);
  const pushed = plan.tip && among(plan.tip, `^${plan.baseTip}`);
  if (pushed) return pushed;
  const isAllowed = plan.destination.kind !== "users" || local === plan.branch;
  const localTip = local && isAllowed ? commitOf(checkout, `refs/heads/${local}`) : undefined;
  const landed = localTip && among(localTip, `^${plan.baseTip}`);
  return landed && fits(checkout, plan, landed) ? landed : undefined;
}

/** Where a patch must land, so that its commit fits. */
export function placingFor(checkout: string, plan: PushPlan, parcel: Parcel): Placing {
  const { base = "", merges, local, mayMove = true } = parcel;
  const { kind } = plan.destination;
  const taken = localBranches(checkout);
  const branch = kind === "new" && !isTaken(plan.branch, taken) ? plan.branch : freeBranch(parcel.slug, taken);
  const isOnItsCommit = (): boolean =>
    commitOf(checkout, base) !== undefined &&
    (merges ? merges === plan.tip && isAncestor(checkout, base, plan.baseTip) : fits(checkout, plan, base));
  if (merges || !mayMove) {
    if (!isOnItsCommit())
      throw new UserError(
        `It was proven on another commit than ${plan.tip ? plan.branch : plan.destination.base} has now.`,
      );
    return { branch, onto: base, merges };
  }
  const current = branchOf(checkout);
  const isElsewhere = parcel.staysApart || (parcel.isPinned && !isAncestor(checkout, base, "HEAD"));
  const onto = startOf(checkout, plan, local) ?? (isElsewhere ? (plan.tip ?? plan.baseTip) : undefined);
  const staysOn =
    !onto && (kind === "users" || current === local || keepsToCurrentBranch(checkout)) ? current : undefined;
  return { branch: staysOn ?? branch, onto };
}
