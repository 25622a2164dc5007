import { git, splitNul, tryGit } from "../core/git";
import { defused } from "../forge/public-text";
import { COST_TRAILER, PROOF_TRAILER } from "../store/commit-message";

// A pull request's text is its commits' messages, which hold the cause, the risk and the proof.

const SECTION = { start: "<!-- away-team -->", end: "<!-- /away-team -->" };

export interface Commit {
  subject: string;
  body: string;
}

export const isOurs = ({ body }: Commit): boolean => body.includes(`${PROOF_TRAILER}: `);

/** The commits that these revisions select, the oldest first. */
export function commitsIn(checkout: string, ...revisions: string[]): Commit[] {
  return splitNul(git(checkout, "log", "-z", "--reverse", "--no-merges", "--format=%s%n%b", ...revisions, "--")).map(
    (message) => {
      const [subject = "", ...rest] = message.split("\n");
      return { subject, body: rest.join("\n").trim() };
    },
  );
}

const CLOSING_LINE = /^Fixes [\w./-]*#\d+$/;
const TRAILERS = new RegExp(`^(${PROOF_TRAILER}|${COST_TRAILER}): `);

/** Our own closing line stays live. So do the trailers, for a squash that takes its message from the description. */
function paragraphOf(text: string): string {
  if (CLOSING_LINE.test(text)) return text;
  return TRAILERS.test(text) ? `\`\`\`\n${text.replaceAll("`", "")}\n\`\`\`` : defused(text);
}

export function sectionOf(commits: Commit[], marks: string[] = []): string {
  const ours = commits.filter(isOurs);
  const parts = ours.flatMap(({ subject, body }) => [
    ...(ours.length > 1 ? [`### ${defused(subject)}`] : []),
    ...body.split(/\n{2,}/).map(paragraphOf),
  ]);
  return [SECTION.start, ...parts, ...marks, SECTION.end].join("\n\n");
}

const SUMMARY_HEADING = /^#{1,6} .*\b(summary|description|what|changes?|overview)\b.*$/im;

/** A description with our section in place of the old one, or else under its heading for a summary, or else on top. */
export function withSection(description: string, section: string): string {
  const start = description.indexOf(SECTION.start);
  const end = description.indexOf(SECTION.end, start);
  if (start >= 0 && end >= 0)
    return description.slice(0, start) + section + description.slice(end + SECTION.end.length);
  if (SUMMARY_HEADING.test(description))
    return description.replace(SUMMARY_HEADING, (heading) => `${heading}\n\n${section}\n`);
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
