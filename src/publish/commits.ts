import { git, splitNul } from "../core/git";
import { PROOF_TRAILER } from "../store/commit-message";

export interface Commit {
  hash: string;
  isMerge: boolean;
  /** The author's address, in lower case. */
  email: string;
  subject: string;
  body: string;
}

/** The commits that these revisions select, the oldest first. */
export function commitsIn(checkout: string, ...revisions: string[]): Commit[] {
  const log = git(
    checkout,
    "log",
    "-z",
    "--reverse",
    "--no-show-signature",
    "--format=%H%n%P%n%ae%n%s%n%b",
    ...revisions,
    "--",
  );
  return splitNul(log).map((entry) => {
    const [hash = "", parents = "", email = "", subject = "", ...rest] = entry.split("\n");
    return { hash, isMerge: parents.includes(" "), email: email.toLowerCase(), subject, body: rest.join("\n").trim() };
  });
}

export const trailersIn = ({ body }: Pick<Commit, "body">, name: string): string[] =>
  [...body.matchAll(new RegExp(`^[ \\t]*${name}: (.+)$`, "gm"))].map(([, value = ""]) => value.trim());

/** The ids of the proofs that a commit names. A squash may name several. */
export const proofsIn = (commit: Pick<Commit, "body">): string[] =>
  trailersIn(commit, PROOF_TRAILER).flatMap((value) => value.split(" ")[1] ?? []);

/** Those of the commits that we made. */
export const ourCommitsIn = (checkout: string, ...revisions: string[]): Commit[] =>
  commitsIn(checkout, "--fixed-strings", `--grep=${PROOF_TRAILER}: `, ...revisions);

export const without = (...commits: (string | undefined)[]): string[] =>
  commits.flatMap((each) => (each ? `^${each}` : []));
