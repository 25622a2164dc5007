import { fieldsOf, numberOf, parseLine, textOf } from "../../core/values";
import { tokensOf, type UsageLogs, type UsageSink } from "../usage";
import { dataFolder } from "./settings";

interface Row {
  id: string;
  root: string;
  thread: string;
  directory: string;
  data: string;
}

/** Each model request, under the conversation that its subagent belongs to. */
const REQUESTS = `
  WITH RECURSIVE tree(id, root, directory) AS (
    SELECT id, id, directory FROM session WHERE parent_id IS NULL AND (?1 IS NULL OR id = ?1)
    UNION ALL SELECT session.id, tree.root, tree.directory FROM session JOIN tree ON session.parent_id = tree.id
  )
  SELECT message.id, root, tree.id AS thread, directory, data FROM tree JOIN message ON message.session_id = tree.id
  WHERE json_extract(data, '$.role') = 'assistant' ORDER BY message.time_created`;

function read(file: string, sink: UsageSink, only: string | undefined): void {
  const { Database } = require("bun:sqlite") as typeof import("bun:sqlite");
  using database = new Database(file, { readonly: true });
  database.run("PRAGMA busy_timeout = 5000");
  const money = new Map<string, number>();
  for (const { id, root, thread, directory, data } of database
    .query<Row, [string | null]>(REQUESTS)
    .iterate(only ?? null)) {
    const message = parseLine(data) ?? {};
    const { input, output, reasoning, cache } = fieldsOf(message.tokens);
    const { read: cached, write: cacheWrite } = fieldsOf(cache);
    // A message is saved before its request is answered.
    if (!input && !output && !cached) continue;
    sink.folder(root, directory);
    sink.request(root, {
      id,
      time: new Date(numberOf(fieldsOf(message.time).created)).toISOString(),
      model: `${message.providerID}/${message.modelID}`,
      agent: textOf(message.agent),
      thread,
      ...tokensOf(input, cached, cacheWrite, numberOf(output) + numberOf(reasoning)),
    });
    money.set(root, (money.get(root) ?? 0) + numberOf(message.cost));
  }
  // It reckons 0 for a model whose price it does not know.
  for (const [root, total] of money)
    if (total > 0) sink.statement(root, { after: undefined, money: total, models: {} });
}

export const opencodeUsage: UsageLogs = {
  folder: dataFolder,
  glob: "opencode*.db",
  isDatabase: true,
  mayHold: () => true,
  read,
};
