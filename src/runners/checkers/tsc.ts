import { parse } from "jsonc-parser";
import { fieldsOf, listOf } from "../../core/values";
import { commandAt, hasFlag, valueOfFlag, withFlags, withoutSwitches } from "../command";
import { findingsInLog } from "../formats/findings";
import type { Runner } from "../runner";
import { startsAs } from "../runner";

const ERROR = /^(?:(?<file>\S.*?)\((?<line>\d+),\d+\): )?error (?<text>TS\d+.*)$/gm;

const isBuildMode = (argv: string[]): boolean => hasFlag(argv, "-b", "--build");

/** Settings that only point at other projects, as in Vite's template. Without -b, tsc then checks no file. */
function onlyRefers(settings: string): boolean {
  const { references, files, include } = fieldsOf(parse(settings));
  return (
    listOf(references).length > 0 &&
    (files ?? include) !== undefined &&
    [...listOf(files), ...listOf(include)].length === 0
  );
}

export const tsc: Runner = {
  name: "tsc",
  kind: "types",
  recognises: startsAs("tsc", "vue-tsc", "tsgo"),
  builds: (argv) => !hasFlag(argv, "--noEmit"),
  reporting: (command) => withFlags(withoutSwitches(command, "--pretty", "-w", "--watch"), "--pretty", "false"),
  results: (ran) => findingsInLog(ran, ERROR),
  usual: ({ folder, has }) => (has("tsconfig.json") ? [commandAt(folder, ["tsc", "--noEmit"])] : undefined),
  corrected(command, { read }) {
    const [program = ""] = command.argv;
    const named = valueOfFlag(command.argv, "-p", "--project") ?? ".";
    const settings = read(named.endsWith(".json") ? named : `${named}/tsconfig.json`);
    return !isBuildMode(command.argv) && onlyRefers(settings) ? { ...command, argv: [program, "-b", named] } : command;
  },
};
