import { commitOf, isAncestor, tryGit } from "../../core/git";
import type { Proof } from "../../store/proof";
import type { Report } from "../report";

const HASH = /(?<![\w/#-])[0-9a-f]{7,40}(?![\w/-])/g;
const DENIES = /\b(not|no|never|cannot|unable|unproven|unverified|refus\w+|skipp\w+)\b|n't\b/i;

/** A report that says that `verify` proved something where it did not, or whose proof is void. */
export function proofProblems({ text, fields }: Report, proof: Proof | undefined, isVoid: boolean): string[] {
  const claims =
    /\b(Verified: |Tested: |Checked: `)/.test(text) ||
    (/\bverif(y|ied)\b/i.test(fields.Proof ?? "") && !DENIES.test(fields.Proof ?? ""));
  if (proof || (!claims && (!isVoid || /\bnot proven\b/i.test(text)))) return [];
  const found = isVoid
    ? "the patch has changed since its proof"
    : "it says that verify proved the fix, and no such proof is recorded";
  return [`${found}; run \`away-team verify\`, or write "not proven" and why`];
}

/** Each commit that a report names must exist, and that of a Fix report or a Build report must hold the work. */
export function commitProblems(
  { id, fields }: Report,
  checkout: string,
  started: string | undefined,
  proof: Proof | undefined,
): string[] {
  const named = [...`${fields.Commit ?? ""} ${fields.Commits ?? ""}`.matchAll(HASH)].map(([hash]) => hash);
  const unknown = named.filter((hash) => !commitOf(checkout, hash));
  if (unknown.length > 0) return unknown.map((hash) => `${hash} is not a commit`);
  if ((id !== "fix" && id !== "build") || named.length === 0) return [];
  const holdsFix = (hash: string): boolean =>
    !(started && isAncestor(checkout, hash, started)) &&
    (!proof || tryGit(checkout, "--literal-pathspecs", "diff", "--quiet", hash, "--", ...proof.fixFiles) !== undefined);
  return named.some(holdsFix) ? [] : [`${named[0]} does not hold your work; name no commit that you did not make`];
}
