import { basename } from "node:path";
import { type Machine, ownTempFolder, tempFolder } from "../core/machine";
import { escapeRegExp } from "../core/quote";
import { realPath } from "../core/read";
import { redact } from "../core/redact";
import { SecretValues } from "../core/secret-values";
import { unique } from "../core/values";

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

/** Returns what takes this machine's secrets and paths out of a text. All text that leaves passes through one. */
export function cleanerFor(checkout: string, machine: Machine): (text: string) => string {
  const secrets = new SecretValues(checkout, machine);
  const spellings = (folder: string): string =>
    `(?:${unique([folder, realPath(folder)])
      .map(escapeRegExp)
      .join("|")})`;
  const folderPattern = (source: string): RegExp =>
    new RegExp(`(?:file://|(?<![\\w.]))(?:${source})(/|(?![\\w-]))`, "g");
  const copies = `${spellings(ownTempFolder(machine))}/[\\w-]+/[\\w-]+(?:/copy)?/${escapeRegExp(basename(checkout))}`;
  const tops = folderPattern(`${spellings(checkout)}(?:/\\.away-team/worktrees/[\\w-]+)?|${copies}`);
  const others = Object.entries({ "~": machine.home, $TMPDIR: tempFolder(machine) }).filter(
    ([, folder]) => !/^\/(tmp)?$/.test(folder),
  );
  return (text) => {
    const relative = redact(secrets.hiddenIn(text)).replace(tops, (_path, slash) => (slash ? "" : "."));
    return others.reduce(
      (rest, [name, folder]) => rest.replace(folderPattern(spellings(folder)), (_path, slash) => name + slash),
      relative,
    );
  };
}

/** Text that is fit for a comment: clean and defused. */
export const publicText = (text: string, machine: Machine, checkout: string): string =>
  defused(cleanerFor(checkout, machine)(text));

/** The last lines of all that we post. A mark is hidden, and tells any later run what has been done. */
export const signed = (text: string, ...marks: string[]): string =>
  [`${text}\n\n_Written by a model, through away-team._`, ...marks].join("\n");

/** A patch for a comment, byte for byte, in a fence that is longer than any run of backticks in it. */
export function diffBlock(diff: string): string {
  const longest = (diff.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}diff\n${diff}${fence}`;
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
