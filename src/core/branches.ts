import { UserError } from "./errors";
import { branchOf, commitOf, gitSettings, tryGit } from "./git";
import { isDefaultBranch } from "./repository";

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

export function keepsToCurrentBranch(checkout: string): boolean {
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
