import { sourceText } from "../../core/files";

const FORM = /(^|\/)\.git(hub|lab)\/.*template|(^|\/)issue_template/i;
const MAX_FORMS = 20;

const plain = (line: string): string =>
  line
    .toLowerCase()
    .replace(/^\s*(- )?(label|description|placeholder):/, "")
    .replace(/\[[ x]\]|[^\p{L}\d]+/gu, "");

/** A report without what its form put there, its links' addresses, and lists of versions: those match files of any subject. */
export function withoutBoilerplate(report: string, root: string, files: string[]): string {
  const forms = files.filter((path) => FORM.test(path)).slice(0, MAX_FORMS);
  const printed = new Set(forms.flatMap((path) => sourceText(root, path).split("\n").map(plain)));
  const kept = report
    .replace(/<!--[\s\S]{0,2000}?-->/g, "")
    .replace(/https?:\/\/(?![^\s)]*\/blob\/)[^\s)]+/g, "")
    .split("\n")
    .filter(
      (line) =>
        !(printed.has(plain(line)) && line.trim().includes(" ")) &&
        !/^\s*[-*] \[[ xX]\] |^[\s*|-]*[\w@/ .()*-]{1,40}[:|]\W{0,8}v?\d+\.\d+\S*[^\n]{0,80}$/.test(line),
    );
  return kept.some((line) => /\w/.test(line)) ? kept.join("\n") : report;
}
