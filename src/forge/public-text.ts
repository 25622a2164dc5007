import { basename } from "node:path";
import { type Machine, ownTempFolder } from "../core/machine";
import { escapeRegExp } from "../core/quote";
import { redact } from "../core/redact";

// Text that others wrote must do nothing when we post it or commit it.

const CLOSING_WORD = /\b(clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?)/;
const REFERENCE = /(?=(?:issues? +)?(?:[\w./-]*#\d|GH-\d|https?:\/\/\S+\/issues\/\d))/;
const CLOSES_ISSUE = new RegExp(`${CLOSING_WORD.source}:?\\s+${REFERENCE.source}`, "gi");

/** "Fixes #12" would close that issue on a merge. */
export const withoutClosingWords = (text: string): string => text.replace(CLOSES_ISSUE, "$1 (see) ");

const ZERO_WIDTH_SPACE = "\u200b";
/** Code, in which nothing is live, or else a mention, a GitLab quick action, or the start of a hidden comment. */
const LIVE_MARK = /^(`{3,}).*\n[\s\S]*?^\1$|(?<!`)`[^`\n]+`(?!`)|(?<mark>(?<!\w)@(?=\w)|^ *\/(?=[a-z])|<(?=!--))/gm;

/** Markdown that notifies nobody, closes nothing and runs no command. */
export function defused(markdown: string): string {
  return withoutClosingWords(markdown).replace(LIVE_MARK, (match, _fence, mark?: string) =>
    mark ? match + ZERO_WIDTH_SPACE : match,
  );
}

/** Text that is fit for the public: defused, and with no secret and no local path. */
export function publicText(text: string, machine: Machine, root: string): string {
  const tops = [
    `${escapeRegExp(root)}(?:/\\.away-team/worktrees/[\\w-]+)?`,
    `${escapeRegExp(ownTempFolder(machine))}/\\w+/\\w+(?:/copy)?/${escapeRegExp(basename(root))}`,
  ];
  const local = new RegExp(`(?:file://)?(?:${tops.join("|")})(/|(?![\\w-]))`, "g");
  const relative = redact(text).replace(local, (_path, slash) => (slash ? "" : "."));
  return defused(relative.replaceAll(machine.home, "~"));
}

const CLOSED_NUMBER = new RegExp(
  String.raw`${CLOSING_WORD.source}:?\s+(?:([\w./-]*)#|https?://[^/\s]+/(\S+)/issues/)(\d+)`,
  "gi",
);

/** The issues of the project at `path` that a pull request with this text closes. */
export const issuesClosedBy = (text: string, path: string): number[] =>
  [...text.matchAll(CLOSED_NUMBER)]
    .filter(([, , short, long]) => (short || long || path).toLowerCase() === path.toLowerCase())
    .map((match) => Number(match[4]));
