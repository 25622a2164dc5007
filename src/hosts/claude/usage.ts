import { basename, dirname } from "node:path";
import { scanRecords } from "../../core/lines";
import { readText } from "../../core/read";
import { fieldsOf, numberOf, parseLine, textOf } from "../../core/values";
import type { Request, UsageLogs, UsageSink } from "../usage";

function read(file: string, sink: UsageSink): void {
  const thread = basename(file, ".jsonl");
  const isSubagent = basename(dirname(file)) === "subagents";
  const conversation = isSubagent ? basename(dirname(dirname(file))) : thread;
  let agent = textOf(parseLine(readText(file.replace(/\.jsonl$/, ".meta.json")) ?? "")?.agentType);
  // A message is logged once for each of its blocks, and the last copy has the final count.
  let pending: Request | undefined;
  scanRecords(file, ['"usage"', '"agent-setting"', '"cost-state"'], (row) => {
    if (row.type === "agent-setting") agent = textOf(row.agentSetting);
    if (row.type === "cost-state") sink.note(conversation, { money: numberOf(row.totalCostUSD) });
    const message = fieldsOf(row.message);
    const id = textOf(message.id);
    const model = textOf(message.model);
    const usage = fieldsOf(message.usage);
    if (row.type !== "assistant" || !model || model === "<synthetic>") return;
    if (!pending) sink.note(conversation, { folder: textOf(row.cwd) });
    else if (!id || pending.id !== id) sink.request(conversation, pending);
    pending = {
      id,
      time: textOf(row.timestamp) ?? "",
      model,
      agent: agent ?? textOf(row.attributionAgent) ?? (isSubagent ? "subagent" : undefined),
      thread,
      input: numberOf(usage.input_tokens),
      cached: numberOf(usage.cache_read_input_tokens),
      cacheWrite: numberOf(usage.cache_creation_input_tokens),
      output: numberOf(usage.output_tokens),
    };
  });
  if (pending) sink.request(conversation, pending);
}

export const claudeUsage: UsageLogs = { glob: "projects/**/*.jsonl", mayHold: (file, id) => file.includes(id), read };
