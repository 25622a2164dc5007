import { UsageError } from "../core/errors";
import type { Machine } from "../core/machine";
import { type BugReport, fetchReport } from "../forge";

export const toFix = ({ text, evidence }: BugReport): BugReport => ({ text: `Fix this bug.\n\n${text}`, evidence });

/** What `fix` was given: a report, or the link to one, or an issue's number. */
export async function reportFrom(given: string, checkout: string, machine: Machine): Promise<BugReport> {
  const fetched = await fetchReport(given, checkout, machine);
  if (!fetched && /^https?:\/\/\S+$/.test(given.trim()))
    throw new UsageError(
      "That is no link to an issue or a job on GitHub, GitLab or Azure DevOps. Paste the report's text.",
    );
  return toFix(fetched ?? { text: given, evidence: given });
}
