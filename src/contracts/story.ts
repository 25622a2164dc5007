import type { Story } from "../store/stories";
import { gateOn } from "./gates";
import { findReport } from "./report";
import { PROVABLE } from "./stop";

const firstSentence = (text: string | undefined): string | undefined => text?.split(/(?<=\.) |\n/)[0];

/** What a Diagnosis, a Fix report or a Build report says of its patch. `files` are those of the fix. */
export function storyOfReport(text: string, files: string[]): Story {
  const report = findReport(text, PROVABLE);
  const { Subject, Fix, Change, Done, Confidence, Risk, ...others } = report?.fields ?? {};
  const undone = others["Not done"];
  const isWhole = !undone || /^\W*(nothing|none)\b/i.test(undone);
  return {
    subject: Subject || firstSentence(Fix ?? Done),
    cause: others["Root cause"] ?? Done ?? Change,
    confidence: Confidence,
    risk: Risk ?? (isWhole ? undefined : `not done: ${undone}`),
    gate: gateOn(report, files),
  };
}
