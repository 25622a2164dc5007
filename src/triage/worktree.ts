import { existsSync } from "node:fs";
import { join } from "node:path";
import { git, tryGit } from "../core/git";
import { PROJECT_FOLDER, WORKTREES } from "../core/machine";
import { writeInside } from "../team/files";

export interface Worktree {
  folder: string;
  /** Removes it unless work would be lost. Returns the branch, if that holds commits. */
  close(): string | undefined;
}

/** A checkout of HEAD on a new branch. It lies inside the repository, so the hosts trust it as they do that. */
export function openWorktree(root: string, issue: number): Worktree {
  const parent = join(root, PROJECT_FOLDER, WORKTREES);
  writeInside(root, join(parent, ".gitignore"), "*\n");
  const isTaken = (name: string): boolean =>
    existsSync(join(parent, name)) ||
    tryGit(root, "rev-parse", "--verify", `refs/heads/away-team/${name}`) !== undefined;
  let name = `issue-${issue}`;
  for (let count = 2; isTaken(name); count++) name = `issue-${issue}-${count}`;
  const [folder, branch, base] = [join(parent, name), `away-team/${name}`, git(root, "rev-parse", "HEAD").trim()];
  git(root, "worktree", "add", "--quiet", "-b", branch, folder, base);
  return {
    folder,
    close() {
      const hasCommits = tryGit(root, "rev-parse", branch)?.trim() !== base;
      // Git refuses to remove a worktree that has uncommitted changes.
      if (tryGit(root, "worktree", "remove", folder) !== undefined && !hasCommits) tryGit(root, "branch", "-D", branch);
      return hasCommits ? branch : undefined;
    },
  };
}
