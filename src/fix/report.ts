import { UsageError } from "../core/errors";
import type { Machine } from "../core/machine";
import { redact } from "../core/redact";
import { clip, oneLine } from "../core/values";
import { type BugReport, fetchReport } from "../forge";

export const toFix = (report: BugReport): BugReport => ({ ...report, text: `Fix this bug.\n\n${report.text}` });

export const correctionOf = (text: string): BugReport => ({ text, evidence: text });

/** What `fix` was given: a report, or the link to one, or an issue's number. */
export async function reportFrom(given: string, checkout: string, machine: Machine): Promise<BugReport> {
  const fetched = await fetchReport(given, checkout, machine);
  if (!fetched && /^https?:\/\/\S+$/.test(given.trim()))
    throw new UsageError(
      "That is no link to an issue or a job on GitHub, GitLab or Azure DevOps. Paste the report's text.",
    );
  return toFix({
    origin: { source: clip(oneLine(redact(given.slice(0, 1000))), 100) },
    ...(fetched ?? correctionOf(given)),
  });
}
