import type { Machine } from "../core/machine";
import { unique } from "../core/values";
import type { Conversation } from "./conversation";
import { append } from "./file";
import { saveReport } from "./reports";
import type { State } from "./state";
import { appendTrace, readTrace } from "./trace";

/**
 * Copies ended runs to what outlives a conversation: the repository's reports and its trace. `mayBeThere` is for those
 * that a hook was killed in the middle of filing.
 */
export function fileRuns(
  machine: Machine,
  conversation: Conversation,
  { opening }: State,
  runs: State["unfiled"],
  mayBeThere: boolean,
): void {
  if (!opening || runs.length === 0) return;
  const { host, root } = opening;
  const traced = mayBeThere ? readTrace(machine, root) : [];
  for (const { run, agent, end, ...counts } of runs) {
    const time = new Date(end.time).toISOString();
    const common = { time, session: conversation.id, agent };
    const [denials = []] = Object.values(counts.denials).sort((a, b) => b.length - a.length);
    if (end.report) saveReport(machine, root, { ...end.report, ...common });
    if (!traced.some((line) => line.run === run && line.time === time))
      appendTrace(machine, root, {
        ...common,
        host,
        run,
        outcome: end.outcome,
        seconds: Math.round((end.time - counts.time) / 1000),
        calls: end.calls,
        denials: denials.length,
        retries: Math.max(0, ...Object.values(counts.retries)),
        denied: unique(denials).slice(0, 5),
        changed: end.changed,
        reason: end.reason,
        report: end.report?.id,
      });
    append(conversation, { type: "filed", run, ended: end.time });
  }
}
