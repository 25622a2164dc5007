import type { Published } from "../api/events";
import { defaultBranchOf, needsBranch } from "../core/branches";
import { UserError } from "../core/errors";
import { branchOf, commitOf } from "../core/git";
import type { Machine } from "../core/machine";
import { PRODUCT } from "../core/roles";
import { plural } from "../core/values";
import type { Patience } from "../forge/client";
import { forgeFor } from "../forge/connect";
import type { Forge, PullRequest } from "../forge/forge";
import { pushRemoteOf } from "../forge/git";
import { withoutClosingWords } from "../forge/public-text";
import { baseRemoteOf } from "../forge/remote";
import type { CopyOptions } from "../scratch/fill";
import { commitsIn, isOurs, sectionOf, templateAt, withSection } from "./description";
import { push } from "./push";

// Push, then open or refresh the pull request. Each step finds what an earlier try has done, so any can be repeated.

export interface PublishOptions {
  machine: Machine;
  patience: Patience;
  isDraft?: boolean;
  isDryRun?: boolean;
  /** How the user's hooks are run. Undefined where none of the repository's code may. */
  hooks?: CopyOptions | undefined;
  /** Hidden lines for the description. */
  marks?: string[];
  /** The client to use, where the caller has one. */
  forge?: Forge;
}

export function refuseDefaultBranch(branch: string, defaultBranch: string | undefined): void {
  if (branch === defaultBranch)
    throw new UserError(`${branch} is the default branch, which is never pushed to. Run \`git switch -c NAME\` first.`);
}

export function publishedLine({ remote, branch, url, isNew }: Published, isDryRun = false): string {
  if (isDryRun) return `Would push ${branch} to ${remote}, and ${url ? `refresh ${url}` : "open a pull request"}.`;
  return `Pushed ${branch} to ${remote}, and ${isNew ? "opened" : "refreshed"} ${url}`;
}

export const canPublishFrom = (checkout: string): boolean =>
  /^git(hub|lab)$/.test(baseRemoteOf(checkout)?.project.forge ?? "");

/** The forge that this checkout's pull requests go to. */
function forgeOf(checkout: string, { machine, patience, forge }: PublishOptions): Forge {
  if (forge) return forge;
  const base = baseRemoteOf(checkout) ?? pushRemoteOf(checkout, "");
  return forgeFor(base.project, checkout, machine, patience);
}

function commitsUpTo(checkout: string, commit: string): ReturnType<typeof commitsIn> {
  const base = defaultBranchOf(checkout)?.commit;
  return commitsIn(checkout, commit, ...(base ? [`^${base}`] : ["--max-count=20"]));
}

/** Puts the proofs of a pull request's commits in its description, and keeps what people wrote there. */
export async function refreshDescription(
  forge: Forge,
  pull: PullRequest,
  checkout: string,
  { commit, marks }: { commit: string; marks?: string[] | undefined },
): Promise<void> {
  const body = withSection(pull.body, sectionOf(commitsUpTo(checkout, commit), marks));
  if (body !== pull.body) await forge.setBody(pull, body);
}

/** A branch that we made may stand on commits which the user has never pushed, and did not ask to have published. */
function refuseUnpushedWork(checkout: string, branch: string, commit: string): void {
  const unpushed = commitsIn(checkout, commit, "--not", "--remotes").filter((each) => !isOurs(each));
  if (branch.startsWith(PRODUCT) && unpushed.length > 0)
    throw new UserError(
      `${branch} also holds ${plural(unpushed.length, "commit")} of yours that no remote has, such as "${unpushed.at(-1)?.subject}". Push that first, or push the branch yourself.`,
    );
}

export async function publishBranch(checkout: string, branch: string, options: PublishOptions): Promise<Published> {
  const { marks, isDraft = false } = options;
  const forge = forgeOf(checkout, options);
  const remote = pushRemoteOf(checkout, branch);
  const commit = commitOf(checkout, `refs/heads/${branch}`);
  if (!commit) throw new UserError(`The branch ${branch} is gone.`);
  refuseUnpushedWork(checkout, branch, commit);
  const base = (await forge.defaultBranch()) ?? defaultBranchOf(checkout)?.name ?? "main";
  refuseDefaultBranch(branch, base);
  const earlier = await forge.openFor(branch, remote.project);
  const published = { remote: remote.name, branch, isNew: !earlier };
  if (options.isDryRun) return { ...published, url: earlier?.url ?? null };

  await push(checkout, { remote: remote.name, commit, branch }, options);
  if (earlier) {
    await refreshDescription(forge, earlier, checkout, { commit, marks });
    return { ...published, url: earlier.url };
  }
  const commits = commitsUpTo(checkout, commit);
  const title = withoutClosingWords((commits.find(isOurs) ?? commits[0])?.subject ?? branch);
  const body = withSection(templateAt(checkout, commit), sectionOf(commits, marks));
  const { url } = await forge.open({ branch, from: remote.project, base, title, body, isDraft });
  return { ...published, url };
}

/** Throws if what lands here next could not be published, as when the forge is logged out. */
export async function requirePublishable(checkout: string, options: PublishOptions): Promise<void> {
  const base = await forgeOf(checkout, options).defaultBranch();
  const branch = branchOf(checkout);
  if (branch && !needsBranch(checkout)) refuseDefaultBranch(branch, base);
}
