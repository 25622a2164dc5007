import { UserError } from "../core/errors";
import { commitOf, git, gitSettings, isAncestor, tryGit } from "../core/git";
import { isDefaultBranch } from "../core/repository";
import { PRODUCT } from "../core/roles";
import { firstFew, words } from "../core/values";
import { type Forge, isOpen, isSamePath } from "../forge/forge";
import type { GitRemote, Tips } from "../forge/git";
import { landingsOnOurBranch, localBranches } from "../land/target";
import type { Destination } from "../store/stories";
import { commitsIn } from "./commits";

// Whether the branch that the work stands on is the user's own, or a base for a branch of the patch's.

/** Where the work stands: the checkout's branch, or the one on which a job failed. */
export interface StartingPoint {
  branch: string | undefined;
  commit: string;
}

/** What the user gave as --base and --branch. */
export interface Wanted {
  base?: string | undefined;
  branch?: string | undefined;
}

/** What the remotes and the forge have said. */
export interface Known {
  checkout: string;
  forge: Forge;
  defaultBranch: string;
  /** The path of the project that gets the push. */
  source: string;
  baseRemote: GitRemote;
  baseTips: Tips;
  pushRemote: GitRemote;
  pushTips: Tips;
}

type Choice = Pick<Destination, "kind" | "base" | "branch">;

export const hasOurName = (branch: string): boolean => new RegExp(`^${PRODUCT}[/-]`).test(branch);

/** A branch that `land` made for another bug is never a base. It stands for the one that it was made from. */
function homeOf(checkout: string, branch: string | undefined): string | undefined {
  const seen = new Set<string | undefined>();
  let home = branch;
  while (!seen.has(home)) {
    seen.add(home);
    const [first] = landingsOnOurBranch(checkout, home);
    if (first) home = first.from;
  }
  return home;
}

const trackedBy = (checkout: string, branch: string): string | undefined =>
  gitSettings(checkout, `branch.${branch}.merge`).at(-1)?.replace("refs/heads/", "");

export async function tipOfBase(
  { baseRemote, baseTips }: Pick<Known, "baseRemote" | "baseTips">,
  base: string,
): Promise<string> {
  const tip = baseTips.get(base);
  if (!tip) throw new UserError(`${baseRemote.name} has no branch ${base}.`);
  await baseRemote.fetch([[`refs/heads/${base}`, tip]]);
  return tip;
}

/** The newest of a commit's forebears that the base's remote has had. */
function forkPointOf(commit: string, { checkout, baseRemote, baseTips, defaultBranch }: Known): string {
  const tip = commitOf(checkout, baseTips.get(defaultBranch) ?? "");
  const pushed = [`--remotes=${baseRemote.name}`, ...(tip ? [tip] : [])];
  return (
    /^-(\w+)/m.exec(git(checkout, "rev-list", "--boundary", "--first-parent", commit, "--not", ...pushed, "--"))?.[1] ??
    commit
  );
}

/** The remote's branch from which one that it lacks was begun. */
async function originOf(branch: string, commit: string, known: Known): Promise<string> {
  const { checkout, baseRemote, baseTips, defaultBranch } = known;
  const tracked = trackedBy(checkout, branch);
  if (tracked && baseTips.has(tracked)) return tracked;
  const tip = await tipOfBase(known, defaultBranch);
  const point = forkPointOf(commit, known);
  if (isAncestor(checkout, point, tip)) return defaultBranch;
  const prefix = `refs/remotes/${baseRemote.name}/`;
  const holders = words(git(checkout, "for-each-ref", "--format=%(refname)", "--contains", point, prefix))
    .map((ref) => ref.slice(prefix.length))
    .filter((name) => baseTips.has(name) && !hasOurName(name));
  const checkedOut = holders.filter((name) => localBranches(checkout).includes(name));
  const [only = defaultBranch, other] = checkedOut.length > 0 ? checkedOut : holders;
  if (other)
    throw new UserError(`${branch} may have been begun from ${firstFew(holders, 4)}. Name the base with --base.`);
  return only;
}

export function isAllBy(checkout: string, login: string | undefined, tip: string, baseTip: string): boolean {
  const email = /<(.*)>/.exec(tryGit(checkout, "var", "GIT_AUTHOR_IDENT") ?? "")?.[1]?.toLowerCase();
  const isUsers = (address: string): boolean =>
    address === email || address.replace(/^\d+[+-]/, "").startsWith(`${login?.toLowerCase()}@users.noreply.`);
  return commitsIn(checkout, tip, `^${baseTip}`).every((commit) => commit.isMerge || isUsers(commit.email));
}

/** The base of a branch that we may push to as the user's own. Undefined for any other branch. */
async function baseOfOwnBranch(
  branch: string,
  commit: string,
  given: Wanted,
  usual: string | undefined,
  known: Known,
): Promise<string | undefined> {
  const { checkout, forge, source, baseTips, pushTips } = known;
  const tip = pushTips.get(branch);
  if (!tip) {
    // One that was pushed and is gone has been merged.
    if (baseTips.has(branch) || trackedBy(checkout, branch) === branch) return undefined;
    const base = usual ?? (await originOf(branch, commit, known));
    const baseTip = await tipOfBase(known, base);
    return isAncestor(checkout, forkPointOf(commit, known), baseTip) ? base : undefined;
  }
  const pulls = await forge.pullRequestsFrom(branch, source);
  const pull = pulls.find(isOpen);
  const isOnlyInFork = pulls.length === 0 && !isSamePath(source, forge.project.path) && !baseTips.has(branch);
  if (!pull && !isOnlyInFork) return undefined;
  const login = await forge.viewer();
  if (pull && (pull.author !== login || (given.base ?? pull.base) !== pull.base)) return undefined;
  const base = pull?.base ?? usual ?? (await originOf(branch, commit, known));
  await known.pushRemote.fetch([[`refs/heads/${branch}`, tip]]);
  return isAllBy(checkout, login, tip, await tipOfBase(known, base)) ? base : undefined;
}

export async function chooseBase(standing: StartingPoint, wanted: Wanted, known: Known): Promise<Choice> {
  const { checkout, forge, source, defaultBranch, baseTips } = known;
  const usual = wanted.base ?? gitSettings(checkout, "away-team.base").at(-1);
  const into = (base: string): Choice => ({ kind: "new", base, branch: wanted.branch });
  const home = homeOf(checkout, standing.branch);
  if (home && hasOurName(home) && !usual)
    return into((await forge.pullRequestsFrom(home, source))[0]?.base ?? defaultBranch);
  const isMainline =
    home === defaultBranch || home === usual || (home && !baseTips.has(home) && isDefaultBranch(checkout, home));
  if (!home || isMainline || hasOurName(home)) return into(usual ?? defaultBranch);
  const mayBeOwn = home === standing.branch && (wanted.branch ?? home) === home;
  const base = mayBeOwn ? await baseOfOwnBranch(home, standing.commit, wanted, usual, known) : undefined;
  if (base) return { kind: "users", base, branch: home };
  return into(usual ?? (baseTips.has(home) ? home : await originOf(home, standing.commit, known)));
}
