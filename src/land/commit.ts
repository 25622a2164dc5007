import { appendFileSync, writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { UserError } from "../core/errors";
import { commitOf, git, gitBytes, gitSettings, isAncestor, splitNul } from "../core/git";
import { runLimited } from "../core/process";
import { quoteShell } from "../core/quote";
import { redact } from "../core/redact";
import { gitFolderOf } from "../core/repository";
import { clip, highestFirst, unique } from "../core/values";
import { readerAt } from "../patch/baseline";
import type { Contents } from "../patch/content";
import { type Patch, pathsIn, sideOf } from "../patch/content";
import type { ProvingCopy } from "../proof/copy";
import { settingText } from "../scratch/history";
import { CannotCopy } from "../scratch/mirror";
import { HOOK_SECONDS, hasCommitHook, hooksFor } from "./hooks";
import type { LandingTarget } from "./target";

// The commit is made in the proving copy, with the user's hooks, identity and signing. So a hook never sees their work,
// and a commit of theirs is never taken for ours.

/** Settings that describe the checkout's own git folder, or that would let a hook reach a server. */
const STAYS_BEHIND = [
  /^core\.(repositoryformatversion|bare|worktree|hookspath|fsmonitor|untrackedcache|splitindex|checkstat|trustctime)$/,
  /^(extensions|include|includeif|remote|branch|submodule|gc|maintenance|index|http|url|credential)\./,
];

export interface CommitRequest {
  patch: Patch;
  target: LandingTarget;
  message: string;
  runsHooks: boolean;
  signsOff: boolean;
  /** What to run to give another message. */
  retry: string;
}

export interface MadeCommit {
  commit: string;
  /** From the parent to the commit, as a checkout has those files. */
  patch: Patch;
  /** The paths that a hook changed or added. */
  rewritten: string[];
}

export function lendSettings(copy: ProvingCopy, runsHooks: boolean): void {
  const { checkout } = copy;
  const resolved = splitNul(git(checkout, "config", "-z", "--list")).filter((entry) => {
    const [key = ""] = entry.split("\n");
    return !STAYS_BEHIND.some((pattern) => pattern.test(key));
  });
  // A filter keeps its keys and its large files in the checkout's git folder.
  const inOwnFolder = `export GIT_DIR=${quoteShell(gitFolderOf(checkout))}; `;
  const settings = [
    ...resolved.map((entry) => entry.replace(/^filter\..*\.(clean|smudge|process)\n/, (key) => key + inOwnFolder)),
    `core.hookspath\n${runsHooks ? hooksFor(copy) : devNull}`,
    "maintenance.auto\nfalse",
  ];
  appendFileSync(join(copy.path, ".git", "config"), settings.map(settingText).join(""));
}

/** A checkout that is too large to copy can still be committed from. */
export function resetForGit(copy: ProvingCopy, files: Contents): void {
  try {
    copy.reset(files);
  } catch (error) {
    if (!(error instanceof CannotCopy)) throw error;
    copy.reset(files, { linksIgnored: true });
  }
}

/** What a hook said, with what the fence refused it. */
export function hookOutput(output: string, copy: ProvingCopy): string {
  const refusal = copy.refusalIn(output);
  return (
    clip(redact(output.replaceAll(`${copy.path}/`, "")).trim(), 3000) + (refusal ? `\nIt seems that ${refusal}.` : "")
  );
}

/** Stages a patch on a branch of the target's name, and returns the tree. */
function stagePatch(copy: ProvingCopy, { patch, target, runsHooks }: CommitRequest): string {
  resetForGit(copy, sideOf(patch, "after"));
  const branch = `refs/heads/${target.branch}`;
  git(copy.path, "update-ref", branch, target.merges ?? target.parent);
  if (target.merges) writeFileSync(join(copy.path, ".git", "MERGE_HEAD"), `${target.parent}\n`);
  git(copy.path, "symbolic-ref", "HEAD", branch);
  lendSettings(copy, runsHooks);
  // A fresh index has none of the flags with which the user hides files from git.
  git(copy.path, "read-tree", target.parent);
  const removalsFirst = highestFirst(patch, ({ after }) => !after);
  const input = pathsIn(removalsFirst).join("\0");
  gitBytes(copy.path, ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], { input: `${input}\0` });
  return git(copy.path, "write-tree").trim();
}

export const pathsBetween = (cwd: string, from: string, to: string): string[] =>
  splitNul(git(cwd, "diff-tree", "-r", "-z", "--name-only", from, to));

function bringObjects({ path, checkout }: ProvingCopy, commit: string, parent: string): void {
  const pack = gitBytes(path, ["pack-objects", "--revs", "--stdout", "-q"], { input: `${commit}\n^${parent}\n` });
  gitBytes(checkout, ["unpack-objects", "-q"], { input: pack });
}

/** Commits a patch, and brings the commit into the checkout's repository. No branch of the user's moves. */
export async function commitInCopy(copy: ProvingCopy, request: CommitRequest): Promise<MadeCommit> {
  const { patch, message, retry } = request;
  const { parent } = request.target;
  const staged = stagePatch(copy, request);
  if (pathsBetween(copy.path, parent, staged).length === 0) throw new UserError("HEAD holds this patch already.");
  if (request.runsHooks && hasCommitHook(copy.checkout)) await copy.ready();
  const signsOff = request.signsOff || gitSettings(copy.checkout, "format.signOff", "bool").at(-1) === "true";
  const signOff = signsOff ? ["--signoff"] : [];
  copy.progress("Committing, with your hooks");
  const { code, output } = await runLimited(["git", "commit", "--quiet", "--file=-", ...signOff], {
    machine: { ...copy.machine, env: {} },
    cwd: copy.path,
    seconds: HOOK_SECONDS,
    input: message,
    env: await copy.environment([], copy.path),
    keepsTerminal: true,
  });
  copy.progress(undefined);
  const commit = commitOf(copy.path, "HEAD");
  if (code !== 0 || !commit || commit === parent || !isAncestor(copy.path, parent, commit)) {
    const said = hookOutput(output, copy);
    throw new UserError(
      `git commit failed (exit ${code}), and nothing was changed:\n${said}\nIf its message was refused, give another subject: ${retry} -m "SUBJECT"`,
    );
  }
  const rewritten = pathsBetween(copy.path, staged, commit);
  bringObjects(copy, commit, parent);
  const [inParent, inCommit] = [copy.reader(), readerAt(copy.checkout, commit)];
  const changeAt = (path: string): Patch[number] => {
    const planned = patch.find((change) => change.path === path);
    if (planned && !rewritten.includes(path)) return planned;
    return { path, before: planned ? planned.before : inParent(path), after: inCommit(path) };
  };
  return { commit, rewritten, patch: unique([...pathsIn(patch), ...rewritten]).map(changeAt) };
}
