import { UserError, unlessUserError } from "../core/errors";
import { isAncestor, runGit } from "../core/git";
import { pathsBetween } from "../land/commit";
import { readerAt, submoduleOf } from "../patch/baseline";
import { bytesOf, changesOnly, type Patch } from "../patch/content";
import type { WaitingPatch } from "../store/stories";

/** A pull request with its base merged in, as far as git can do that. */
export interface Merge {
  tree: string;
  /** What git could not merge, in its own words. */
  conflicts: string[];
}

/** Undefined where the pull request holds its base already. No file or ref is touched. */
export function tryMerge(checkout: string, head: string, baseTip: string): Merge | undefined {
  if (isAncestor(checkout, baseTip, head)) return undefined;
  const { status, stdout, stderr } = runGit(checkout, ["merge-tree", "--write-tree", "--name-only", head, baseTip], {
    env: { LC_ALL: "C" },
  });
  const [tree = "", ...lines] = stdout.toString().split("\n");
  if (!/^[\da-f]{40,64}$/.test(tree)) throw new UserError(status === 129 ? "That takes git 2.38 or later." : stderr);
  const conflicts = lines.filter((line) => line.startsWith("CONFLICT"));
  const named = conflicts.map((line) => line.replaceAll(head, "the pull request").replaceAll(baseTip, "the base"));
  return { tree, conflicts: status === 0 || named.length > 0 ? named : ["CONFLICT"] };
}

/** All that the pull request changes after the merge, as a patch on the base. A conflict has git's marks. */
export function patchOfMerge(checkout: string, { tree }: Merge, baseTip: string): Patch {
  const [before, after] = [readerAt(checkout, baseTip), readerAt(checkout, tree)];
  const paths = pathsBetween(checkout, baseTip, tree);
  const patch = changesOnly(paths.map((path) => ({ path, before: before(path), after: after(path) })));
  const moved = paths.find((path) => submoduleOf(checkout, `${path}/.`) || !(before(path) || after(path)));
  if (moved) throw new UserError(`It moves the submodule ${moved}, so its base must be merged in by hand.`);
  return patch;
}

/** Whether a patch is what git alone makes of its merge. */
export function isGitsMerge(checkout: string, { proof, story }: WaitingPatch): boolean {
  const { merges } = story;
  const merge = merges ? unlessUserError(() => tryMerge(checkout, merges, proof.base)) : undefined;
  if (!merge || merge.conflicts.length > 0) return false;
  const textsOf = (patch: Patch): string[][] =>
    patch.map(({ path, after }) => [
      path,
      after?.mode ?? "",
      bytesOf(after).toString("latin1").replaceAll("\r\n", "\n"),
    ]);
  return Bun.deepEquals(textsOf(patchOfMerge(checkout, merge, proof.base)), textsOf(proof.patch));
}
