import { git } from "../core/git";
import { redact } from "../core/redact";
import { clip } from "../core/values";
import { type BugReport, evidenceLine } from "../forge";
import { visibleText } from "../forge/visible";
import type { Patch } from "../patch/content";
import type { Story } from "../store/stories";
import { conflictId, type Reading } from "./reading";
import { REPLY_FORMAT, type Remark } from "./remarks";

// A pull request's red checks, comments or conflict are one more report, against its branch.

const KEPT = { description: 3000, diff: 8000 };

/** A small diff is given whole. Of a larger one the agent gets the files, and a command for the rest. */
function changesOf({ review: { options, pull }, baseTip }: Reading): string {
  const range = `${baseTip.slice(0, 12)}...${pull.commit.slice(0, 12)}`;
  const diff = (...flags: string[]): string =>
    git(options.checkout, "diff", "--no-ext-diff", "--no-textconv", "--no-color", ...flags, range, "--");
  const whole = diff("--unified=2");
  if (whole.length <= KEPT.diff) return redact(whole, true);
  return `${diff("--stat=100", "--stat-count=40")}To see a part: git diff ${range} -- PATH`;
}

function reportOf(reading: Reading, task: string[], remarks: Remark[]): BugReport {
  const { pull } = reading.review;
  const about = {
    title: redact(visibleText(pull.title)),
    description: clip(redact(visibleText(pull.body)), KEPT.description),
    base: pull.base,
    diff: changesOf(reading),
    items: remarks.map(({ place, oldCode, said }, at) => ({ item: at + 1, place, writtenOnOlderCode: oldCode, said })),
  };
  return {
    text: `${[...task, REPLY_FORMAT].join(" ")}\n\n${evidenceLine("the pull request with its items", about)}`,
    evidence: remarks.flatMap(({ place, said }) => [place ?? "", ...said]).join("\n"),
    commit: pull.commit,
    origin: { source: pull.url, pullRequest: pull.url },
  };
}

export function reportOfReview(reading: Reading, remarks: Remark[]): BugReport {
  const task = [
    "Your scratch holds a pull request's branch. Work through its failed checks and comments.",
    "Make each change that is clear and right, as one patch. Give `verify` a command that fails without it: a test, or the check that is red. With none, give it the nearest test.",
    "Decline what is mistaken, unclear or beyond this pull request. If you change nothing, write a Review.",
  ];
  return reportOf(reading, task, remarks);
}

/** `trouble` is what git could not merge, or what fails after it did. */
export const remarkOnMerge = (reading: Reading, trouble: string[]): Remark => ({
  id: conflictId(reading),
  replyTo: undefined,
  said: [...trouble, `It conflicts with ${reading.review.pull.base}.`],
});

/** What the story of a merge starts with. */
export const storyOfMerge = ({ review: { pull } }: Reading): Story => ({
  source: pull.url,
  pullRequest: pull.url,
  merges: pull.commit,
  subject: `Merge branch '${pull.base}' into ${pull.branch}`,
});

export function reportOfConflict(reading: Reading, remark: Remark, draft: Patch): BugReport {
  const task = [
    "A pull request conflicts with its base. Your scratch holds the base, with all of the pull request as uncommitted edits, and git's marks where they conflict.",
    "Resolve that so that both sides keep their purpose, and change nothing else. Then `verify` with the pull request's own test, or the nearest.",
    "If the two cannot both hold, decline, and return Blocked.",
  ];
  return { ...reportOf(reading, task, [remark]), commit: reading.baseTip, draft, origin: storyOfMerge(reading) };
}
