import { UserError } from "../core/errors";
import { commitOf, gitSettings, NO_REPOSITORY_VARIABLES, tryGit } from "../core/git";
import type { Machine } from "../core/machine";
import { findProgram, runLimited } from "../core/process";
import { redact } from "../core/redact";
import { clip } from "../core/values";
import { firstRemote, type Remote } from "./remote";

// Git's own traffic with a forge. It keeps the terminal, where it may ask for a passphrase.

const SECONDS = 900;

async function gitOnline(checkout: string, args: string[], machine: Machine): Promise<string | undefined> {
  const launch = { machine, cwd: checkout, seconds: SECONDS, keepsTerminal: true, env: NO_REPOSITORY_VARIABLES };
  const { code, output } = await runLimited(["git", ...args], launch);
  return code === 0 ? undefined : clip(redact(output.trim()), 1500);
}

/** The remote that this branch is pushed to: the user's own setting, else `origin`, which in a fork is the fork. */
export function pushRemoteOf(checkout: string, branch: string): Remote {
  const chosen = [`branch.${branch}.pushRemote`, "remote.pushDefault"].flatMap((key) =>
    gitSettings(checkout, key).slice(-1),
  );
  const remote = firstRemote(checkout, [...chosen, "origin"]);
  if (!remote)
    throw new UserError("This repository has no remote on GitHub or GitLab, so there is nowhere to publish.");
  return remote;
}

/** Makes sure that a commit is here. It moves no branch. */
export async function fetchCommit(
  checkout: string,
  remote: string,
  commit: string,
  ref: string,
  machine: Machine,
): Promise<void> {
  if (!/^[\da-f]{40,64}$/.test(commit)) throw new UserError("The forge named no commit.");
  if (commitOf(checkout, commit)) return;
  const problem = await gitOnline(checkout, ["fetch", "--quiet", "--no-tags", "--", remote, ref], machine);
  if (!commitOf(checkout, commit)) throw new UserError(`Could not fetch ${commit} from ${remote}. ${problem ?? ""}`);
}

export interface Push {
  remote: string;
  commit: string;
  branch: string;
}

/** Never forces. No hook runs here, in the checkout and with the user's logins, so large files are uploaded first. */
export async function pushCommit(checkout: string, { remote, commit, branch }: Push, machine: Machine): Promise<void> {
  const flags = ["--quiet", "--no-follow-tags", "--no-verify"];
  const refspec = `${commit}:refs/heads/${branch}`;
  const usesLfs = tryGit(checkout, "grep", "-q", "filter=lfs", commit, "--", "*.gitattributes") !== undefined;
  const upload =
    usesLfs && findProgram("git-lfs", machine)
      ? await gitOnline(checkout, ["lfs", "push", remote, commit], machine)
      : undefined;
  const problem = upload ?? (await gitOnline(checkout, ["push", ...flags, "--", remote, refspec], machine));
  if (!problem) return;
  const isBehind = /\[rejected\].*(fetch first|non-fast-forward)/.test(problem);
  if (isBehind) throw new UserError(`Someone else has pushed to ${branch} on ${remote}, and nothing was forced.`);
  throw new UserError(`The push failed:\n${problem}`);
}
