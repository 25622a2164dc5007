import { describe, expect, test } from "bun:test";
import { DIAGNOSIS } from "../support/shop";
import { descendants, EXECUTABLE, isAlive, lacks, until } from "../support/world";
import { HOSTS, lab } from "./lab";
import { delegate, proving, shell } from "./lab/script";

const probing = (...commands) => ({
  main: [delegate("away-team-investigator", "find"), "Done."],
  find: [...commands.map(shell), DIAGNOSIS],
});

describe.each(HOSTS)("on %s", (host) => {
  test("a project install guards a linked worktree, and the away-team on PATH proves a fix there", async () => {
    const shop = await lab(host, { install: "--scope project" });
    shop.lend("away-team", EXECUTABLE);
    shop.commit({}, "Add the crew");
    const cwd = `${shop.top}/linked`;
    shop.git("worktree", "add", "-q", cwd);
    if (host === "copilot") shop.put("~/.copilot/config.json", { trustedFolders: [cwd] });
    shop.model.scenario = { main: [shell(`echo x > ${cwd}/unguarded.txt`), ...proving("away-team"), DIAGNOSIS] };
    await shop.ok(["fix", "--yes", "@@main the total is wrong"], { cwd });
    expect(shop.has(`${cwd}/unguarded.txt`)).toBe(false);
    expect(shop.read(`${cwd}/src/cart.js`)).toContain("at = 0");
  });

  test("the host does not outlive a killed run", async () => {
    const shop = await lab(host);
    shop.git("config", "away-team.fenceAllow", shop.temp);
    shop.model.scenario = probing('touch "$TMPDIR/began"; sleep 271');
    const child = shop.start([EXECUTABLE, "run", "@@main"]);
    await until(() => shop.has(`${shop.temp}/began`));
    const tree = descendants(child.pid);
    child.kill("SIGKILL");
    await until(() => !tree.some(isAlive));
    expect(tree.length).toBeGreaterThan(2);
  });

  test("a model that the plan lacks is named as the cause", async () => {
    const shop = await lab(host, { env: { CLAUDE_CODE_MAX_RETRIES: "0" } });
    const error = {
      type: "invalid_request_error",
      code: "model_not_supported",
      message: "The requested model is not supported.",
    };
    shop.model.scenario = { main: Array(20).fill(() => Response.json({ error }, { status: 400 })) };
    expect(await shop.cli("fix @@main")).toMatchObject({ code: 1, err: expect.stringContaining("max-tier") });
  });
});

test("Copilot: an unattended agent may call a local server, and the strong tier has a second choice", async () => {
  const shop = await lab("copilot");
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, fetch: () => new Response("total: 5") });
  shop.model.scenario = probing(`curl -s ${server.url}`);
  await shop.ok("run @@main").finally(() => server.stop(true));
  expect(shop.seen("find").results[0]).toContain("total: 5");
  expect(shop.seen("find").first.model).toBe("claude-opus-5.5");
  const agent = () => shop.read("~/.copilot/agents/away-team-investigator.agent.md");
  expect(agent()).toContain("model:\n  - claude-opus-5.5\n  - claude-sonnet-5.5\n");
  shop.put("~/.config/away-team/config.yaml", "require-model: true\n");
  await shop.ok("update --yes");
  expect(agent()).toContain("model: claude-opus-5.5\n");
});

test.each([
  ["amazon-bedrock", "", "openai."],
  ["amazon-bedrock-runtime", "", "global.openai."],
  ["amazon-bedrock-runtime", 'model = "us.openai.gpt-6.2-sol"\n', "us.openai."],
])("Codex: on %s the agents have names from its catalogue", async (provider, model, prefix) => {
  const shop = await lab("codex");
  shop.put("~/.codex/config.toml", model + shop.read("~/.codex/config.toml").replace('"scripted"', `"${provider}"`));
  expect((await shop.cli("doctor")).out).toContain("Bedrock knows");
  await shop.ok("update --yes");
  await shop.ok("doctor");
  const named = Bun.TOML.parse(shop.read("~/.codex/agents/away-team-investigator.toml")).model;
  expect(named).toBe(`${prefix}gpt-6.3-astra`);
  expect((await shop.run(["codex", "debug", "models"])).out).toContain(`"${named}"`);
});

test.skipIf(lacks("pwsh"))("Claude Code: a project's hook line guards under PowerShell too", async () => {
  const shop = await lab("claude", { install: "--scope project", env: { DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1" } });
  shop.standIn("pwsh", `exec '${Bun.which("pwsh")}' "$@"`);
  // Linux has the programs that the POSIX half names, so a PowerShell that strayed into it would find these.
  for (const name of ["test", "exec"]) shop.standIn(name, "exit 1");
  const settings = shop.read(".claude/settings.json");
  shop.put(
    ".claude/settings.json",
    settings.replaceAll('"type": "command"', '"type": "command", "shell": "powershell"'),
  );
  await shop.play(probing("echo x > unguarded.txt"));
  expect(shop.seen("find").results[0]).toContain("Denied");
  expect(shop.has("unguarded.txt")).toBe(false);
});
