import { projectRoot } from "../core/read";
import { clip, plural } from "../core/values";
import { type Brief, briefOf, MAX_REPORT_BYTES } from "../instruments/brief";
import { command, JSON_FLAG } from "./command";
import { IN_FLAG, workplace } from "./instrument";
import { print, printJson, textFrom } from "./terminal";

function briefLines({ files, frames, commits, tests, testCommand, codemap, searched, omitted }: Brief): string[] {
  const section = (title: string, lines: string[]): string[] => (lines.length > 0 ? [`## ${title}`, ...lines] : []);
  const fileLines = files.flatMap(({ path, reasons, symbols }) => [
    `${path}: ${clip(reasons.join("; "), 140) || "its path matches"}`,
    ...symbols.map((symbol) => `  ${symbol.start}-${symbol.end} ${symbol.path}`),
  ]);
  const gaps = [
    omitted.files && plural(omitted.files, "weaker file"),
    omitted.frames && plural(omitted.frames, "outer frame"),
  ].filter(Boolean);
  return [
    ...section("Likely files, best first", files.length > 0 ? fileLines : ["No file shares a word with the report."]),
    ...section(
      "Frames, innermost first",
      frames.flatMap(({ path, line, code }) => [`${path}:${line}`, ...code]),
    ),
    ...section("Recent commits there", commits),
    ...section("Tests", [...tests, ...(testCommand ? [`Run: ${testCommand}`] : [])]),
    ...(codemap ? [`There is a code map: ${codemap}`] : []),
    `Searched ${plural(searched, "file")}, and no vendored, generated or data file.${gaps.length > 0 ? ` Left out: ${gaps.join(" and ")}.` : ""}`,
  ];
}

export const brief = command({
  summary: "From a bug report, trace or log to the likely files and tests",
  operands: "[TEXT...]",
  flags: { ...IN_FLAG, ...JSON_FLAG },
  examples: ["away-team brief 'the cart total skips the first item'", "npm test 2>&1 | away-team brief"],
  async run({ flags, operands, machine: outer }) {
    const machine = await workplace(flags, outer);
    const found = await briefOf(
      projectRoot(machine.cwd),
      await textFrom(operands, "report", MAX_REPORT_BYTES),
      machine,
    );
    return flags.json ? printJson(found) : print(...briefLines(found));
  },
});
