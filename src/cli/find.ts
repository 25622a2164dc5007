import { UsageError } from "../core/errors";
import { projectRoot } from "../core/read";
import { clip, plural, unique } from "../core/values";
import { type Found, findNames, type Mention } from "../instruments/find";
import { command, JSON_FLAG } from "./command";
import { IN_FLAG, workplace } from "./instrument";
import { print, printJson } from "./terminal";

const MAX_NAMES = 20;

const placeOf = ({ path, within }: Mention): string =>
  within ? `${path}:${within.start}-${within.end} ${clip(within.path, 80)}` : path;

const grouped = (title: string, mentions: Mention[]): string[] => [
  ...(mentions.length > 0 ? [`## ${title}`] : []),
  ...[...Map.groupBy(mentions, placeOf)].flatMap(([place, own]) => [
    place,
    ...own.map(({ line, text }) => `  ${line} ${text}`),
  ]),
];

const linesOf = ({ name, definitions, uses, omitted }: Found): string[] =>
  definitions.length + uses.length === 0
    ? [`Nothing mentions ${name}.`]
    : [
        ...(definitions.length === 0 ? [`(no definition of ${name} was found)`] : []),
        ...grouped(`${name} is defined`, definitions),
        ...grouped(`${name} is used`, uses),
        ...(omitted > 0 ? [`(left out: ${plural(omitted, "more line")})`] : []),
      ];

export const find = command({
  meta: { description: "Print a name's definitions, then its uses, each under its enclosing definition" },
  operands: "NAME...",
  args: { ...IN_FLAG, ...JSON_FLAG },
  examples: ["away-team find total", "away-team find Cart.total applyCoupon"],
  async run({ flags, operands, machine: outer }) {
    if (operands.length > MAX_NAMES || operands.some((name) => !/^.*\w.*$/.test(name)))
      throw new UsageError(`Give up to ${MAX_NAMES} names, each on one line.`);
    const machine = await workplace(flags, outer);
    const found = await findNames(projectRoot(machine.cwd), unique(operands), machine);
    if (flags.json) printJson({ names: found });
    else print(...found.flatMap(linesOf));
    return found.some(({ definitions, uses }) => definitions.length + uses.length > 0) ? 0 : 1;
  },
});
