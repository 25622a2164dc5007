import { BUILT_IN } from "../config/roles";
import { escapeRegExp } from "../core/quote";
import { MAX_REPORT_LENGTH, type ReportFormat } from "../core/roles";
import { unique } from "../core/values";

export interface Report {
  id: string;
  format: ReportFormat;
  /** The fields that are there, by their name in the format. */
  fields: Record<string, string>;
  /** From the heading on, without code fences around the whole. */
  text: string;
}

const headingPattern = ({ heading }: ReportFormat): RegExp =>
  new RegExp(
    `^[ \\t>]*(?:#{1,6}[ \\t]*[*_]*${escapeRegExp(heading)}\\b[*_]*(?:[ \\t]*[:(—–-].*)?|(?:\\*\\*)?${escapeRegExp(heading)}:?(?:\\*\\*)?:?)[ \\t]*$`,
    "im",
  );

function fieldsIn(body: string, format: ReportFormat): Record<string, string> {
  const names = Object.keys(format.fields);
  const label = new RegExp(
    `^[ \\t>]*(?:[-*+] |\\d+\\. |#+ )?[*_\`]*(${names.map(escapeRegExp).join("|")})[*_\`]*(?: ?\\([^)\\n]*\\))?[*_\`]* ?:[*_]*`,
    "gim",
  );
  const labels = [...body.matchAll(label)];
  const fields: Record<string, string> = {};
  for (const [at, match] of labels.entries()) {
    const name = names.find((known) => known.toLowerCase() === match[1]?.toLowerCase()) ?? "";
    fields[name] ||= body.slice(match.index + match[0].length, labels[at + 1]?.index).trim();
  }
  return fields;
}

/** The first report of one of these kinds in a text. Bold, case, list marks and code fences are all forgiven. */
export function findReport(answer: string, ids: string[]): Report | undefined {
  const text = answer.replaceAll("\r\n", "\n");
  const found = ids.flatMap((id) => {
    const format = BUILT_IN.reports[id];
    const match = format && headingPattern(format).exec(text);
    return format && match ? { id, format, start: match.index, isMarked: match[0].includes("#") } : [];
  });
  const [first] = found.sort((a, b) => Number(b.isMarked) - Number(a.isMarked) || a.start - b.start);
  if (!first) return undefined;
  const isFenced = (text.slice(0, first.start).match(/^\s*```/gm)?.length ?? 0) % 2 === 1;
  const rest = text.slice(first.start).trim();
  const body = isFenced && rest.includes("```") ? rest.slice(0, rest.lastIndexOf("```")).trim() : rest;
  return { id: first.id, format: first.format, fields: fieldsIn(body, first.format), text: body };
}

/** Exactly what is wrong with the form of an agent's answer; nothing when it is one of these reports, whole. */
export function formProblems(answer: string, ids: string[], isProven = false): string[] {
  const { length } = answer.trim();
  const tooLong =
    length > MAX_REPORT_LENGTH ? [`it has ${length} characters, and the limit is ${MAX_REPORT_LENGTH}`] : [];
  if (length > MAX_REPORT_LENGTH * 25) return tooLong;
  const report = findReport(answer, ids);
  const headings = ids.map((id) => `"## ${BUILT_IN.reports[id]?.heading}"`).join(" or ");
  if (!report) return [`it has no heading ${headings}, and only this last message is passed on`];
  const { format, fields } = report;
  const spared = [...format.optional, ...(isProven ? format.unlessProven : [])];
  const missing = Object.keys(format.fields).filter((name) => !fields[name] && !spared.includes(name));
  const badChoices = Object.entries(format.choices).filter(
    ([name, words]) => fields[name] && !new RegExp(`^\\W*(${words.join("|")})`, "i").test(fields[name]),
  );
  return unique([
    ...(missing.length > 0 ? [`these fields are missing or empty: ${missing.join(", ")}`] : []),
    ...badChoices.map(([name, words]) => `${name} must start with one of ${words.join(", ")}`),
    ...tooLong,
  ]);
}
