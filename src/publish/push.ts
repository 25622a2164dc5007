import { UserError } from "../core/errors";
import { git, gitSettings, tryGit } from "../core/git";
import { SecretValues } from "../core/secret-values";
import { GitRemote } from "../forge/git";
import { runPushHook } from "../land/push-hook";
import { without } from "./commits";
import type { PublishOptions } from "./options";
import { fits, type PushPlan } from "./plan";

/** The proof has looked at the patch. This looks at all else that goes with it, and at what an earlier release has landed. */
function refuseSecrets(plan: PushPlan, commit: string, allowed: string[], { checkout, machine }: PublishOptions): void {
  const paths = [":/", ...allowed.map((path) => `:(top,literal,exclude)${path}`)];
  const range = [commit, ...without(plan.baseTip, plan.tip)];
  const diff = git(
    checkout,
    "log",
    "--format=",
    "--patch",
    "--unified=0",
    "--no-ext-diff",
    "--no-textconv",
    "--no-color",
    ...range,
    "--",
    ...paths,
  );
  const text = [git(checkout, "log", "--format=%B", ...range, "--"), ...(diff.match(/^\+.*/gm) ?? [])].join("\n");
  if (new SecretValues(checkout, machine).foundIn(text).length > 0)
    throw new UserError(
      "Its commits hold a secret from your settings or your environment, so nothing was pushed. Take that out, or push them yourself.",
    );
}

/** Runs the user's pre-push hook in a copy, and then pushes. `allowed` are the files whose secrets the user has agreed to. */
export async function push(plan: PushPlan, commit: string, allowed: string[], options: PublishOptions): Promise<void> {
  const { checkout, machine, hooks } = options;
  const { branch, tip, destination } = plan;
  if (!fits(checkout, plan, commit))
    throw new UserError("Other commits came under the patch as it landed, so nothing was pushed.");
  refuseSecrets(plan, commit, allowed, options);
  if (hooks) await runPushHook(checkout, { remote: destination.pushRemote, branch, commit, tip }, hooks);
  await new GitRemote(checkout, destination.pushRemote, machine).push({ commit, branch, tip });
}

/** Makes a plain `git pull` work on the local branch. */
export function track(checkout: string, local: string, { branch, destination: { pushRemote } }: PushPlan): void {
  const tracked = gitSettings(checkout, `branch.${local}.merge`).at(-1);
  if (tracked === `refs/heads/${branch}`) return;
  // Git's settings may be read-only, or locked for a moment. The push has happened all the same.
  tryGit(checkout, "config", `branch.${local}.remote`, pushRemote);
  tryGit(checkout, "config", `branch.${local}.merge`, `refs/heads/${branch}`);
}
