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
