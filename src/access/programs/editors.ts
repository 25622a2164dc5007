import type { Call } from "../call";
import { followAwk } from "../code/awk";
import { UNKNOWN } from "../effects";
import { type Table, tool, writesTo } from "./rules";

const ADDRESS = String.raw`(?:\d+(?:~\d+)?|\$|[+~]\d+|/(?:\\.|[^\\/\n])*/[IM]*|\\(?<mark>.)(?:\\.|(?!\k<mark>)[^\\\n])*\k<mark>)`;
const SED_ADDRESSES = new RegExp(String.raw`(?:[\s;{},!]|${ADDRESS})*`, "y");
const SED_SUBSTITUTION = /[sy](.)(?:\\.|(?!\1)[^\\])*\1(?:\\.|(?!\1)[^\\])*\1([gpiImMe\d]*)/sy;
/** Commands that take the rest of their line, with its continuations, as an argument. */
const SED_LINE = /[aicrRwWe#](?:\\.|[^\\\n])*/sy;
const SED_OTHER = /[^;\n}]*/y;

/** Finds the `w` and `e` commands of a sed script, stepping over patterns and text that only look like them. */
function followSedScript(call: Call, script: string): void {
  let at = 0;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const match = pattern.exec(script);
    if (match) at = pattern.lastIndex;
    return match;
  };
  for (take(SED_ADDRESSES); at < script.length; take(SED_ADDRESSES)) {
    call.site.analysis.checkTime();
    if (take(SED_SUBSTITUTION)?.[2]?.includes("e")) call.does("unreadable");
    const line = take(SED_LINE)?.[0];
    if (line === undefined) take(SED_OTHER);
    else if (/^w/i.test(line)) call.with("w").write(line.slice(1).trim());
    else if (line.startsWith("e")) call.shell(line.slice(1).trim() || UNKNOWN);
  }
}

function sed(call: Call): void {
  // `-i` takes its suffix attached; BSD sed takes it as the next argument, which is then empty or starts with a dot.
  const isBsdSuffix = (arg: string, index: number): boolean => call.args[index - 1] === "-i" && /^(\.\w+)?$/.test(arg);
  const args = call.args
    .filter((arg, index) => !isBsdSuffix(arg, index))
    .map((arg) => arg.replace(/^(-[nrEsuz]*[iI]).+/, "$1"));
  const options = call.withArgs(args).options("-e -f -l --expression --file");
  const files = [...options.operands];
  const scripts = options.has("-e -f --expression --file") ? options.values("-e --expression") : files.splice(0, 1);
  if (options.has("-i -I --in-place")) call.with("-i").write(files);
  if (options.has("-f --file")) call.does("run");
  followSedScript(call, scripts.join("\n"));
}

function patch(outer: Call): void {
  const options = outer.options("-p -i -d -o -r -F -B -z --input --directory --output --strip");
  if (options.has("--dry-run --check -C")) return;
  const call = outer.in(options.value("-d --directory"));
  call.write(options.value("-o --output") ?? options.operands[0] ?? ".", "tree");
}

/** The files that a patch in the `*** Begin Patch` format of Codex and Copilot touches. */
export function followPatch(call: Call, text: string): void {
  const headers = [...text.matchAll(/^[ \t]*\*\*\* (Add File|Update File|Delete File|Move to): *(.*?)\r?$/gm)];
  for (const [, verb, path] of headers) call.write(path?.trim(), verb === "Delete File" ? "remove" : "file");
  if (headers.length === 0) call.write(".", "tree");
}

export const EDITORS: Table = {
  "sed gsed": sed,
  "awk gawk mawk nawk": followAwk,
  patch,
  "apply_patch applypatch": (call) => followPatch(call, call.args[0] ?? call.stdin ?? ""),
  "yq xq tomlq": (call) => {
    const options = call.options("-o -p -I");
    const files = options.operands.filter((arg) => !/^(e|ea|eval|eval-all)$/.test(arg)).slice(1);
    if (options.has("-i --inplace --in-place")) call.with("-i").write(files.length > 0 ? files : ".");
  },
  "ed ex vi vim nvim nano emacs": tool({ valued: "-c -S -u --cmd --eval", rewrites: true, how: "file", unless: "-R" }),
  "dos2unix unix2dos mac2unix": (call) => {
    const options = call.options();
    if (!options.has("-i --info -O")) call.write(options.operands.slice(options.has("-n --newfile") ? 1 : 0));
  },
  recode: tool({ rewrites: true, skip: 1, how: "file" }),
  sd: tool({ harmless: true, valued: "-f -n", rewrites: true, skip: 2, how: "file", unless: "-p --preview" }),
  "ast-grep sg": tool({ valued: "-p -r -l --pattern --rewrite --lang", rewrites: "-U --update-all" }),
  comby: tool({ whole: true, rewrites: "-i -in-place", skip: 2 }),
  xmllint: tool({ harmless: true, outputs: "-o --output" }),
  xmlstarlet: tool({ rewrites: "-L --inplace" }),
  mlr: tool({ rewrites: "-I" }),
  "strip mogrify optipng": tool({ rewrites: true, outputs: "-o", how: "file" }),
  "convert magick ffmpeg": (call) => {
    call.does("run");
    if (/\.\w+$/.test(call.args.at(-1) ?? "") && call.args.at(-2) !== "-i" && call.args[0] !== "identify")
      call.write(call.args.at(-1));
  },
  "pandoc dot gpg": tool({ valued: "-T -f -t", outputs: "-o --output" }),
  openssl: tool({ whole: true, outputs: "-out -keyout" }),
  "ssh-keygen": (call) => {
    call.does("run");
    const options = call.options("-a -b -C -D -E -F -f -I -M -m -N -n -O -P -R -r -s -t -V -w -Y -Z -z");
    if (options.value("-Y") === "sign") call.write(options.operands.map((file) => `${file}.sig`));
    else if (!options.has("-B -D -e -F -i -L -l -Q -r -Y -y")) call.write(options.value("-f") ?? ".", "tree");
  },
  "ctags etags": writesTo("-f -o", "tags"),
};
