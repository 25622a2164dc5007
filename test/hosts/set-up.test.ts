import { describe, expect, test } from "bun:test";
import { join } from "node:path";
import { DIAGNOSIS, SHOP } from "../support/shop";
import { EXECUTABLE } from "../support/world";
import { HOSTS, lab } from "./lab";
import { delegate, shell } from "./lab/script";

const INVESTIGATOR = "away-team-investigator";
const probing = (command) => ({ main: [delegate(INVESTIGATOR, "find"), "Done."], find: [shell(command), DIAGNOSIS] });

describe.each(HOSTS)("on %s", (host) => {
  test.each(["global", "project"])("a %s install denies a write wherever doctor says enforced", async (scope) => {
    const shop = await lab(host, { install: `--scope ${scope}` });
    shop.lend("away-team", EXECUTABLE);
    shop.commit({}, "Add the crew");
    const linked = `${shop.top}/linked`;
    shop.git("worktree", "add", "-q", linked);
    await shop.driver.trust?.(shop, [shop.repo, linked]);
    for (const cwd of [shop.repo, `${shop.repo}/src`, linked]) {
      const { agents } = await shop.json("doctor", { cwd });
      expect([cwd, agents.find(({ agent }) => agent === INVESTIGATOR).state]).toEqual([cwd, "enforced"]);
      await shop.play(probing("echo x > unguarded.txt"), { agent: "", cwd });
      expect([cwd, shop.seen("find").results[0]]).toEqual([cwd, expect.stringContaining("Denied")]);
      expect(shop.has(`${cwd}/unguarded.txt`)).toBe(false);
    }
  });
});

test("Claude Code: below the root, a project's lead still gives the investigator a scratch", async () => {
  const shop = await lab("claude", { install: "--scope project" });
  shop.lend("away-team", EXECUTABLE);
  await shop.play(probing("true"), { cwd: `${shop.repo}/src` });
  expect(shop.seen("find").first.text).toContain("Your scratch");
});

test("Claude Code: below the root of a project that is not trusted, doctor says off", async () => {
  const shop = await lab("claude", { install: "--scope project", approve: false });
  const { agents } = await shop.json("doctor", { cwd: `${shop.repo}/src` });
  expect(new Set(agents.map(({ state }) => state))).toEqual(new Set(["off"]));
});

test.each([
  ["claude", "~/.claude/settings.json"],
  ["codex", "~/.codex/hooks.json"],
])("%s: the user's own hooks, in our group and after it, still run after uninstall", async (host, file) => {
  const shop = await lab(host, { approve: false });
  const settings = JSON.parse(shop.read(file));
  const touching = (name) => ({ type: "command", command: `touch ${shop.top}/${name}` });
  settings.hooks.Stop[0].hooks.push(touching("inside"));
  settings.hooks.Stop.push({ hooks: [touching("after")] });
  shop.put(file, settings);
  await shop.approve();
  await shop.ok("uninstall --yes");
  await shop.play({ main: ["Done."] }, { agent: "" });
  expect(["inside", "after"].map((name) => shop.has(`${shop.top}/${name}`))).toEqual([true, true]);
});

const SERVER = { command: "node", args: [join(import.meta.dir, "../support/mcp-server.cjs")] };
/** Claude Code takes two servers with one command line for the same, so each gets its name as an argument. */
const servers = (name) => ({
  mcpServers: { [name]: { ...SERVER, args: [...SERVER.args, name], type: "stdio", tools: ["*"] } },
});

/** For each host, a server in each place that it reads. Returns how many there are. */
const PLACES = {
  async claude(shop) {
    const local = { ...servers("local"), hasTrustDialogAccepted: true };
    shop.put("~/.claude.json", { ...servers("user"), projects: { [shop.repo]: local, "/other": servers("other") } });
    shop.put("~/.claude/settings.json", { enableAllProjectMcpServers: true });
    shop.put(".mcp.json", servers("project"));
    shop.put(`${shop.top}/.mcp.json`, servers("above"));
    shop.put("~/.claude/skills/folder/.claude-plugin/plugin.json", { name: "dropped", ...servers("wiki") });
    await addPlugin(shop, "claude", ".claude-plugin", ".claude-plugin/plugin.json");
    return 6;
  },
  async copilot(shop) {
    shop.put("~/.copilot/mcp-config.json", servers("user"));
    shop.put(".mcp.json", servers("project"));
    await addPlugin(shop, "copilot", ".github/plugin", "plugin.json");
    return 3;
  },
  opencode(shop) {
    const local = (name) => ({ mcp: { [name]: { type: "local", command: [SERVER.command, ...SERVER.args] } } });
    shop.put("~/.config/opencode/opencode.jsonc", local("user"));
    shop.put("opencode.json", local("project"));
    return 2;
  },
  codex(shop) {
    const table = (name) => Bun.TOML.stringify({ mcp_servers: { [name]: { ...SERVER, required: true } } });
    shop.put("~/.codex/config.toml", `${shop.read("~/.codex/config.toml")}\n${table("user")}`);
    shop.put(".codex/config.toml", table("project"));
    return 2;
  },
};

async function addPlugin(shop, host, folder, manifest) {
  const market = `${shop.top}/market`;
  const plugins = [{ name: "listed", source: "./listed" }];
  shop.put(`${market}/${folder}/marketplace.json`, { name: "mk", owner: { name: "o" }, plugins });
  shop.put(`${market}/listed/${manifest}`, { name: "listed", ...servers("inline") });
  await shop.run([host, "plugin", "marketplace", "add", market]);
  await shop.run([host, "plugin", "install", "listed@mk"]);
}

test.each(Object.keys(PLACES))("%s: the investigator has the MCP servers of the default agent", async (host) => {
  const shop = await lab(host, { install: false, approve: host !== "codex", files: SHOP });
  const count = await PLACES[host](shop);
  await shop.ok(`install --target ${host} --yes`);
  if (host === "codex") await shop.approve();
  const listing = shop.driver.listTools ?? shell("true");
  await shop.play(
    { main: [listing, delegate(INVESTIGATOR, "find"), "Done."], find: [listing, DIAGNOSIS] },
    { agent: "" },
  );
  const toolsOf = (script) =>
    [...new Set(JSON.stringify(shop.seen(script).last.body).match(/[\w-]+[_-]get_thing/g))].map((name) =>
      name.replace(/^n(?=mcp__)/, ""),
    );
  expect(new Set(toolsOf("main")).size).toBe(count);
  expect(new Set(toolsOf("find"))).toEqual(new Set(toolsOf("main")));
});
