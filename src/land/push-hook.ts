import { join } from "node:path";
import { Interrupted, UserError } from "../core/errors";
import { git, tryGit } from "../core/git";
import { runLimited } from "../core/process";
import { readerAt } from "../patch/baseline";
import { ProvingCopy, setUpFor } from "../proof/copy";
import type { CopyOptions } from "../scratch/fill";
import { hookOutput, lendSettings, pathsBetween, resetForGit } from "./commit";
import { HOOK_SECONDS, hasHook } from "./hooks";

export interface Pushing {
  /** The remote's name, or its address. */
  remote: string;
  branch: string;
  commit: string;
  /** What the remote's branch holds now, if there is one. */
  tip: string | undefined;
}

/** Runs the user's pre-push hook on the commit that is to be pushed, and not on their drafts. */
export async function runPushHook(
  checkout: string,
  { remote, branch, commit, tip }: Pushing,
  options: CopyOptions,
): Promise<void> {
  if (!hasHook(checkout, "pre-push")) return;
  using copy = await ProvingCopy.open(checkout, options);
  copy.standOn({ commit });
  const [before, after] = ["HEAD", commit].map((each) => readerAt(checkout, each));
  const patch = pathsBetween(checkout, "HEAD", commit).map((path) => ({
    path,
    before: before?.(path) ?? null,
    after: after?.(path) ?? null,
  }));
  setUpFor(copy, patch);
  resetForGit(copy, new Map());
  await copy.ready();
  const ref = `refs/heads/${branch}`;
  git(copy.path, "update-ref", ref, commit);
  git(copy.path, "symbolic-ref", "HEAD", ref);
  lendSettings(copy, true);
  const hook = join(git(copy.path, "config", "core.hookspath").trim(), "pre-push");
  const address = (tryGit(checkout, "remote", "get-url", "--push", "--", remote)?.trim() ?? remote).replace(
    /\/\/[^/]*@/,
    "//",
  );
  copy.progress("Running your pre-push hook");
  // Large files are uploaded with the push, which has the user's login.
  const { code, ending, output } = await runLimited(["sh", "-c", 'exec "$@"', "sh", hook, remote, address], {
    machine: { ...copy.machine, env: {} },
    env: { ...(await copy.environment([], copy.path)), GIT_LFS_SKIP_PUSH: "1" },
    cwd: copy.path,
    seconds: HOOK_SECONDS,
    input: `${ref} ${commit} ${ref} ${tip ?? "0".repeat(commit.length)}\n`,
  });
  copy.progress(undefined);
  if (ending === "interrupted") throw new Interrupted();
  if (code !== 0)
    throw new UserError(
      `Your pre-push hook refused it (exit ${code}), and nothing was pushed:\n${hookOutput(output, copy)}`,
    );
}
