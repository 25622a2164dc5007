import type { OwnFlags } from "../src/access/programs/own";
import { type CliCommand, type Flag, flagsOf, type Group, isGroup } from "../src/cli/command";
import { ROOT } from "../src/cli/commands";

// Prints what the guard must know of our own flags. It comes from their definitions, so a new flag cannot slip past it.

async function ownFlagsOf(entry: CliCommand | Group): Promise<OwnFlags> {
  const children = isGroup(entry) ? await Promise.all(Object.values(entry.subCommands).map((load) => load())) : [];
  const flags = [entry, ...children].flatMap(flagsOf);
  const named = (isWanted: (flag: Flag) => boolean): string =>
    flags
      .flatMap(([name, flag]) => (isWanted(flag) ? [`--${name}`, ...(flag.alias ? [`-${flag.alias}`] : [])] : []))
      .join(" ");
  return {
    valued: named(({ type }) => type !== "boolean"),
    runs: named(({ effect }) => effect === "runs"),
    writes: named(({ effect }) => effect === "writes"),
    takesCommand: !isGroup(entry) && Boolean(entry.operands?.startsWith("--")),
  };
}

const entries = Object.entries(ROOT.subCommands).map(async ([name, load]) => [name, await ownFlagsOf(await load())]);
console.log(JSON.stringify(Object.fromEntries(await Promise.all(entries))));
