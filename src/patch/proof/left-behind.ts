import { splitNul, tryGit } from "../../core/git";
import { isTest, isVendored, kindOf, nameOf } from "../../instruments/files";
import { bytesOf, contentText, isSame, type Patch, readContent, statIn } from "../content";
import type { Scratch } from "../scratch/store";

const MAX_BYTES = 1_000_000;

/**
 * Files that a patch names and that were changed in its scratch, but that will not land with it: those that git ignores, and
 * `litter`. Each is given as a change from what the checkout has. What a build makes is not among them.
 */
export function leftBehind({ path: tree, checkout }: Scratch, patch: Patch, litter: string[]): Patch {
  const ignored = (...args: string[]): string[] =>
    splitNul(tryGit(tree, "--literal-pathspecs", "ls-files", "-zoi", "--exclude-standard", ...args));
  const listed = ignored("--directory").flatMap((path) =>
    !path.endsWith("/") ? path : isTest(path) && !isVendored(path) ? ignored("--", path) : [],
  );
  const text = patch.map(({ path, after }) => (kindOf(path) === "code" ? contentText(after) : "")).join("\n");
  return [...new Set([...listed, ...litter])].flatMap((path) => {
    if (kindOf(path) === "code" || !text.includes(nameOf(path)) || (statIn(tree, path)?.size ?? 0) > MAX_BYTES)
      return [];
    const before = readContent(checkout, path);
    const after = readContent(tree, path);
    return after?.mode === "100644" && !bytesOf(after).includes(0) && !isSame(before, after)
      ? { path, before, after }
      : [];
  });
}
