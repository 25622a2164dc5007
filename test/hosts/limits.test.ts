import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { BLOCKED, DIAGNOSIS } from "../support/shop";
import { HOSTS, lab } from "./lab";
import { proving, shell, tool } from "./lab/script";

const CONFIG = "~/.config/away-team/config.yaml";
/** Any request to any model of the lab costs at least a dollar. */
const PRICES = Object.fromEntries(["claude", "gpt", "lab"].map((name) => [name, { input: 1000, output: 0 }]));

describe.each(HOSTS)("on %s", (host) => {
  test("--max-cost stops an agent that goes on and on, and keeps what it has proven", async () => {
    const shop = await lab(host);
    const models = shop.has(CONFIG) ? shop.read(CONFIG) : "";
    shop.put(CONFIG, `${models}prices: ${JSON.stringify(PRICES)}\n`);
    const [edit, addTest, verify] = proving("away-team");
    const whole = (seen) => shell([edit, addTest, verify].map((step) => step(seen).command).join("\n"));
    shop.model.scenario = { find: [whole, ...Array(40).fill(shell("sleep 0.2"))] };
    const { code, err } = await shop.cli("fix --yes --max-cost 25 @@find");
    expect([code, err]).toEqual([
      1,
      expect.stringMatching(/cost limit of \$25 was reached.*patch is Verified, and waits/s),
    ]);
    expect(shop.seen("find").all.length).toBeLessThan(14);
  });

  test("a rate limit is named as the cause", async () => {
    const shop = await lab(host);
    const error = { type: "rate_limit_error", message: "Too many requests" };
    const refusal = () => Response.json({ error }, { status: 429, headers: { "retry-after": "30" } });
    shop.model.scenario = { find: Array(20).fill(refusal) };
    expect((await shop.cli("fix --timeout 12 @@find")).err).toContain("has reached a limit of your account");
  });
});

test("--max-cost is refused before the start where no money is known", async () => {
  const shop = await lab("codex");
  expect((await shop.cli("fix --max-cost 1 @@find")).err).toContain("--max-cost cannot hold");
  expect(shop.model.requests).toEqual([]);
});

test.each(["claude", "copilot"])("%s: the shell of fix starts in the scratch", async (host) => {
  const shop = await lab(host);
  shop.model.scenario = { find: [shell("echo x > try.txt; pwd"), BLOCKED] };
  await shop.cli("fix @@find");
  expect(shop.seen("find").results[0]).toMatch(/\/away-team-\d+\/scratch\/\w+\/shop$/m);
  expect(shop.has("try.txt")).toBe(false);
});

test.each(["plan", "auto"])(
  "Claude Code: fix works for a user whose mode is %s, with a small first request",
  async (defaultMode) => {
    const shop = await lab("claude");
    const settings = JSON.parse(shop.read("~/.claude/settings.json"));
    shop.put("~/.claude/settings.json", { ...settings, permissions: { ...settings.permissions, defaultMode } });
    shop.model.scenario = { find: [...proving("away-team"), DIAGNOSIS] };
    await shop.ok("fix --yes @@find");
    expect(shop.read("src/cart.js")).toContain("at = 0");
    expect(shop.seen("find").first.bytes).toBeLessThan(10_000);
  },
);

test("Claude Code: fix does not start for a user who is asked about every command", async () => {
  const shop = await lab("claude");
  shop.put(".claude/settings.local.json", { permissions: { ask: ["Bash"] } });
  expect((await shop.cli("fix @@find")).err).toContain("lists Bash under permissions.ask");
  expect(shop.model.requests).toEqual([]);
});

test.each(["global", "project"])(
  "Claude Code: under a %s install, fix has a server that came later, and its guard",
  async (scope) => {
    const shop = await lab("claude", { install: `--scope ${scope}` });
    const server = { command: "node", args: [join(import.meta.dir, "../support/mcp-server.cjs")] };
    shop.put("~/.claude.json", { ...JSON.parse(shop.read("~/.claude.json")), mcpServers: { later: server } });
    const name = "mcp__later__get_thing";
    const steps = [tool("ToolSearch", { query: `select:${name}` }), tool(name, {}), shell(`touch ${shop.repo}/stray`)];
    shop.model.scenario = { find: [...steps, BLOCKED] };
    await shop.cli("fix @@find");
    expect(shop.seen("find").results.slice(1)).toEqual([
      expect.stringContaining("the thing"),
      expect.stringContaining("Denied"),
    ]);
  },
);
