import { cpSync, existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { git, PUBLIC_REFS, splitNul, tryGit } from "../core/git";
import { listFolder } from "../core/read";
import { commonFolderOf, gitFolderOf } from "../core/repository";

/** The settings that say how files are read. Remotes, hooks and anything that names the checkout stay behind. */
const KEPT_SETTINGS =
  /^(core\.(filemode|symlinks|ignorecase|autocrlf|eol|precomposeunicode|longpaths|sparsecheckout\w*|excludesfile)|user\.(name|email)|extensions\.objectformat|filter\..*\.(clean|smudge|process))$/;

/** With these the copied index still fits, though each file has a new inode. */
const OWN_SETTINGS = [
  "core.repositoryformatversion\n1",
  "core.checkstat\nminimal",
  "core.trustctime\nfalse",
  "gc.auto\n0",
];

/** The refs that a copy started with. */
export const BORROWED_REFS = "borrowed-refs";

export const isRepository = (folder: string): boolean => existsSync(join(gitFolderOf(folder), "HEAD"));

const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;

/** One entry of `git config -z --list`, as a config file has it. */
export function settingText(entry: string): string {
  const [, section, subsection, key, value = "true"] =
    /^([^.]+)\.(?:([^\n]*)\.)?([^.\n]+)(?:\n(.*))?$/s.exec(entry) ?? [];
  return `[${section}${subsection ? ` ${quoted(subsection)}` : ""}]\n${key} = ${quoted(value)}\n`;
}

/** Gives a copy a git folder of its own, with the source's branches and index. Objects are read from the source's, and never written there. */
export function borrowHistory(source: string, copy: string): void {
  const own = gitFolderOf(source);
  const common = commonFolderOf(source);
  const folder = join(copy, ".git");
  for (const name of ["objects/info", "objects/pack", "refs/heads", "info"])
    mkdirSync(join(folder, name), { recursive: true });
  const settings = splitNul(git(source, "config", "-z", "--local", "--includes", "--list")).filter((entry) =>
    KEPT_SETTINGS.test(entry.split("\n")[0] ?? ""),
  );
  const branch = tryGit(source, "symbolic-ref", "--quiet", "HEAD");
  const refs = git(source, "for-each-ref", "--format=%(objectname) %(refname)", ...PUBLIC_REFS);
  const files = {
    "objects/info/alternates": `${join(common, "objects")}\n`,
    config: [...settings, ...OWN_SETTINGS].map(settingText).join(""),
    "packed-refs": refs,
    [BORROWED_REFS]: refs,
    HEAD: branch ? `ref: ${branch}` : git(source, "rev-parse", "HEAD"),
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const copyFrom = (from: string, names: string[]): void => {
    for (const name of names.filter((each) => existsSync(join(from, each))))
      cpSync(join(from, name), join(folder, name), { dereference: true, preserveTimestamps: true, recursive: true });
  };
  copyFrom(common, ["shallow", "info/exclude", "info/attributes", "git-crypt"]);
  const indexParts = listFolder(own).filter((name) => name.startsWith("sharedindex."));
  copyFrom(own, ["index", "info/sparse-checkout", ...indexParts]);
}
