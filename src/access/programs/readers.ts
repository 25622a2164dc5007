import { posix } from "node:path";
import type { Call, Rule } from "../call";
import { UNKNOWN } from "../effects";
import { reads, type Table, tool } from "./rules";

const unescapeText = (text: string): string =>
  text.replaceAll("\\n", "\n").replaceAll("\\t", "\t").replaceAll("\\0", "\n");

/** Stands for whatever a search prints: some path in each place that it looked. */
export const pathsUnder = (folders: string[]): string =>
  (folders.length > 0 ? folders : ["."]).map((folder) => `${folder}/${UNKNOWN}\n`).join("");

/** Writes only to the file after its input, if there is one. */
const secondOperand =
  (valued: string): Rule =>
  (call) => {
    call.write(call.options(valued).operands[1]);
    return call.stdin;
  };

function printf(call: Call): string {
  const [format = "", ...values] = call.options({ valued: "-v", ordered: true }).operands;
  const template = unescapeText(format);
  let used = 0;
  const fill = (): string => template.replace(/%[-\d.]*[a-z]/gi, () => values[used++] ?? "");
  let output = fill();
  while (used > 0 && used < values.length && output.length < 1_000_000) output += fill();
  return output;
}

function search(call: Call): string | undefined {
  const options = call.options("-e -f -m -A -B -C -g -t -T --glob --type --pre --regexp");
  for (const program of options.values("--pre")) call.exec([program]);
  const zones = options.operands.slice(options.has("-e -f --regexp --files") ? 0 : 1);
  if (options.has("-l -L --files --files-with-matches")) return pathsUnder(zones);
  return zones.length === 0 && !options.has("-o") ? call.stdin : undefined;
}

/** Programs that `look` may use: they read, or write only where an option says so. */
export const READERS: Table = {
  cat: (call) => {
    const files = call.options().operands;
    if (files.length === 0) return call.stdin;
    const texts = files.map((file) => (file === "-" ? call.stdin : call.site.analysis.contents.get(call.path(file))));
    return texts.includes(undefined) ? undefined : texts.join("");
  },
  "grep egrep fgrep zgrep rg ag ack": search,
  "head tail tac": (call) => (call.options("-n -c").operands.length === 0 ? call.stdin : undefined),
  ls: (call) => {
    const { operands } = call.options();
    return operands.length > 0 && operands.every((path) => path.includes("*")) ? operands.join("\n") : undefined;
  },
  echo: (call) => {
    const start = call.args.findIndex((arg) => !/^-[neE]+$/.test(arg));
    const text = start < 0 ? "" : call.args.slice(start).join(" ");
    return `${call.args[0]?.startsWith("-e") ? unescapeText(text) : text}\n`;
  },
  printf,
  pwd: (call) => call.site.cwd,
  dirname: (call) => posix.dirname(call.args[0] ?? "."),
  "realpath readlink": (call) => call.path(call.options().operands[0] ?? "."),
  "which type": (call) => (call.args.length === 1 ? call.args[0] : undefined),
  "true false : test [ sleep wait exit return break continue": () => "",
  "sort shuf": (call) => {
    tool({ harmless: true, valued: "-k -t -S -T", outputs: "-o --output" })(call);
    return call.stdin;
  },
  uniq: secondOperand("-f -s -w"),
  xxd: secondOperand("-c -g -l -o -s -n"),
  "tree iconv base64": tool({ harmless: true, outputs: "-o --output" }),
  date: (call) => (call.options("-d -f -r -I").has("-s --set") ? call.does("system") : undefined),
  "wc nl cut tr paste join comm column fold fmt expand unexpand rev od hexdump strings file stat du df diff diff3 sdiff colordiff cmp less more bat batcat eza exa lsd jq basename seq expr bc cal yes":
    reads,
  "md5 md5sum sha1sum sha256sum sha512sum shasum cksum b2sum zcat bzcat xzcat zstdcat zipinfo tokei cloc scc locate whereis man help hash":
    reads,
  "whoami id groups uname hostname arch nproc uptime free ps pgrep pstree lsof ss netstat printenv locale getconf tty lscpu sw_vers jobs ulimit umask shopt let getopts dirs clear findstr where dir":
    reads,
};
