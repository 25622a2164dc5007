import { NO_REPOSITORY_VARIABLES } from "../../core/git";
import { findRepository } from "../../core/read";

const COMMITS = 500;
/** A commit that touches more is a sweep, and says nothing of any one file. */
const MAX_FILES = 12;
const WAIT_MS = 3000;

export interface PastCommit {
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
    "--format=%x01%h %as %s",
  ];
  const env = { ...process.env, ...NO_REPOSITORY_VARIABLES, GIT_NO_LAZY_FETCH: "1" };
  const log = await Bun.spawn(argv, { cwd: root, env, stderr: "ignore", timeout: WAIT_MS }).stdout.text();
  return log
    .split("\x01")
    .slice(1)
    .map((entry) => {
      const [subject = "", ...files] = entry.split(/\0\n?/).filter(Boolean);
      return { subject, files };
    });
}

/** For each file, how often it has changed lately, and how much those commits' subjects share with the report. */
export function tracesOf(
  commits: PastCommit[],
  valueIn: (text: string) => number,
): Map<string, { churn: number; alike: number }> {
  const traces = new Map<string, { churn: number; alike: number }>();
  for (const [age, { subject, files }] of commits.entries()) {
    if (files.length > MAX_FILES) continue;
    const alike = valueIn(subject.slice(19)) ** 2 / Math.sqrt(files.length);
    for (const path of files) {
      const trace = traces.getOrInsert(path, { churn: 0, alike: 0 });
      trace.churn += 1 - age / (2 * COMMITS);
      trace.alike += alike;
    }
  }
  return traces;
}
