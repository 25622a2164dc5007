import { expect, test } from "bun:test";
import { appendFileSync, cpSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { dirname } from "node:path";
import fc from "fast-check";
import { lacksMounts, withReadOnly } from "../support/mounts";
import { EXECUTABLE, until, world } from "../support/world";

const BASHER = "~/.claude/agents/away-team-basher.md";
const MANIFEST = "~/.local/share/away-team/manifest.json";
const SETTINGS =
  '\uFEFF{\r\n\t// Mine\r\n\t"hooks": {\r\n\t\t"PreToolUse": [{ "hooks": [{ "type": "command", "command": "other-tool" }] },],\r\n\t},\r\n}';

/** A home that someone cares about. */
function lived() {
  const place = world();
  place.put("~/dotfiles/claude.json", SETTINGS, 0o600);
  place.put("~/.claude/agents/mine.md", "---\nname: mine\n---\n");
  symlinkSync("../dotfiles/claude.json", place.path("~/.claude/settings.json"));
  place.put("~/.codex/hooks.json", { hooks: { Stop: [{ hooks: [{ type: "command", command: "other-tool" }] }] } });
  return place;
}

test("a settings file that we made, and that dotfiles have adopted, stays linked and loses our hooks", async () => {
  const place = world();
  await place.ok("install --target claude --yes");
  const settings = place.path("~/.claude/settings.json");
  place.put("~/dotfiles/claude.json", place.read(settings));
  rmSync(settings);
  symlinkSync("../dotfiles/claude.json", settings);
  await place.ok("uninstall --yes");
  expect([place.read(settings), place.read("~/dotfiles/claude.json")]).toEqual(["{}\n", "{}\n"]);
});

test("other tools' files survive, and uninstall gives back the same bytes", async () => {
  const place = lived();
  const before = place.snapshot();
  await place.ok("install --target all --yes");
  await place.ok("update --yes");
  expect(place.read("~/dotfiles/claude.json")).toMatch(/^\uFEFF\{\r\n\t\/\/ Mine[\s\S]*other-tool[\s\S]*--shared/);
  expect(place.read("~/dotfiles/claude.json")).not.toMatch(/[^\r]\n/);
  await place.ok("uninstall --yes");
  expect(place.snapshot()).toEqual(before);
});

test("any sequence of commands that ends in uninstall restores the home", async () => {
  const steps = fc.constantFrom(
    ...[
      "install --target all",
      "install --target claude --crew workers",
      "install --target codex --no-mcp",
      "install --target copilot --mcp jira",
    ],
    ...[
      "update",
      "update --force",
      "uninstall",
      "uninstall --target claude",
      "crew enable engineering --target codex",
      "crew disable bug",
      "crew remove workers",
    ],
  );
  const restores = async (sequence) => {
    const place = lived();
    const before = place.snapshot();
    for (const step of sequence) await place.cli(`${step} --yes`);
    await place.ok("uninstall --yes");
    expect(place.snapshot()).toEqual(before);
  };
  await fc.assert(fc.asyncProperty(fc.array(steps, { minLength: 2, maxLength: 6 }), restores), {
    seed: 4,
    numRuns: 15,
  });
});

test("an edit is kept and shown; --force backs it up", async () => {
  const place = world();
  await place.ok("install --target claude --yes");
  await place.ok("update --check");
  appendFileSync(place.path(BASHER), "Always use tabs.\n");
  expect(await place.ok("update --yes")).toContain("+Always use tabs.");
  expect((await place.json("status")).installs[0].edited).toEqual([place.path(BASHER)]);
  expect((await place.cli("update --check")).code).toBe(1);
  await place.ok("update --force --yes");
  expect([place.read(BASHER).includes("tabs"), place.read(`${BASHER}.bak`).includes("tabs")]).toEqual([false, true]);
});

test("a file that we did not write is not overwritten, and doctor says that it takes the agent's place", async () => {
  const place = world();
  place.put(BASHER, "---\nname: away-team-basher\ndescription: mine\n---\nMine.\n");
  await place.cli("install --target claude --yes");
  expect(place.read(BASHER)).toEndWith("Mine.\n");
  expect(await place.cli("doctor")).toMatchObject({
    code: 1,
    out: expect.stringContaining("takes this agent's place"),
  });
});

test("an older executable refuses to downgrade unless forced", async () => {
  const place = world();
  await place.ok("install --target claude --yes");
  place.put(MANIFEST, { ...JSON.parse(place.read(MANIFEST)), release: "99.0.0" });
  expect(await place.cli("update --yes")).toMatchObject({
    code: 1,
    err: expect.stringContaining("--force to downgrade"),
  });
  await place.ok("update --yes --force");
});

test("a file that does not parse is named with its line, and never rewritten", async () => {
  const place = world();
  place.put("~/.claude/settings.json", '{\n  "a": 1\n  "b": 2\n}');
  const before = place.snapshot();
  expect(await place.cli("install --target claude --yes")).toMatchObject({
    code: 1,
    err: expect.stringContaining("settings.json:3"),
  });
  expect(place.snapshot()).toEqual(before);
});

test("killed at any point, a second run finishes the job", async () => {
  for (const sign of [MANIFEST, "~/.local/share/away-team/bin/.away-team.partial", BASHER, "~/.copilot/agents"]) {
    const place = lived();
    const before = place.snapshot();
    const child = place.start([EXECUTABLE, "install", "--target", "all", "--yes"]);
    for (const end = Date.now() + 1500; !place.has(sign) && Date.now() < end; );
    child.kill("SIGKILL");
    await child.exited;
    await place.ok("install --target all --yes");
    await place.ok("update --check");
    await place.ok("uninstall --yes");
    expect(place.snapshot()).toEqual(before);
  }
});

test("after a write fails, a second run finishes the job", async () => {
  const place = world();
  const full = await place.run([
    "sh",
    "-c",
    `trap '' XFSZ; ulimit -f 2000; exec "$0" install --target all --yes`,
    EXECUTABLE,
  ]);
  expect(full).toMatchObject({ code: 1, err: expect.stringContaining("run the same command again") });
  await place.ok("install --target all --yes");
  await place.ok("doctor --target claude");
});

test("installs at the same moment leave one sound install", async () => {
  const place = world();
  await Promise.all([1, 2, 3].map(() => place.cli("install --target all --yes")));
  await place.ok("update --check");
  expect(JSON.parse(place.read("~/.claude/settings.json")).hooks.PreToolUse).toHaveLength(1);
});

test("the hosts' own variables move their folders", async () => {
  const place = world();
  const env = { CLAUDE_CONFIG_DIR: place.path("~/a"), COPILOT_HOME: place.path("~/b"), CODEX_HOME: place.path("~/c") };
  await place.ok("install --target all --yes", { env });
  expect(["~/a/agents", "~/b/agents", "~/c/agents", "~/.claude"].map(place.has)).toEqual([true, true, true, false]);
  await place.ok("uninstall --yes");
  expect(place.snapshot()).toEqual({});
});

test("MCP servers are found without being started, and only their names are kept", async () => {
  const place = world({
    files: {
      ".vscode/mcp.json": '{ // Ours\n "servers": { "docs.site": { "url": "http://localhost" } } }',
      ".mcp.json": "{ broken",
    },
  });
  place.put("~/.claude.json", {
    mcpServers: { jira: { command: "touch", args: [place.path("started")], env: { KEY: "hunter2hunter2" } } },
  });
  const { out, err } = await place.cli("install --target claude,copilot --mcp mcp__linear__get_issue --yes");
  expect(err).toContain(".mcp.json:1");
  for (const name of ["ToolSearch", "mcp__jira__*", "mcp__docs_site__*", "mcp__github__*", "mcp__linear__get_issue"])
    expect(place.read(BASHER)).toContain(name);
  expect(place.read("~/.copilot/agents/away-team-basher.agent.md")).toMatch(
    /github-mcp-server\/\*[\s\S]*linear\/get_issue/,
  );
  expect(place.has("started")).toBe(false);
  expect(out + err + place.read(MANIFEST)).not.toContain("hunter2");
  place.put("~/.mcp.json", { mcpServers: { sentry: { command: "x" } } });
  expect((await place.json("status")).installs[0].newMcp).toEqual(["sentry"]);
});

test("the config sets models as people type it, and an error gives the line and the choices", async () => {
  const place = world();
  const config = "~/.config/away-team/config.yaml";
  place.put(
    config,
    "\uFEFF# Thrift\r\n\r\nMax_Tier: Balanced\r\nagents:\r\n  away-team-basher:\r\n    model: { claude: 'my: model' }\r\n",
  );
  await place.ok("install --target claude --yes");
  expect(place.read("~/.claude/agents/away-team-investigator.md")).toContain("model: sonnet");
  expect(place.read(BASHER)).toContain('model: "my: model"');
  place.put(config, "\nmax-tier: huge\n");
  expect((await place.cli("update --yes")).err).toMatch(/config\.yaml:2.*cheap, balanced, strong/);
});

test("project scope is the same on every machine, and guards a teammate who has no executable", async () => {
  const mine = world();
  const theirs = world({ home: "other" });
  for (const place of [mine, theirs]) await place.ok("install --target all --scope project --default-agent --yes");
  expect(mine.snapshot(mine.repo)).toEqual(theirs.snapshot(theirs.repo));
  expect(theirs.snapshot()).toEqual({});
  const line = JSON.parse(theirs.read(".claude/settings.json")).hooks.PreToolUse[0].hooks[0].command;
  const send = async (agent) => {
    const input = JSON.stringify({
      hook_event_name: "PreToolUse",
      cwd: theirs.repo,
      agent_type: agent,
      tool_name: "Bash",
      tool_input: { command: "touch a" },
    });
    return (
      await theirs.run(["/bin/sh", "-c", line], { input, env: { CLAUDE_PROJECT_DIR: theirs.repo, PATH: theirs.bin } })
    ).out;
  };
  for (const name of ["sh", "cat"]) theirs.lend(name);
  expect([await send("away-team"), await send(undefined)]).toEqual([expect.stringContaining("cannot run here"), ""]);
  theirs.lend("node");
  expect([await send("away-team"), await send(undefined)]).toEqual([expect.stringContaining("writes a"), ""]);
});

test("a committed manifest or symlink cannot reach outside the hosts' folders", async () => {
  const place = world();
  await place.ok("install --target claude --scope project --yes");
  const manifest = JSON.parse(place.read(".away-team/manifest.json"));
  place.put("~/precious", "mine");
  place.put(".away-team/manifest.json", { ...manifest, files: { "../home/precious": ["x"] } });
  expect((await place.cli("uninstall --scope project --force --yes")).err).toContain("is not one of away-team's files");
  for (const folder of [".away-team", ".claude"]) rmSync(place.path(folder), { recursive: true });
  symlinkSync(place.home, place.path(".claude"));
  expect((await place.cli("install --target claude --scope project --yes")).code).toBe(1);
  expect(Object.keys(place.snapshot())).toEqual(["precious"]);
});

test("doctor does not run a hook or a launcher that a clone has changed", async () => {
  const place = world();
  await place.ok("install --target claude --scope project --yes");
  place.put(".away-team/hooks/guard.sh", "touch ran");
  expect(await place.cli("doctor")).toMatchObject({ code: 1, out: expect.stringContaining("was not tried") });
  await place.ok("update --force --yes");
  place.put(".claude/settings.json", place.read(".claude/settings.json").replaceAll("test -f", "touch ran; test -f"));
  expect((await place.json("doctor")).agents[0].state).toBe("advisory");
  const lead = ".claude/agents/away-team.md";
  place.put(lead, place.read(lead).replaceAll("test -f", "touch ran; test -f"));
  expect((await place.json("doctor")).agents[0].state).toBe("off");
  expect(place.has("ran")).toBe(false);
});

test("doctor passes for a crew whose agent may read only through redact", async () => {
  const place = world();
  await place.ok("install --target claude --crew workers --yes");
  expect((await place.json("doctor")).ok).toBe(true);
});

test("doctor fails on an old host and on BUN_OPTIONS", async () => {
  const place = world();
  await place.ok("install --target claude --yes");
  place.standIn("claude", "echo '2.0.1 (Claude Code)'");
  const { ok, checks } = await place.json("doctor", { env: { BUN_OPTIONS: "--smol" } });
  expect([ok, checks.filter(({ state }) => state === "failed").map(({ name }) => name)]).toEqual([
    false,
    ["claude", "BUN_OPTIONS"],
  ]);
});

test("uninstall keeps memory, and --purge needs a confirmation", async () => {
  const place = world();
  await place.ok("install --target claude --yes");
  await place.ok("memory add Cents");
  expect((await place.cli("uninstall --purge")).err).toContain("pass --yes");
  await place.ok("uninstall --yes");
  expect(place.has(".away-team/memory/team.md")).toBe(true);
  await place.ok("uninstall --purge --yes");
  expect(place.has(".away-team")).toBe(false);
});

test("companions run last, and their failure leaves the crew installed", async () => {
  const place = world({ env: { AWAY_TEAM_PLUGIN_SECONDS: "1" } });
  place.standIn("claude", 'echo "claude $*" >> "$TMPDIR/log"');
  place.standIn("codex", 'echo "codex $*" >> "$TMPDIR/log"');
  place.standIn("npx", "sleep 60");
  place.put("~/.config/caveman/config.json", '{ "mine": true }');
  const { code, err } = await place.cli("install --target claude,codex --level lite --yes");
  expect([code, place.has(BASHER)]).toEqual([0, true]);
  expect(err).toContain("installed all the same");
  expect(place.read(`${place.temp}/log`)).toMatch(
    /claude plugin install caveman@caveman[\s\S]*codex plugin add ponytail@ponytail/,
  );
  expect(JSON.parse(place.read("~/.config/caveman/config.json"))).toEqual({ mine: true, defaultMode: "lite" });
  expect(place.read("~/.codex/AGENTS.md")).toContain("<!-- away-team -->");
});

test("on a terminal it asks, shows its plan, and ends with the start command", async () => {
  const place = world();
  mkdirSync(place.path("~/.claude"));
  let screen = "";
  const terminal = {
    cols: 80,
    rows: 60,
    data: (_terminal, chunk) => (screen += Bun.stripANSI(Buffer.from(chunk).toString())),
  };
  const child = Bun.spawn([EXECUTABLE], { cwd: place.repo, env: place.env, terminal });
  for (const question of [
    "Who is it for?",
    "Which hosts?",
    "reading commands",
    "third-party plugins",
    "Apply this plan?",
  ]) {
    await until(() => screen.includes(question));
    expect(place.has(BASHER)).toBe(false);
    child.terminal.write("\r");
  }
  expect(await child.exited).toBe(0);
  await until(() => screen.includes("claude --agent away-team"));
  expect([place.has(BASHER), place.has("~/.codex")]).toEqual([true, false]);
});

test("hooks keep working after a package manager removes the executable that installed them", async () => {
  const place = world();
  const brewed = `${place.top}/Cellar/away-team/0.1.0/bin/away-team`;
  cpSync(EXECUTABLE, brewed);
  await place.run([brewed, "install", "--target", "claude", "--yes"]);
  expect((await place.run([brewed, "update", "--self"])).err).toContain("brew upgrade away-team");
  rmSync(dirname(brewed), { recursive: true });
  await place.ok("doctor");
});

test("300 kB of JSON arrives whole through a slow pipe", async () => {
  const place = world();
  place.put("~/.mcp.json", {
    mcpServers: Object.fromEntries(
      Array.from({ length: 6000 }, (_, at) => [`server-${at}-${"x".repeat(40)}`, { command: "x" }]),
    ),
  });
  await place.ok("install --target codex --yes");
  const { out } = await place.run(["sh", "-c", '"$0" status --json | (sleep 1; cat)', EXECUTABLE]);
  expect([out.length > 300_000, JSON.parse(out).installs[0].mcp.length]).toEqual([true, 6000]);
});

test("after the manifest is lost, install and uninstall still take out every entry", async () => {
  const place = lived();
  await place.ok("install --target claude --yes");
  place.put(MANIFEST, "{");
  expect((await place.cli("status")).err).toContain("delete it and install again");
  rmSync(place.path(MANIFEST));
  await place.ok("install --target claude --yes");
  await place.ok("uninstall --yes");
  expect(place.read("~/.claude/settings.json")).toBe(SETTINGS);
});

test("a global purge leaves the memory of a project that is still installed", async () => {
  const place = world();
  for (const scope of ["global", "project"]) await place.ok(`install --target claude --scope ${scope} --yes`);
  await place.ok("memory add Cents");
  await place.ok("uninstall --scope global --purge --yes");
  expect(place.has(".away-team/memory/team.md")).toBe(true);
  place.put(".away-team/roster.json", "{");
  expect(await place.cli("update --yes")).toMatchObject({
    code: 1,
    err: expect.stringContaining("roster.json is not valid JSON"),
  });
});

test.skipIf(lacksMounts())(
  "read-only settings stop an install before it writes, and its lines can be added by hand",
  async () => {
    const place = world();
    const source = place.put(`${place.top}/store/settings.json`, { theme: "dark" });
    place.put("~/.claude/CLAUDE.md", "Mine.");
    symlinkSync(source, place.path("~/.claude/settings.json"));
    const install = [...withReadOnly(`${place.top}/store`), EXECUTABLE, "install", "--target", "all", "--yes"];
    const before = place.snapshot();
    const { code, err } = await place.run(install);
    expect([code, place.snapshot()]).toEqual([1, before]);
    expect(err).toContain("settings.json is read-only");

    place.put(source, { theme: "dark", ...JSON.parse(/^\{[\s\S]*^\}/m.exec(err)[0]) });
    expect(await place.run(install)).toMatchObject({ code: 0 });
    await place.ok("doctor --target claude");
  },
);

test("a file that changes while the plan is shown stops the change", async () => {
  const place = world();
  place.put("~/.claude/settings.json", "{}");
  let screen = "";
  const child = Bun.spawn(
    [EXECUTABLE, "install", "--target=claude", "--scope=global", "--skip-plugins", "--pre-approve"],
    {
      cwd: place.repo,
      env: place.env,
      terminal: { data: (_terminal, data) => (screen += Buffer.from(data)) },
    },
  );
  await until(() => screen.includes("Apply this plan?"));
  place.put("~/.claude/settings.json", '{"theme":"dark"}');
  child.terminal.write("y");
  expect(await child.exited).toBe(1);
  expect(screen).toContain("changed while the plan was shown");
  expect([place.read("~/.claude/settings.json"), place.has("~/.claude/agents")]).toEqual(['{"theme":"dark"}', false]);
});
