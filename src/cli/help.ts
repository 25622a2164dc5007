import { type CliCommand, type Flag, flagsOf, type Group, isGroup } from "./command";

// citty's own help does not wrap, and has no place for examples.

const WIDTH = 79;

type Row = [label: string, text: string];

function flagRow([name, { type, description, valueHint, alias, options }]: [string, Flag]): Row {
  const value = type === "boolean" ? "" : `=<${valueHint ?? options?.join("|")}>`;
  const text = options && valueHint ? `${description}: ${options.join(", ")}` : description;
  return [`${alias ? `-${alias}, ` : ""}--${name}${value}`, text];
}

/** Two columns. `headings` go before the rows that they name. */
function listingOf(rows: Row[], headings: Record<string, string>): string {
  const width = Math.max(0, ...rows.map(([label]) => label.length)) + 4;
  const lines = rows.flatMap(([label, text]) => {
    const wrapped = Bun.wrapAnsi(text.replaceAll("`", ""), WIDTH - width).replaceAll("\n", `\n${" ".repeat(width)}`);
    return [...(headings[label] ? ["", `${headings[label]}:`] : []), `  ${label.padEnd(width - 2)}${wrapped}`];
  });
  return lines.join("\n").trimStart();
}

const examplesText = (examples: string[]): string => ["Examples:", ...examples].join("\n  ");

async function groupSections({ subCommands, headings, inOneLine = "" }: Group, name: string): Promise<string[]> {
  const names = Object.keys(subCommands);
  const [first = ""] = names;
  const brief = inOneLine ? names.slice(names.indexOf(inOneLine)) : [];
  const listed = Object.entries(subCommands).filter(([each]) => !brief.includes(each));
  const rows = await Promise.all(
    listed.map(async ([each, load]): Promise<Row> => [each, (await load()).meta.description]),
  );
  return [
    `Usage: ${name} COMMAND`,
    listingOf(rows, headings ?? { [first]: "Commands" }),
    inOneLine && `${headings?.[inOneLine]}:\n  ${brief.join(", ")}`,
    examplesText([`${name} ${first} --help`, `${name} ${first} --debug   # shows each program that is run`]),
  ];
}

function commandSections(command: CliCommand, name: string): string[] {
  const rows = flagsOf(command).map(flagRow);
  const first = rows[0]?.[0] ?? "";
  const usage = [name, first && "[OPTIONS]", command.operands].filter(Boolean).join(" ");
  return [`Usage: ${usage}`, listingOf(rows, { [first]: "Options" }), examplesText(command.examples)];
}

export async function helpOf(entry: CliCommand | Group, name: string): Promise<string> {
  const sections = isGroup(entry) ? await groupSections(entry, name) : commandSections(entry, name);
  return [Bun.wrapAnsi(entry.meta.description, WIDTH), ...sections].filter(Boolean).join("\n\n");
}
