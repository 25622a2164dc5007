import { UserError } from "../../core/errors";
import { branchOf, commitOf, gitSettings, tryGit } from "../../core/git";
import { isDefaultBranch } from "../../core/repository";
import { PRODUCT } from "../../core/roles";
import { landingsIn } from "./landings";

/** Where a commit goes. */
export interface Destination {
  parent: string;
  /** The branch that is checked out. */
  from: string | undefined;
  branch: string;
  /** A new branch that is not checked out, so that the user's files and index stay as they are. */
  isApart: boolean;
}

/** The branch that pull requests go to, and its newest commit that is known here. A remote's counts before the user's own. */
export function defaultBranchOf(checkout: string): { name: string; commit: string } | undefined {
  const remotes = ["upstream", "origin"].map((remote) => `refs/remotes/${remote}/`);
  const declared = remotes.flatMap(
    (prefix) => tryGit(checkout, "symbolic-ref", "-q", `${prefix}HEAD`)?.trim().slice(prefix.length) ?? [],
  );
  for (const name of [...declared, "main", "master", "trunk"]) {
    const commit = [...remotes, "refs/heads/"].map((prefix) => commitOf(checkout, prefix + name)).find(Boolean);
    if (commit) return { name, commit };
  }
  return undefined;
}

function keepsToCurrentBranch(checkout: string): boolean {
  const setting = gitSettings(checkout, "away-team.branch").at(-1)?.toLowerCase() ?? "new";
  if (setting !== "current" && setting !== "new")
    throw new UserError(`git config away-team.branch is ${setting}, and can be current or new.`);
  return setting === "current";
}

/** Whether a commit here must first have a branch of its own. */
export function needsBranch(checkout: string): boolean {
  const keeps = keepsToCurrentBranch(checkout);
  const branch = branchOf(checkout);
  if (!branch) return true;
  return !keeps && (isDefaultBranch(checkout, branch) || branch === defaultBranchOf(checkout)?.name);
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

/** `continues` is for a patch that was made to follow the last one. */
export function chooseDestination(
  checkout: string,
  subject: string,
  { conversation, continues }: { conversation: string | undefined; continues: boolean },
): Destination {
  const head = commitOf(checkout, "HEAD") ?? "";
  const from = branchOf(checkout);
  const start = continues ? undefined : startOfOtherFix(checkout, head, conversation);
  if (from && !start && !needsBranch(checkout)) return { parent: head, from, branch: from, isApart: false };
  return { parent: start ?? head, from, branch: freeBranch(checkout, slugOf(subject)), isApart: start !== undefined };
}
