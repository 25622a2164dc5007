import { clip, plural } from "../../core/values";
import type { Brief } from "./index";

export function briefLines({
  files,
  frames,
  commits,
  tests,
  testCommand,
  codemap,
  searched,
  omitted,
}: Brief): string[] {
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
