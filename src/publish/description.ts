import { git, splitNul, tryGit } from "../core/git";
import { clip, unique } from "../core/values";
import { defused } from "../forge/public-text";
import { COST_TRAILER, PROOF_TRAILER } from "../store/commit-message";
import type { Commit } from "./commits";
import { proofsIn } from "./commits";

// A pull request's text is its commits' messages, which hold the cause, the risk and the proof.

const SECTION = { start: "<!-- away-team -->", end: "<!-- /away-team -->" };

const CLOSING_LINE = /^Fixes [\w./-]*#\d+$/;
const TRAILERS = new RegExp(`^(${PROOF_TRAILER}|${COST_TRAILER}): `);

/** Our own closing line stays live. So do the trailers, for a squash that takes its message from the description. */
function paragraphOf(text: string): string {
  if (CLOSING_LINE.test(text)) return text;
  return TRAILERS.test(text) ? `\`\`\`\n${text.replaceAll("`", "")}\n\`\`\`` : defused(text);
}

/** GitHub takes 65,536 characters. */
const MAX_SECTION_LENGTH = 50_000;
const MARK = /^<!-- away-team patch \w+ -->$/gm;

export const marksIn = (description: string): string[] => description.replaceAll("\r", "").match(MARK) ?? [];

export function sectionOf(commits: Pick<Commit, "subject" | "body">[], marks: string[] = []): string {
  const ours = commits.filter((commit) => proofsIn(commit).length > 0);
  const parts = ours.flatMap(({ subject, body }) => [
    ...(ours.length > 1 ? [`### ${defused(subject)}`] : []),
    ...body.split(/\n{2,}/).map(paragraphOf),
  ]);
  return [SECTION.start, clip(parts.join("\n\n"), MAX_SECTION_LENGTH), ...unique(marks), SECTION.end].join("\n\n");
}

/** A template's heading for a summary, the likeliest first. */
const SUMMARY_HEADINGS = [
  /^#{1,6} .*\b(summary|description|overview)\b.*$/im,
  /^#{1,6} (?!.*\b(types?|kinds?|breaking)\b).*\b(what|changes?)\b.*$/im,
];

/** A description with our section in place of the old one, or else under its heading for a summary, or else on top. */
export function withSection(description: string, section: string): string {
  const start = description.indexOf(SECTION.start);
  const end = description.indexOf(SECTION.end, start);
  if (start >= 0 && end >= 0)
    return description.slice(0, start) + section + description.slice(end + SECTION.end.length);
  const summary = SUMMARY_HEADINGS.find((heading) => heading.test(description));
  if (summary) return description.replace(summary, (heading) => `${heading}\n\n${section}\n`);
  return [section, description].filter(Boolean).join("\n\n");
}

const TEMPLATE =
  /^((\.github|docs)\/)?pull_request_template(\.md|\.txt)?$|^\.gitlab\/merge_request_templates\/default\.md$/i;

export function templateAt(checkout: string, commit: string): string {
  const places = [".", ".github/", "docs/", ".gitlab/merge_request_templates/"];
  const path = splitNul(git(checkout, "ls-tree", "-z", "--name-only", commit, "--", ...places)).find((each) =>
    TEMPLATE.test(each),
  );
  return (path && tryGit(checkout, "show", `${commit}:${path}`)?.replace(/^\uFEFF/, "")) ?? "";
}
