import type { OwnFlags } from "../src/access/programs/own";
import type { Command, Group } from "../src/cli/command";
import { ROOT } from "../src/cli/commands";

// Prints what the guard must know of our own flags. It comes from their definitions, so a new flag cannot slip past it.

async function flagsOf(entry: Command | Group): Promise<OwnFlags> {
  const children = "commands" in entry ? await Promise.all(Object.values(entry.commands).map((load) => load())) : [];
  const flags = [entry, ...children].flatMap((each) => Object.entries(("run" in each && each.flags) || {}));
  const named = (isWanted: (flag: (typeof flags)[number][1]) => boolean): string =>
    flags
      .flatMap(([name, flag]) => (isWanted(flag) ? [`--${name}`, ...(flag.short ? [`-${flag.short}`] : [])] : []))
      .join(" ");
  return {
    valued: named(({ type }) => type !== "boolean"),
    runs: named(({ effect }) => effect === "runs"),
    writes: named(({ effect }) => effect === "writes"),
    takesCommand: "run" in entry && Boolean(entry.operands?.startsWith("--")),
  };
}

const entries = Object.entries(ROOT.commands).map(async ([name, load]) => [name, await flagsOf(await load())]);
console.log(JSON.stringify(Object.fromEntries(await Promise.all(entries))));
