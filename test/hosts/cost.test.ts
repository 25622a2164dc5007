import { expect, test } from "bun:test";
import { lab } from "./lab";
import { shell } from "./lab/script";

async function expectAllBilled(shop) {
  const billed = (kind) => shop.model.requests.reduce((sum, request) => sum + request.billed[kind], 0);
  const found = await shop.json("cost --all");
  expect(found.total).toMatchObject({ input: billed("input"), cached: billed("cached"), output: billed("output") });
  return found;
}

test("Claude Code: a compaction and a fork count once, and the table's prices are the host's own", async () => {
  const shop = await lab("claude", { install: false });
  const say = async (...args) => JSON.parse((await shop.run(["claude", "-p", "--output-format=json", ...args])).out);
  const { session_id: id } = await say("--model=haiku", "one");
  await say(`--resume=${id}`, "--model=sonnet", "two");
  await say(`--resume=${id}`, "--model=sonnet", "/compact");
  await say(`--resume=${id}`, "--model=sonnet", "three");
  const fork = await say(`--resume=${id}`, "--model=opus", "--fork-session", "four");
  expect(shop.model.requests.length).toBeGreaterThan(4);
  const { total, agents, conversations } = await expectAllBilled(shop);
  expect(conversations.map(({ moneyFrom }) => moneyFrom)).toEqual(["host", "host"]);
  expect(total.money).toBeCloseTo(fork.total_cost_usd, 8);
  expect(agents.reduce((sum, { money }) => sum + money, 0)).toBeCloseTo(total.money, 8);
});

test("Codex: a compaction and a fork count once", async () => {
  const shop = await lab("codex", { install: false });
  shop.model.scenario = { main: [shell("true"), "Summary.", "Done."] };
  const exec = async (...args) => Bun.JSONL.parse((await shop.run(["codex", "exec", "--json", ...args])).out);
  const [{ thread_id: id }] = await exec("-c", "model_auto_compact_token_limit=2000", "@@main");
  const before = shop.model.requests.length;
  expect(before).toBeGreaterThan(2);
  await exec("fork", id, "again");
  expect(shop.model.requests.length).toBeGreaterThan(before);
  await expectAllBilled(shop);
});

test("Copilot: a compaction counts once, whoever asked for it", async () => {
  const shop = await lab("copilot", { install: false });
  const id = crypto.randomUUID();
  await shop.run(["copilot", `--session-id=${id}`, "-p", "one"]);
  await shop.run(["copilot", `--resume=${id}`, "-p", "/compact"]);
  expect(shop.model.requests).toHaveLength(2);
  shop.model.scenario = { main: [shell("seq 3000"), shell("seq 3000"), shell("true"), "Done."] };
  await shop.run(["copilot", "--allow-all-tools", "-p", "@@main"], {
    env: { COPILOT_PROVIDER_MAX_PROMPT_TOKENS: "20000" },
  });
  expect(shop.model.requests.slice(2).some(({ text }) => /summary/i.test(text))).toBe(true);
  await expectAllBilled(shop);
});
