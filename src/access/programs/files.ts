import { posix } from "node:path";
import type { Call, Rule } from "../call";
import { UNKNOWN } from "../effects";
import { type Table, tool } from "./rules";

interface Transfer {
  sources: string[];
  /** Where each source lands, if the destination is a folder. */
  targets: string[];
  destination: string;
}

function transfer(call: Call, valued: string, folderOption = "-t --target-directory"): Transfer {
  const options = call.options(`${valued} ${folderOption}`);
  const folder = options.value(folderOption);
  const sources = [...options.operands];
  const destination = folder ?? (sources.length > 1 ? sources.pop() : undefined) ?? ".";
  const isTemp = posix.resolve(call.path(destination)) === call.site.analysis.around.temp;
  const isFolder = folder !== undefined || sources.length > 1 || /(^|\/)\.*$/.test(destination) || isTemp;
  const targets = isFolder ? sources.map((source) => `${destination}/${posix.basename(source)}`) : [destination];
  return { sources, targets, destination };
}

function link(call: Call): void {
  const { sources, targets } = transfer(call, "-S");
  call.write(targets);
  const isSymbolic = call.has("-s --symbolic");
  targets.forEach((target, index) => {
    const from = isSymbolic ? call.in(posix.dirname(target)) : call;
    call.site.analysis.links.set(call.path(target), from.path(sources[index] ?? UNKNOWN));
  });
}

const REMOTE = /^[^/]{2,}:/;

const synchronise =
  (valued: string): Rule =>
  (call) => {
    const options = call.options(valued);
    if (options.has("-n --dry-run --list-only") || options.operands.length < 2) return call.does("run");
    const { sources, destination } = transfer(call, valued, "");
    if (options.has("--remove-source-files")) call.write(sources, "remove");
    if (REMOTE.test(destination)) call.does("remote");
    else call.write(destination, options.has("--delete") ? "remove" : "file");
  };

function makeTemp(call: Call): string {
  const options = call.options("-p --suffix");
  const [template] = options.operands;
  const temp = call.site.variables?.TMPDIR ?? call.site.analysis.around.temp;
  const folder = options.value("-p --tmpdir") || (template && !options.has("-t --tmpdir") ? "." : temp);
  const path = call.in(folder).path(template ?? `tmp.${call.site.analysis.effects.length}`);
  if (!options.has("-u --dry-run")) call.write(path);
  return path;
}

/** `chmod -x file` has a mode that looks like an option. */
const changeMode: Rule = (call) => {
  const operands = call.args.filter((arg) => !/^-(-.*|[RcfvhHLP]+)$/.test(arg));
  const options = call.options();
  call.write(operands.slice(options.has("--reference") ? 0 : 1), options.has("-R --recursive") ? "tree" : "file");
};

export const FILE_COMMANDS: Table = {
  "rm rmdir unlink trash trash-put rimraf del del-cli": (call) => call.write(call.options().operands, "remove"),
  shred: tool({ harmless: true, valued: "-n -s", rewrites: true, how: "remove" }),
  "mkdir mkdirp": (call) => call.write(call.options("-m").operands, "folder"),
  "touch truncate fallocate": (call) => call.write(call.options("-d -r -t -s -l --size --date").operands),
  mkfifo: (call) => call.write(call.options("-m").operands),
  "tee sponge": (call) => {
    const files = call.options().operands;
    call.write(files);
    for (const file of files)
      if (call.stdin?.startsWith(UNKNOWN) === false) call.site.analysis.contents.set(call.path(file), call.stdin);
    return call.stdin;
  },
  "cp ditto": (call) => call.write(transfer(call, "-S").targets),
  mv: (call) => {
    const { sources, targets } = transfer(call, "-S");
    call.write(sources, "remove");
    call.write(targets);
  },
  "ln link": link,
  install: (call) => {
    const options = call.options("-m -o -g");
    call.write(options.has("-d --directory") ? options.operands : transfer(call, "-m -o -g").targets);
  },
  rsync: synchronise("-e -f --exclude --include --filter --exclude-from --files-from"),
  scp: synchronise("-i -P -o -F -J"),
  "chmod chown chgrp chattr": changeMode,
  setfacl: tool({ valued: "-m -x", rewrites: true }),
  rename: tool({ rewrites: true, unless: "-n --dry-run --no-act", skip: 1 }),
  dd: (call) => call.write(call.args.filter((arg) => arg.startsWith("of=")).map((arg) => arg.slice(3))),
  split: (call) => call.write(call.options("-a -b -C -l -n -t").operands[1] ?? "xaa"),
  csplit: (call) => call.write(call.options("-f --prefix -b -n").value("-f --prefix") ?? "xx00"),
  mktemp: makeTemp,
};
