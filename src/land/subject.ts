import { splitNul, tryGit } from "../core/git";
import { clip } from "../core/values";
import { MAX_LINE } from "../store/commit-message";

const CONVENTIONAL = /^[a-z]+(\(.*?\))?!?: \S/;
const TYPED = /^(feat|fix|docs|chore|refactor|test|build|ci|perf|style|revert)(\(.*?\))?!?: /;
const SAMPLE = 20;

/** Where a project writes conventional commits, a subject that is not one becomes one, as its hook may take no other. */
export function inStyleOf(checkout: string, commit: string, subject: string, isBugFix: boolean): string {
  if (CONVENTIONAL.test(subject) || subject.startsWith("Merge branch ")) return subject;
  const recent = splitNul(
    tryGit(checkout, "log", "-z", "--no-merges", `--max-count=${SAMPLE}`, "--format=%s", commit, "--"),
  );
  if (recent.filter((each) => TYPED.test(each)).length <= recent.length * 0.6) return subject;
  const lowered = subject.replace(/^[A-Z](?=[a-z ])/, (letter) => letter.toLowerCase());
  return clip(`${isBugFix ? "fix" : "chore"}: ${lowered}`, MAX_LINE);
}
