import { describe, expect, test } from "bun:test";
import { chmodSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { denial, hookAnswer, toolCall } from "../support/hook";
import { DIAGNOSIS, SHOP } from "../support/shop";
import { EXECUTABLE, lacks, ROOT, world } from "../support/world";

const INVESTIGATOR = "away-team-investigator";

test.each(["guard-cases", "guard-world"])("every labelled case in %s gets its verdict", async (name) => {
  const cases = Bun.JSONL.parse(readFileSync(join(ROOT, `test/fixtures/${name}.jsonl`)));
  const place = world({ env: { TMPDIR: "/tmp" } });
  const wrong = [];
  for (const { id, role, tool, input, want, cwd = "/home/dev/project" } of cases) {
    const agent = role.startsWith("away-team") ? role : `away-team-${role}`.replace("-orchestrator", "");
    const reason = await denial(place, toolCall(agent, { tool_name: tool, tool_input: input }, { cwd }));
    if ((reason ? "deny" : "allow") !== want || reason?.split("\n").length > 2) wrong.push(id);
  }
  expect(wrong).toEqual([]);
});

test.each([
  ["a command of over 1 MB", `echo ${"x".repeat(1_100_000)}`],
  ["5,000 nested substitutions", `echo ${"$(".repeat(5000)}ls${")".repeat(5000)}`],
  ["a quote that never closes", "echo 'x"],
])("%s is denied, for a crew agent only", async (_name, command) => {
  const place = world();
  expect(await denial(place, toolCall(INVESTIGATOR, command))).toContain("cannot be checked");
  expect(await denial(place, toolCall("Explore", command), ["--shared", "global"])).toBeUndefined();
});

test.each([
  ["breaks off", '{"tool_name":'],
  ["sends nothing", ""],
])("input that %s and never closes is denied", async (_name, sent) => {
  const child = world().start([EXECUTABLE, "guard", "--agent", INVESTIGATOR], { stdin: "pipe" });
  child.stdin.write(sent);
  child.stdin.flush();
  expect(await child.stdout.text()).toContain('"deny"');
});

describe.each([
  ["the executable", [EXECUTABLE, "guard"]],
  ["the script", [Bun.which("node"), join(ROOT, "hooks/guard.mjs")]],
])("%s reads a payload whole", (_name, argv) => {
  const payload = (place, padding) =>
    Buffer.from(JSON.stringify(toolCall(INVESTIGATOR, `echo ${padding} > é.txt`, { cwd: place.repo })));

  test("when it comes in pieces, cut inside a character", async () => {
    const place = world();
    const child = place.start(argv, { stdin: "pipe" });
    const bytes = payload(place, "a");
    const cut = bytes.indexOf("é") + 1;
    child.stdin.write(bytes.subarray(0, cut));
    await child.stdin.flush();
    await Bun.sleep(150);
    child.stdin.write(bytes.subarray(cut));
    child.stdin.end();
    expect(await child.stdout.text()).toContain("writes é.txt");
  });

  test("when it is a long file", async () => {
    const place = world();
    const stdin = Bun.file(place.put("~/payload.json", payload(place, "é".repeat(50_000))));
    expect(await place.start(argv, { stdin }).stdout.text()).toContain("writes é.txt");
  });
});

test("a shared hook waits for input that comes late", async () => {
  const place = world();
  const child = place.start([EXECUTABLE, "guard", "--host", "codex", "--shared", "global"], { stdin: "pipe" });
  await Bun.sleep(1500);
  child.stdin.write(JSON.stringify(toolCall(INVESTIGATOR, "touch a", { cwd: place.repo })));
  child.stdin.flush();
  expect(await child.stdout.text()).toContain("writes a");
});

test.each([
  ["a misspelt key", "gaurd: { deny: { commands: [ls] } }"],
  ["a second block", "guard: { deny: { commands: [ls] } }\nguard: {}"],
  ["a second document", "max-tier: cheap\n---\nguard: { deny: { commands: [ls] } }"],
  ["a stray colon", "guard:\n  deny:\n    commands:\n      - ls:"],
  ["a link to nothing", undefined],
])("a config with %s drops no rule in silence", async (_name, text) => {
  const place = world();
  const file = place.put("~/.config/away-team/config.yaml", text ?? "");
  if (!text) rmSync(file);
  if (!text) symlinkSync("moved", file);
  expect(await denial(place, toolCall(INVESTIGATOR, "ls"))).toContain("config.yaml");
});

test("a config that PowerShell saved as UTF-16 keeps its rules", async () => {
  const place = world();
  place.put("~/.config/away-team/config.yaml", Buffer.from("\uFEFFguard: { deny: { commands: [ls] } }\r\n", "utf16le"));
  const said = (command) => denial(place, toolCall(INVESTIGATOR, command));
  expect([await said("ls"), await said("pwd")]).toEqual([expect.any(String), undefined]);
});

test("a payload with no agent passes a shared hook, and fails an agent's own", async () => {
  const place = world();
  const call = toolCall(undefined, "rm -rf src");
  expect(await denial(place, call, ["--shared", "global"])).toBeUndefined();
  expect(await denial(place, call, ["--agent", "away-team"])).toContain("look access");
});

test("a repository's bunfig.toml and .env are not read", async () => {
  const place = world({
    files: {
      "bunfig.toml": 'preload = ["./preload.js"]',
      "preload.js": 'require("fs").writeFileSync("ran", "")',
      ".env": "AWAY_TEAM_ACCESS_LIMIT=look",
    },
  });
  expect(await denial(place, toolCall(INVESTIGATOR, "npm test"))).toBeUndefined();
  expect(place.has("ran")).toBe(false);
});

test("a repository under the temp folder is protected, through a symlink too", async () => {
  const place = world();
  symlinkSync(place.repo, join(place.temp, "link"));
  const ask = (path) => denial(place, toolCall(INVESTIGATOR, `echo x > ${path}`), [], { env: { TMPDIR: place.top } });
  expect(await ask(`${place.temp}/a`)).toBeUndefined();
  expect(await ask(`${place.repo}/a`)).toContain("writes a");
  expect(await ask(`${place.temp}/link/a`)).toContain("writes a");
});

test("MCP tools are judged by their verb, on each wire", async () => {
  const place = world();
  const claude = (name, input = {}) =>
    denial(place, toolCall(INVESTIGATOR, { tool_name: `mcp__github__${name}`, tool_input: input }));
  expect([await claude("get_issue"), await claude("issue_write", { method: "create" })]).toEqual([
    undefined,
    undefined,
  ]);
  expect(await claude("issue_write", { method: "update" })).toBeDefined();
  expect(await claude("add_issue_comment")).toBeDefined();
  const copilot = (toolName) =>
    hookAnswer(place, { timestamp: 1, toolName, toolArgs: {}, agentType: INVESTIGATOR }, ["--host", "copilot"]);
  expect(await copilot("azure-devops-wit_get_work_item")).toBeUndefined();
  expect(await copilot("azure-devops-update_issue")).toMatchObject({ permissionDecision: "deny" });
});

test("the user's config allows and denies; a repository's only denies; a broken one fails closed", async () => {
  const place = world({
    files: { ".away-team/config.yaml": "guard:\n  allow:\n    commands: [touch]\n  deny:\n    commands: [npm test]\n" },
  });
  place.put("~/.config/away-team/config.yaml", "\uFEFF# Mine\r\nGuard:\r\n  Allow:\r\n    commands: [make fmt]\r\n");
  const ask = (command) => denial(place, toolCall(INVESTIGATOR, command));
  expect(await ask("make fmt")).toBeUndefined();
  expect(await ask("touch a")).toContain("writes a");
  expect(await ask("npm test")).toContain("denied by the away-team config");
  place.put("~/.config/away-team/config.yaml", "guard: [");
  expect(await ask("ls")).toMatch(/config.yaml:1: /);
  expect((await place.cli("explain ls")).err).toMatch(/^error: .*config.yaml:1: .*\n$/);
});

test("explain shows the same reasoning", async () => {
  const place = world();
  const { allowed, reason } = await place.json(["explain", "--agent", "investigator", "npm test > out.log"]);
  expect([allowed, reason]).toEqual([false, await denial(place, toolCall(INVESTIGATOR, "npm test > out.log"))]);
});

test.each([
  ["deleted", rmSync],
  ["not executable", (file) => chmodSync(file, 0o644)],
])("with the executable %s, crew agents are refused, others work, and doctor fails", async (_name, damage) => {
  const place = world({ home: "Zoë O'Neil (Ext)" });
  await place.ok("install --target claude,copilot,codex --yes");
  const line = JSON.parse(place.read("~/.codex/hooks.json")).hooks.PreToolUse[0].hooks[0].command;
  const send = (agent) =>
    place.run(["sh", "-c", line], { input: JSON.stringify(toolCall(agent, "touch a", { cwd: place.repo })) });
  expect((await send(INVESTIGATOR)).out).toContain('"deny"');
  damage(place.installed);
  expect([(await send(INVESTIGATOR)).code, (await send("default")).code]).toEqual([2, 0]);
  expect((await place.json("doctor")).agents.filter(({ state }) => state !== "off")).toEqual([]);
  await place.ok("update --yes");
  await place.ok("doctor --target claude,copilot");
});

test.skipIf(lacks("pwsh"))("the PowerShell hook lines run as written", async () => {
  const place = world({ home: "Zoë O'Neil (Ext)" });
  await place.ok("install --target copilot --yes");
  await place.ok("install --target copilot --scope project --yes");
  place.lend("node");
  const input = JSON.stringify({
    timestamp: 1,
    cwd: place.repo,
    toolName: "powershell",
    toolArgs: { command: "ni a" },
    agentType: INVESTIGATOR,
  });
  for (const file of ["~/.copilot/hooks/away-team.json", ".github/hooks/away-team.json"]) {
    const line = JSON.parse(place.read(file)).hooks.preToolUse[0].powershell;
    const { out } = await place.run([Bun.which("pwsh"), "-NoProfile", "-Command", line], {
      input,
      env: { DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1" },
    });
    expect(JSON.parse(out).permissionDecision).toBe("deny");
  }
});

test("a project's hook does without an away-team on PATH that cannot start", async () => {
  const place = world();
  await place.ok("install --target claude --scope project --yes");
  place.lend("node");
  place.standIn("away-team", "echo 'No version is set for this shim'; exit 126");
  const line = JSON.parse(place.read(".claude/settings.json")).hooks.PreToolUse[0].hooks[0].command;
  const input = JSON.stringify(toolCall(INVESTIGATOR, "touch a", { cwd: place.repo, agent_id: "a" }));
  for (const shell of ["sh", "bash"]) {
    const { out } = await place.run([shell, "-c", line], { input, env: { CLAUDE_PROJECT_DIR: place.repo } });
    expect(JSON.parse(out).hookSpecificOutput.permissionDecision).toBe("deny");
  }
});

test("a hand-back is never denied, and it is the report that counts", async () => {
  const place = world({ files: SHOP });
  place.put("~/.config/away-team/config.yaml", "agents:\n  away-team-investigator:\n    budget: 1\n");
  const ask = (call) => denial(place, toolCall(INVESTIGATOR, call, { agent_id: "a" }));
  expect([await ask("ls"), await ask("ls")]).toEqual([undefined, expect.stringContaining("return Blocked now")]);
  expect(await ask({ tool_name: "SubagentHandback", tool_input: { message: DIAGNOSIS } })).toBeUndefined();
  const stop = { hook_event_name: "SubagentStop", agent_id: "a", last_assistant_message: "Handed back." };
  expect(await hookAnswer(place, toolCall(INVESTIGATOR, stop), ["--shared", "global"])).toBeUndefined();
  expect(await place.ok("reports diagnosis")).toBe(`${DIAGNOSIS}\n`);
});

test("with no state folder an agent may only read, and doctor fails", async () => {
  const place = world();
  place.put("~/.local/state", "a file, not a folder");
  expect(await denial(place, toolCall(INVESTIGATOR, "ls", { agent_id: "a" }))).toBeUndefined();
  expect(await denial(place, toolCall("away-team-basher", "rm a", { agent_id: "a" }))).toContain(
    "cannot keep its records",
  );
  await place.ok("install --target claude --yes");
  expect((await place.json("doctor")).agents.map(({ state }) => state)).not.toContain("enforced");
});

test("the current branch is not pushed if it is main", async () => {
  const place = world();
  const ask = (command) => denial(place, toolCall("away-team-pr-writer", command));
  for (const command of ["git push", "git push -u origin HEAD", "git push origin $(git branch --show-current)"])
    expect(await ask(command)).toContain("main branch");
  expect(await ask("git switch -c fix && git push -u origin HEAD")).toBeUndefined();
  place.git("switch", "-c", "fix");
  expect(await ask("git push")).toBeUndefined();
});

test("a denial of the wrong shape fails closed", async () => {
  const place = world();
  place.put("~/.config/away-team/config.yaml", "guard: { deny: [npm test] }");
  expect(await denial(place, toolCall(INVESTIGATOR, "npm test"))).toContain("the keys are commands, tools");
});

test("a worker or a specialist cannot start another agent", async () => {
  const place = world();
  const call = { tool_name: "Agent", tool_input: { subagent_type: "general-purpose", prompt: "Edit it" } };
  for (const agent of ["away-team-scout", INVESTIGATOR])
    expect(await denial(place, toolCall(agent, call, { agent_id: "a" }))).toContain("may not delegate");
});

test("on Node, the script gives an agent its notes", async () => {
  const place = world({ files: { ".away-team/memory/team.md": "- Money is whole cents\n" } });
  const start = { hook_event_name: "SubagentStart", agent_id: "a", cwd: place.repo };
  const input = JSON.stringify(toolCall(INVESTIGATOR, start));
  const { out } = await place.run([Bun.which("node"), join(ROOT, "hooks/guard.mjs")], { input });
  expect(out).toContain("decision: Money is whole cents");
});
