import { scanRecords } from "../../core/lines";
import { fieldsOf, textOf } from "../../core/values";
import { tokensOf, type UsageLogs, type UsageSink, withCacheApart } from "../usage";
import { LEAD_GREETING, SEAT_GREETING } from "./render";

const LEAD_NAME = new RegExp(`(?:${LEAD_GREETING}|${SEAT_GREETING}) (away-team[a-z0-9-]*)`);

function read(file: string, sink: UsageSink): void {
  let meta: { conversation: string; thread: string } | undefined;
  let agent: string | undefined;
  scanRecords(file, ['"token_usage_record"', '"session_meta"', LEAD_GREETING, SEAT_GREETING], (row, line) => {
    const payload = fieldsOf(row.payload);
    if (row.type === "session_meta" && !meta) {
      const thread = textOf(payload.id) ?? file;
      meta = { conversation: textOf(payload.session_id) ?? thread, thread };
      agent = textOf(payload.agent_role) ?? (meta.conversation === thread ? undefined : "subagent");
      sink.folder(meta.conversation, textOf(payload.cwd));
    }
    // A rollout does not name its profile or skill, so a lead is known by its instructions.
    if (payload.role === "developer" || payload.role === "user") agent ??= LEAD_NAME.exec(line)?.[1];
    // A thread that was forked starts with a copy of its parent's records.
    if (row.type !== "token_usage_record" || !meta || (payload.thread_id ?? meta.thread) !== meta.thread) return;
    const usage = fieldsOf(payload.usage);
    sink.request(meta.conversation, {
      id: textOf(payload.response_id),
      time: textOf(row.timestamp) ?? "",
      model: textOf(payload.model) ?? "unknown",
      agent,
      thread: meta.thread,
      ...withCacheApart(
        tokensOf(usage.input_tokens, usage.cached_input_tokens, usage.cache_write_input_tokens, usage.output_tokens),
      ),
    });
  });
}

export const codexUsage: UsageLogs = {
  glob: "{sessions,archived_sessions}/**/rollout-*.jsonl",
  mayHold: () => true,
  read,
};
