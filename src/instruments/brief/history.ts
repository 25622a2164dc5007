import { NO_REPOSITORY_VARIABLES } from "../../core/git";
import { findRepository } from "../../core/read";
import type { Matcher } from "./match";

const COMMITS = 500;
/** A commit that touches more is a sweep, and says nothing of any one file. */
const MAX_FILES = 12;
const WAIT_MS = 3000;

export interface PastCommit {
  /** Its short hash and its date. */
  label: string;
  subject: string;
  files: string[];
}

/** The latest commits, the newest first. Git works on it while we scan. With no history it is empty. */
export async function pastCommits(root: string): Promise<PastCommit[]> {
  if (!findRepository(root)) return [];
  const argv = [
    "git",
    "log",
    `-${COMMITS}`,
    "-z",
    "--no-merges",
    "--no-renames",
    "--no-show-signature",
    "--name-only",
    "--format=%x01%h %as%x00%s",
  ];
  const env = { ...process.env, ...NO_REPOSITORY_VARIABLES, GIT_NO_LAZY_FETCH: "1" };
  const log = await Bun.spawn(argv, { cwd: root, env, stderr: "ignore", timeout: WAIT_MS }).stdout.text();
  return log
    .split("\x01")
    .slice(1)
    .map((entry) => {
      const [label = "", subject = "", ...files] = entry.split(/\0\n?/);
      return { label, subject, files: files.filter(Boolean) };
    });
}

/** For each file, the most that the subject of a commit to it shares with the report. */
export function likenessByFile(commits: PastCommit[], matcher: Matcher): Map<string, number> {
  const likeness = new Map<string, number>();
  for (const { subject, files } of commits.filter((commit) => commit.files.length <= MAX_FILES)) {
    const shared = matcher.sharedWith(subject) / files.length ** 0.25;
    for (const path of files) likeness.set(path, Math.max(shared, likeness.get(path) ?? 0));
  }
  return likeness;
}
