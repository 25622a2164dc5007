import { existsSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { commitOf, git, tryGit } from "../core/git";
import { writeInside } from "../core/inside";
import { PROJECT_FOLDER, WORKTREES } from "../core/machine";

export interface Worktree {
  folder: string;
  /** Removes it unless work would be lost, and says where any work is. */
  close(): string[];
}

/** A checkout of this commit, on a new branch. It lies inside the repository, so the hosts trust it as they do that. */
export function openWorktree(root: string, issue: number, base: string): Worktree {
  const parent = `${PROJECT_FOLDER}/${WORKTREES}`;
  writeInside(root, join(root, parent, ".gitignore"), "*\n");
  const isTaken = (name: string): boolean =>
    existsSync(join(root, parent, name)) || commitOf(root, `refs/heads/away-team/${name}`) !== undefined;
  let name = `issue-${issue}`;
  for (let count = 2; isTaken(name); count++) name = `issue-${issue}-${count}`;
  const folder = join(root, parent, name);
  const branch = `away-team/${name}`;
  // A post-checkout hook that failed would leave a worktree behind in every round.
  git(root, "-c", `core.hooksPath=${devNull}`, "worktree", "add", "--quiet", "-b", branch, folder, base);
  return {
    folder,
    close() {
      const tip = commitOf(root, branch);
      const head = commitOf(folder, "HEAD");
      // Git itself refuses to remove a worktree that has uncommitted changes, unless a setting hides new files from it.
      const isRemoved =
        (head === tip || head === base) &&
        tryGit(root, "-c", "status.showUntrackedFiles=normal", "worktree", "remove", folder) !== undefined;
      if (isRemoved && tip === base) tryGit(root, "branch", "-D", branch);
      return [
        ...(tip === base
          ? []
          : [`The commits are on \`${branch}\`, on the machine that ran this. Nothing was pushed.`]),
        ...(isRemoved ? [] : [`Some work is left in \`${parent}/${name}\`, on the machine that ran this.`]),
      ];
    },
  };
}
