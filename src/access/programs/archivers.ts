import type { Call, Rule } from "../call";
import { isOneOf, type Table } from "./rules";

function tar(call: Call): void {
  // In the old style the first argument is a cluster with no dash, and its letters take the values that follow.
  const [first = "", ...rest] = call.args;
  const oldStyle = (): string[] =>
    [...first].flatMap((letter) => ("fCT".includes(letter) ? [`-${letter}`, rest.shift() ?? ""] : `-${letter}`));
  const args = first.startsWith("-") ? call.args : [...oldStyle(), ...rest];
  const options = call.withArgs(args).options("-f -C -T -X -I --file --directory --exclude");
  const folder = options.value("-C --directory") ?? ".";
  if (options.has("--remove-files")) call.in(folder).write(options.operands, "remove");
  if (options.has("-x --extract --get") && !options.has("-O --to-stdout")) call.write(folder);
  else if (options.has("-c -r -u -A --create --append --update --delete")) call.write(options.value("-f --file"));
}

/** Replaces each file with a packed or unpacked one, unless told to print or check. */
const compressor: Rule = (call) => {
  const options = call.options("-S -o -T");
  if (!options.has("-c --stdout --to-stdout -l --list -t --test")) call.write(options.value("-o") ?? options.operands);
};

export const ARCHIVERS: Table = {
  "tar gtar bsdtar": tar,
  "gzip gunzip pigz bzip2 bunzip2 xz unxz lzma zstd unzstd lz4 brotli compress uncompress": compressor,
  unzip: (call) => {
    const options = call.options("-d -P");
    if (!options.has("-l -p -t -c -v -z -Z")) call.write(options.value("-d") ?? ".");
  },
  zip: (call) => {
    if (call.args.includes("-sf")) return;
    const options = call.options("-P -b -n");
    call.write(options.operands[0]);
    if (options.has("-m --move")) call.write(options.operands.slice(1), "remove");
  },
  "7z 7za 7zz unrar rar": (call) => {
    const [verb, archive] = call.args.filter((arg) => !arg.startsWith("-"));
    if (call.args.includes("-so")) return;
    if (isOneOf(verb, "x e")) call.write(call.args.find((arg) => arg.startsWith("-o"))?.slice(2) ?? ".");
    else if (isOneOf(verb, "a u d rn")) call.write(archive);
  },
  "jar ar": (call) => {
    const [mode = "", archive] = call.args;
    if (/^(-?[a-z]*x|--extract)/.test(mode)) call.write(".");
    else if (/^(-?[a-z]*[curdq]|--create|--update)/.test(mode)) call.write(call.value("--file") ?? archive);
  },
  cpio: (call) => (call.has("-i -p --extract") && !call.has("-t --list") ? call.write(".") : undefined),
  "dpkg-deb": (call) => (call.has("-x -X -R --extract") ? call.write(call.options().operands[1]) : undefined),
};
