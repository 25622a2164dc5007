import { expect, test } from "bun:test";
import { world } from "../support/world";

const row = (id, model, output, timestamp = "2026-01-02T10:00:00Z") =>
  JSON.stringify({
    type: "assistant",
    timestamp,
    cwd: "/shop",
    message: { id, model, usage: { input_tokens: 1000, cache_read_input_tokens: 200, output_tokens: output } },
  });

function logged() {
  const place = world();
  const folder = "~/.claude/projects/shop";
  const lead = '{"type":"agent-setting","agentSetting":"away-team"}';
  place.put(
    `${folder}/one.jsonl`,
    [
      lead,
      row("a", "claude-sonnet-5", 1),
      row("a", "claude-sonnet-5", 50),
      '{"type":"assistant","message":{"usage',
      "",
    ].join("\r\n"),
  );
  place.put(`${folder}/one/subagents/agent-x.jsonl`, row("b", "claude-haiku-5", 10, "2026-03-01T10:00:00Z"));
  place.put(`${folder}/one/subagents/agent-x.meta.json`, '{"agentType":"away-team:away-team-investigator"}');
  place.put(`${folder}/two.jsonl`, [lead, row("a", "claude-sonnet-5", 50)].join("\n"));
  place.put(`${folder}/other.jsonl`, row("c", "claude-opus-5", 5));
  return place;
}

test("each message counts once, a torn line is skipped, and a cheaper model is flagged", async () => {
  const place = logged();
  const { total, agents } = await place.json("cost");
  expect(total).toEqual({ input: 2000, cached: 400, cacheWrite: 0, output: 60, total: 2460, money: null });
  expect(agents[1]).toMatchObject({
    agent: "away-team-investigator",
    model: "claude-haiku-5",
    coldStart: 1200,
    belowTier: "strong",
  });
  const table = await place.ok("cost");
  expect(table).toContain("below its strong tier");
  expect(table).not.toContain("$");
  expect((await place.json("cost --all")).conversations).toHaveLength(2);
  expect((await place.json("cost --since 2026-02-01")).total.output).toBe(10);
});

test("prices in the config give money", async () => {
  const place = logged();
  place.put(
    "~/.config/away-team/config.yaml",
    "prices:\n  sonnet: { input: 3, cached: 0.5, output: 20 }\n  haiku: { input: 1, output: 10 }\n",
  );
  expect((await place.json("cost")).total.money).toBeCloseTo(0.0041 + 0.0013, 6);
  const barred = (await place.ok("cost")).split("\n").filter((line) => line.includes("█"));
  expect(Math.max(...barred.map((line) => line.length))).toBe(80);
});

const reply = (id, usage, more = {}, model = "claude-sonnet-5-6") => ({
  type: "assistant",
  timestamp: "2026-01-02T10:00:00Z",
  message: { id, model, usage },
  ...more,
});
const input = (id, tokens, more) => reply(id, { input_tokens: tokens }, more);
const totals = (inputTokens, money, model = "claude-sonnet-5-6") => ({
  type: "cost-state",
  totalCostUSD: money,
  modelUsage: { [model]: { inputTokens } },
});
const BRANCHED = { forkedFrom: { sessionId: "a" } };
const HOUR = { cache_creation_input_tokens: 3e5, cache_creation: { ephemeral_1h_input_tokens: 1e5 } };
const ADVISED = {
  input_tokens: 1e5,
  iterations: [
    { type: "message", input_tokens: 1e5 },
    { type: "advisor_message", model: "claude-opus-5-6", input_tokens: 2e5 },
  ],
};

test.each([
  ["a listed model, with no set-up", { a: [input("1", 1e5)] }, { a: [1e5, 0.2, "table"] }],
  ["the host's own figure", { a: [input("1", 1e5), totals(1e5, 0.3)] }, { a: [1e5, 0.3, "host"] }],
  ["a figure that is behind", { a: [input("1", 1e5), totals(1e5, 0.3), input("2", 1e5)] }, { a: [2e5, 0.4, "table"] }],
  ["a compaction", { a: [input("1", 1e5), totals(3e5, 0.6)] }, { a: [3e5, 0.6, "host"] }],
  ["a provider's name for the model", { a: [input("1", 1e5), totals(1e5, 0.3, "arn:x")] }, { a: [1e5, 0.3, "host"] }],
  ["writes that are kept for an hour", { a: [reply("1", HOUR)] }, { a: [3e5, 0.9, "table"] }],
  ["an advisor", { a: [reply("1", ADVISED), reply("1", ADVISED)] }, { a: [3e5, 1, "table"] }],
  [
    "nested subagents",
    { a: [input("1", 1e5)], "a/subagents/workflows/w/agent-x": [input("2", 1e5)] },
    { a: [2e5, 0.4, "table"] },
  ],
  [
    "a fork of a compacted parent that went on, and a branch",
    {
      a: [input("1", 1e5), totals(2e5, 2), input("2", 1e5), totals(3e5, 3)],
      b: [input("1", 1e5), input("3", 1e5), totals(3e5, 3)],
      c: [input("1", 1e5, BRANCHED), input("4", 1e5), totals(1e5, 1)],
    },
    { a: [3e5, 3, "host"], b: [1e5, 1, "host"], c: [1e5, 1, "host"] },
  ],
])("tokens and money: %s", async (_name, logs, expected) => {
  const place = world();
  for (const [name, rows] of Object.entries(logs)) {
    place.put(`~/.claude/projects/shop/${name}.jsonl`, rows.map((each) => JSON.stringify(each)).join("\n"));
    await Bun.sleep(20);
  }
  const { conversations } = await place.json("cost --all");
  const found = conversations.map(({ id, total, money, moneyFrom }) => [id, [total, +money.toFixed(6), moneyFrom]]);
  expect(Object.fromEntries(found)).toEqual(expected);
});
