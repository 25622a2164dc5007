import { basename } from "node:path";
import { scanRecords } from "../../core/lines";
import { readText } from "../../core/read";
import { type Fields, fieldsOf, numberOf, parseLine, recordsIn, textOf } from "../../core/values";
import { type Request, type Statement, type Tokens, tokensOf, type UsageLogs, type UsageSink } from "../usage";

/** A subagent's log lies at any depth below its conversation's `subagents` folder. */
const SUBAGENT = /([^\\/]+)[\\/]subagents[\\/](?!.*[\\/]projects[\\/])/;

/** The steps within a reply whose tokens its own counts leave out. */
const BILLED_APART = ["advisor_message", "compaction"];

const countsOf = (usage: Fields): Tokens & { hourWrite: number } => ({
  ...tokensOf(
    usage.input_tokens,
    usage.cache_read_input_tokens,
    usage.cache_creation_input_tokens,
    usage.output_tokens,
  ),
  hourWrite: numberOf(fieldsOf(usage.cache_creation).ephemeral_1h_input_tokens),
});

function statementOf(row: Fields, after: string | undefined): Statement {
  const models = Object.entries(fieldsOf(row.modelUsage)).map(([model, given]): [string, Tokens] => {
    const usage = fieldsOf(given);
    return [
      model,
      tokensOf(usage.inputTokens, usage.cacheReadInputTokens, usage.cacheCreationInputTokens, usage.outputTokens),
    ];
  });
  return { after, money: numberOf(row.totalCostUSD), models: Object.fromEntries(models) };
}

function read(file: string, sink: UsageSink): void {
  const thread = basename(file, ".jsonl");
  const parent = SUBAGENT.exec(file)?.[1];
  const conversation = parent ?? thread;
  let agent = textOf(parseLine(readText(file.replace(/\.jsonl$/, ".meta.json")) ?? "")?.agentType);
  let last: string | undefined;
  // A message is logged once for each of its blocks, and the last copy has the final count.
  let pending: Request[] = [];
  const flush = (): void => {
    for (const request of pending) sink.request(conversation, request);
    pending = [];
  };
  scanRecords(file, ['"usage"', '"agent-setting"', '"cost-state"'], (row) => {
    if (row.type === "agent-setting") agent = textOf(row.agentSetting);
    if (row.type === "cost-state") {
      flush();
      sink.statement(conversation, statementOf(row, last));
    }
    const message = fieldsOf(row.message);
    const id = textOf(message.id);
    const model = textOf(message.model);
    // `/branch` marks the messages that it copies, and starts its totals anew.
    if (row.type !== "assistant" || !model || model === "<synthetic>" || row.forkedFrom) return;
    if (!last) sink.folder(conversation, textOf(row.cwd));
    if (!id || id !== last) flush();
    last = id;
    const usage = fieldsOf(message.usage);
    const reply = {
      id,
      time: textOf(row.timestamp) ?? "",
      model,
      agent: agent ?? textOf(row.attributionAgent) ?? (parent && "subagent"),
      thread,
      ...countsOf(usage),
    };
    const apart = recordsIn(usage.iterations)
      .filter(({ type }) => BILLED_APART.includes(String(type)))
      .map((step, at) => ({
        ...reply,
        id: id && `${id} ${at}`,
        model: textOf(step.model) ?? (step.type === "advisor_message" ? textOf(row.advisorModel) : undefined) ?? model,
        ...countsOf(step),
      }));
    pending = [reply, ...apart];
  });
  flush();
}

export const claudeUsage: UsageLogs = { glob: "projects/**/*.jsonl", mayHold: (file, id) => file.includes(id), read };
