import { defaultBranchOf } from "../core/branches";
import { UserError } from "../core/errors";
import { forgeFor } from "../forge/connect";
import { type Forge, isSamePath } from "../forge/forge";
import { GitRemote, type Tips } from "../forge/git";
import { baseRemoteOf, chosenRemoteOf, pushRemoteOf, type Remote, remoteFor } from "../forge/remote";
import { unlessRefused } from "../forge/reply";
import type { Destination } from "../store/stories";
import type { Known } from "./base";
import { chooseBase, type StartingPoint, tipOfBase, type Wanted } from "./base";
import type { PublishOptions } from "./options";

/** A destination, with what its remotes hold now. */
export interface Survey {
  destination: Destination;
  forge: Forge;
  /** The base's newest commit, fetched. */
  baseTip: string;
  remote: GitRemote;
  /** The branches of the remote that gets the push. */
  tips: Tips;
}

export const canPublishFrom = (checkout: string): boolean =>
  /^git(hub|lab)$/.test(baseRemoteOf(checkout)?.project.forge ?? "");

async function readRemotes(
  { baseRemote: base, pushRemote: push }: Pick<Destination, "baseRemote" | "pushRemote">,
  { checkout, machine }: PublishOptions,
): Promise<Pick<Known, "baseRemote" | "baseTips" | "pushRemote" | "pushTips">> {
  const baseRemote = new GitRemote(checkout, base, machine);
  const pushRemote = new GitRemote(checkout, push, machine).forPushing();
  const baseTips = await baseRemote.tips();
  return { baseRemote, baseTips, pushRemote, pushTips: pushRemote.name === base ? baseTips : await pushRemote.tips() };
}

export async function surveyOf(destination: Destination, options: PublishOptions): Promise<Survey> {
  const { checkout, machine, patience } = options;
  const forge = options.forge ?? forgeFor(destination.project, checkout, machine, patience);
  const remotes = await readRemotes(destination, options);
  return {
    destination,
    forge,
    baseTip: await tipOfBase(remotes, destination.base),
    remote: remotes.pushRemote,
    tips: remotes.pushTips,
  };
}

/** A pull request goes to another repository than its branch only from a fork. A remote named upstream need not be its parent. */
async function remotesToUse(
  branch: string | undefined,
  options: PublishOptions,
): Promise<{ base: Remote; push: Remote }> {
  const { checkout, machine, patience, forge } = options;
  const base = forge ? remoteFor(checkout, forge.project.path) : baseRemoteOf(checkout);
  const push = pushRemoteOf(checkout, branch);
  if (!base || !push)
    throw new UserError(
      forge ? `No remote of this repository is ${forge.project.path}.` : "--pr needs a remote on GitHub or GitLab.",
    );
  const isSameForge = base.project.origin === push.project.origin;
  if (isSameForge && isSamePath(base.project.path, push.project.path)) return { base, push };
  const asked = forge ?? forgeFor(base.project, checkout, machine, patience);
  const isFork = isSameForge && (await asked.repository(push.project.path).catch(unlessRefused))?.isFork !== false;
  if (isFork) return { base, push };
  return forge || chosenRemoteOf(checkout) ? { base, push: base } : { base: push, push };
}

/** Asks the forge, and then the remote itself, as only that knows what an SSH key or an app's token may do. */
export async function requireRightToPush(
  { destination, forge, baseTip, remote }: Survey,
  isInvited = false,
): Promise<void> {
  const { source } = destination;
  const isRefused = !isInvited && (await forge.repository(source).catch(unlessRefused))?.mayPush === false;
  const advice =
    destination.kind === "review"
      ? "Its author can allow edits by maintainers."
      : "Fork it, and make the fork your `origin`.";
  if (isRefused) throw new UserError(`You may not push to ${source}. ${advice}`);
  const refusal = await remote.refusalToPush(baseTip);
  if (refusal) throw new UserError(`${source} takes no push from you:\n${refusal}\n`);
}

/** Settles where work that stands here is published. */
export async function settleDestination(
  standing: StartingPoint,
  wanted: Wanted,
  options: PublishOptions,
): Promise<Survey> {
  const { checkout, machine, patience } = options;
  const { base, push } = await remotesToUse(standing.branch, options);
  const forge = options.forge ?? forgeFor(base.project, checkout, machine, patience);
  const defaultBranch = (await forge.repository()).defaultBranch ?? defaultBranchOf(checkout)?.name ?? "main";
  const names = { baseRemote: base.name, pushRemote: push.name };
  const remotes = await readRemotes(names, options);
  const source = isSamePath(push.project.path, base.project.path) ? forge.project.path : push.project.path;
  const choice = await chooseBase(standing, wanted, { ...remotes, checkout, forge, defaultBranch, source });
  const destination = { ...names, ...choice, project: base.project, source };
  return {
    destination,
    forge,
    baseTip: await tipOfBase(remotes, choice.base),
    remote: remotes.pushRemote,
    tips: remotes.pushTips,
  };
}
