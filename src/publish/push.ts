import { commitOf } from "../core/git";
import type { Push } from "../forge/git";
import { pushCommit } from "../forge/git";
import { runPushHook } from "../land/push-hook";
import type { PublishOptions } from "./index";

/** Runs the user's pre-push hook in a copy, and then pushes. */
export async function push(checkout: string, wanted: Push, { machine, hooks }: PublishOptions): Promise<void> {
  const tip = commitOf(checkout, `refs/remotes/${wanted.remote}/${wanted.branch}`);
  if (hooks) await runPushHook(checkout, { ...wanted, tip }, hooks);
  await pushCommit(checkout, wanted, machine);
}
