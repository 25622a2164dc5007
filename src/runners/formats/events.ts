import { writeFileSync } from "node:fs";
import * as v from "valibot";
import { embedded } from "../../core/embedded";
import { readText } from "../../core/read";
import { optionalFlag, optionalText, readRecords } from "../../core/record";
import type { Results } from "../results";

// For runners that take a reporter of ours. Those are in assets/reporters, and write an outcome to a line, and then an end.

const eventSchema = v.union([
  v.object({ isComplete: v.boolean() }),
  v.object({
    id: v.string(),
    file: optionalText,
    status: v.picklist(["passed", "failed", "skipped", "not loaded"]),
    message: v.optional(v.string(), ""),
    isAside: optionalFlag,
  }),
]);

/** Puts a reporter beside the report that it is to write, and returns its path. */
export function reporterFor(file: string, name: string): string {
  const path = `${file}.${name}`;
  writeFileSync(path, readText(embedded("assets", "reporters", name)) ?? "");
  return path;
}

export function eventResults(file: string): Results | undefined {
  const events = readRecords(file, eventSchema);
  const outcomes = events.filter((event) => "id" in event);
  return events.length > 0
    ? { outcomes, isComplete: events.some((event) => "isComplete" in event && event.isComplete) }
    : undefined;
}
