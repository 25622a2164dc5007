import { basename, dirname } from "node:path";
import { scanRecords } from "../../core/lines";
import { fieldsOf, textOf } from "../../core/values";
import { tokensOf, type UsageLogs, type UsageSink, withCacheApart } from "../usage";

function read(file: string, sink: UsageSink): void {
  const conversation = basename(dirname(file));
  const agents = new Map<string, string | undefined>();
  scanRecords(file, ['"session.usage_record"', '"compactionTokensUsed"', '"session.start"', '"subagent.s'], (row) => {
    const data = fieldsOf(row.data);
    const thread = textOf(row.agentId) ?? "main";
    if (row.type === "session.start") sink.folder(conversation, textOf(fieldsOf(data.context).cwd));
    if (row.type === "subagent.started" || row.type === "subagent.selected") agents.set(thread, textOf(data.agentName));
    // A compaction has no usage record of its own.
    const counts = row.type === "session.usage_record" ? data.usage : data.compactionTokensUsed;
    if (!counts) return;
    const usage = fieldsOf(counts);
    sink.request(conversation, {
      id: textOf(row.id),
      time: textOf(row.timestamp) ?? "",
      model: textOf(usage.model) ?? "unknown",
      agent: agents.get(thread),
      thread,
      ...withCacheApart(tokensOf(usage.inputTokens, usage.cacheReadTokens, usage.cacheWriteTokens, usage.outputTokens)),
    });
  });
}

export const copilotUsage: UsageLogs = {
  glob: "session-state/*/events.jsonl",
  mayHold: (file, id) => file.includes(id),
  read,
};
