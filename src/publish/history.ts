import { defaultBranchOf } from "../core/branches";
import { commitOf, git, isAncestor, splitNul } from "../core/git";
import { uniqueBy } from "../core/values";
import { COST_TRAILER, PROOF_TRAILER } from "../store/commit-message";

// What became of each fix, read from commit messages alone, so that any clone can tell.

export interface Fix {
  proof: string;
  subject: string;
  issue: string | null;
  /** Dollars. */
  cost: number | null;
  /** One that `landed` is on no remote yet, and one that is `open` is pushed and not merged. */
  state: "waiting" | "landed" | "open" | "merged" | "reverted";
  commit: string | null;
  time: string;
}

export interface LoggedCommit {
  hash: string;
  time: string;
  message: string;
}

function commitsSaying(checkout: string, text: string, revisions: string[]): LoggedCommit[] {
  const search = ["--fixed-strings", `--grep=${text}`];
  const log = git(checkout, "log", "-z", "--format=%H %cI%n%B", ...search, ...revisions, "--");
  return splitNul(log).map((entry) => {
    const [head = "", ...lines] = entry.split("\n");
    const [hash = "", time = ""] = head.split(" ");
    return { hash, time, message: lines.join("\n") };
  });
}

/** A squash may indent the messages that it holds, or put several in a row. */
const TRAILERS = new RegExp(
  String.raw`^[ \t]*${PROOF_TRAILER}: \w+ ([\da-f]{8})\s*(?:${COST_TRAILER}: (\d+(?:\.\d+)?) USD)?`,
  "gm",
);

const commitSubject = ({ message }: LoggedCommit): string => message.split("\n")[0] ?? "";

export function fixesIn(commit: LoggedCommit): Omit<Fix, "state">[] {
  let from = 0;
  return [...commit.message.matchAll(TRAILERS)].map(({ 1: proof = "", 2: cost, index }) => {
    const issue = /^[ \t]*Fixes (\S*#\d+)\s*$/m.exec(commit.message.slice(from, index))?.[1] ?? null;
    from = index;
    const { hash, time } = commit;
    return { proof, subject: commitSubject(commit), issue, cost: cost ? Number(cost) : null, commit: hash, time };
  });
}

/** Whether an odd number of reverts stands on this commit: a revert can itself be reverted. */
export function isReverted(
  commit: LoggedCommit,
  reverts: LoggedCommit[],
  brings: (merge: string) => boolean = () => false,
): boolean {
  const plainSubject = commitSubject(commit).replace(/ \(#\d+\)$/, "");
  const takesBack = (revert: LoggedCommit): boolean => {
    const named = [...revert.message.matchAll(/This reverts (?:merge )?commit ([\da-f]{7,})/g)].map(
      ([, hash = ""]) => hash,
    );
    // A forge's own revert, once squashed, names only the subject.
    if (named.length === 0) {
      const subject = /^Revert "(.*?)(?: \(#\d+\))?"(?: \(#\d+\))?$/.exec(commitSubject(revert))?.[1];
      return subject === plainSubject && Date.parse(revert.time) >= Date.parse(commit.time);
    }
    return named.some((hash) => commit.hash.startsWith(hash) || brings(hash));
  };
  const later = (revert: LoggedCommit): LoggedCommit[] => reverts.filter((each) => each !== revert);
  return reverts.some((revert) => takesBack(revert) && !isReverted(revert, later(revert)));
}

/** Every fix that any branch holds, the newest first. */
export function committedFixes(checkout: string): Fix[] {
  if (!commitOf(checkout, "HEAD")) return [];
  const base = defaultBranchOf(checkout);
  const own = base && commitOf(checkout, `refs/heads/${base.name}`);
  const mainline = [base?.commit ?? [], own ?? []].flat();
  const ours = (revisions: string[]): LoggedCommit[] =>
    revisions.length > 0 ? commitsSaying(checkout, `${PROOF_TRAILER}: `, revisions) : [];
  const reverts =
    mainline.length > 0 ? ["This reverts ", 'Revert "'].flatMap((text) => commitsSaying(checkout, text, mainline)) : [];
  const distinct = uniqueBy(reverts, ({ hash }) => hash);
  const isMerge = new Map<string, boolean>();
  const stateOnMainline = (commit: LoggedCommit): Fix["state"] => {
    const brings = (merge: string): boolean =>
      isMerge.getOrInsertComputed(merge, () => commitOf(checkout, `${merge}^2`) !== undefined) &&
      isAncestor(checkout, commit.hash, `${merge}^2`) &&
      !isAncestor(checkout, commit.hash, `${merge}^1`);
    return isReverted(commit, distinct, brings) ? "reverted" : "merged";
  };
  const fixes = new Map<string, Fix>();
  const take = (commits: LoggedCommit[], stateOf: (commit: LoggedCommit) => Fix["state"]): void => {
    for (const commit of commits)
      for (const fix of fixesIn(commit))
        fixes.getOrInsertComputed(fix.proof, () => ({ ...fix, state: stateOf(commit) }));
  };
  take(ours(mainline), stateOnMainline);
  take(ours(["--remotes"]), () => "open");
  take(ours(["--branches"]), () => "landed");
  return [...fixes.values()].sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
}
