import { cpSync, existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { UserError } from "../core/errors";
import { git, splitNul, tryGit } from "../core/git";
import { quoteShell } from "../core/quote";
import { isInside, listFolder, realPath, slashed, unlessMissing } from "../core/read";
import { commonFolderOf } from "../core/repository";
import { removeTree } from "../core/write";
import { fenceScript } from "../fence/launch";
import { areasAt } from "../fence/walls";
import type { ProvingCopy } from "../proof/copy";

// The user's git hooks are the project's code, and so run in the copy, in its environment and behind its fence.

const COMMIT_HOOKS = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"];

/** Where the copy finds the hooks that the checkout has. */
function lendHooks({ checkout, path: copy }: ProvingCopy): string {
  const theirs = hooksFolderOf(checkout);
  if (isInside(commonFolderOf(checkout), realPath(dirname(theirs)))) {
    const ours = join(copy, ".git", "hooks");
    if (existsSync(theirs)) cpSync(realPath(theirs), ours, { recursive: true, verbatimSymlinks: true });
    requireHooks(theirs, ours);
    return ours;
  }
  if (!isInside(checkout, theirs)) return theirs;
  const ours = join(copy, slashed(checkout, theirs));
  requireHooks(theirs, ours);
  // Husky's hooks only call their namesakes in the folder above.
  if (basename(theirs) === "_") requireHooks(dirname(theirs), dirname(ours));
  return ours;
}

const strayHookText = (file: string): string =>
  `The hook ${file} cannot run in the copy that makes the commit, as it is neither committed nor ignored. Commit it first.`;

function requireHooks(theirs: string, ours: string): void {
  const missing = COMMIT_HOOKS.find((name) => existsSync(join(theirs, name)) && !existsSync(join(ours, name)));
  if (missing) throw new UserError(`${strayHookText(join(theirs, missing))} Nothing was changed.`);
}

const hooksFolderOf = (checkout: string): string =>
  resolve(checkout, git(checkout, "rev-parse", "--git-path", "hooks").trim());

/** The same obstacle, as far as it shows before there is a copy. */
export function strayHook(checkout: string): string | undefined {
  const folder = hooksFolderOf(checkout);
  const hooks = [folder, ...(basename(folder) === "_" ? [dirname(folder)] : [])].flatMap((each) =>
    COMMIT_HOOKS.map((name) => join(each, name)),
  );
  const [stray] = splitNul(tryGit(checkout, "ls-files", "-z", "--others", "--exclude-standard", "--", ...hooks));
  return stray && strayHookText(join(checkout, stray));
}

export const HOOK_SECONDS = 1800;

/** A folder of hooks for git to call in the copy. Git itself stays outside the fence, where it can sign. */
export function hooksFor(copy: ProvingCopy): string {
  const hooks = lendHooks(copy);
  const { program } = copy.fence;
  const walls = copy.walls();
  if (!program || !walls) return hooks;
  const folder = join(copy.records, "hooks");
  removeTree(folder);
  mkdirSync(folder);
  const fence = join(folder, "fence.sh");
  writeFileSync(fence, fenceScript(program, { ...walls, areas: [...areasAt("read", [hooks]), ...walls.areas] }));
  for (const name of listFolder(hooks).filter((each) => isExecutable(join(hooks, each)))) {
    const line = ["sh", fence, join(hooks, name)].map(quoteShell).join(" ");
    writeFileSync(join(folder, name), `#!/bin/sh\nexec ${line} "$@"\n`, { mode: 0o700 });
  }
  return folder;
}

export function isExecutable(file: string): boolean {
  const stat = unlessMissing(() => statSync(file));
  return Boolean(stat?.isFile() && (stat.mode & 0o111 || process.platform === "win32"));
}

export const hasHook = (checkout: string, name: string): boolean => isExecutable(join(hooksFolderOf(checkout), name));

export const hasCommitHook = (checkout: string): boolean => COMMIT_HOOKS.some((name) => hasHook(checkout, name));
