import { describe, expect, test } from "bun:test";
import { DIAGNOSIS, FIX_REPORT } from "../support/shop";
import { descendants, EXECUTABLE, isAlive, until } from "../support/world";
import { HOSTS, lab } from "./lab";
import { delegate, proving, shell } from "./lab/script";

const gated = (own) => ({
  main: [
    delegate("away-team-investigator", "find"),
    "Found it.\n\n**Gate:** Shall I fix it?",
    delegate("away-team-basher", "fix", "@diagnosis"),
    "Fixed.",
  ],
  find: [shell("grep -n 'at = 1' src/cart.js"), shell('echo probe > "$TMPDIR/probe.txt"'), DIAGNOSIS],
  fix: [...proving(own), `${FIX_REPORT}\nSubject: Count the first item`],
});

const eventsOf = (out) => Bun.JSONL.parse(out);

describe.each(HOSTS)("run on %s", (host) => {
  test.each(["global", "project"])("stops at a gate, resumes, and costs what was billed (%s scope)", async (scope) => {
    const shop = await lab(host, { install: `--scope ${scope}` });
    shop.commit({}, "Add the crew");
    shop.git("config", "away-team.fenceAllow", shop.temp);
    shop.lend("away-team", EXECUTABLE);
    shop.model.scenario = gated("away-team");
    const request = "@@main $(touch pwned) `touch pwned` 'it' \"fails\"\n--help";
    const first = eventsOf(await shop.ok("run --json", { input: request }));
    expect(shop.seen("main").first.text).toContain(request);
    expect(shop.has("pwned")).toBe(false);
    expect(first[0]).toMatchObject({ type: "start", host, crew: "bug" });
    expect(first).toContainEqual({ type: "agent", agent: "away-team-investigator" });
    expect(first).toContainEqual(expect.objectContaining({ type: "step", agent: "away-team-investigator" }));
    expect(first.at(-1)).toMatchObject({ outcome: "gate", question: "Shall I fix it?" });
    expect(await Bun.file(`${shop.temp}/probe.txt`).text()).toBe("probe\n");

    const out = await shop.ok(["run", "--resume", first[0].conversation, "yes"]);
    expect(out).toMatch(/Fixed\.[\s\S]*basher[\s\S]* tokens/);
    expect(shop.seen("fix").first.text).toContain(DIAGNOSIS);
    expect(shop.git("log", "-1", "--format=%s")).toBe("Count the first item");

    const { total, agents } = await shop.json("cost");
    const billed = (kind) => shop.model.requests.reduce((sum, request) => sum + request.billed[kind], 0);
    expect(total).toMatchObject({ input: billed("input"), cached: billed("cached"), output: billed("output") });
    expect(agents.map(({ agent }) => agent).sort()).toEqual([
      "away-team",
      "away-team-basher",
      "away-team-investigator",
    ]);
    expect(agents.filter(({ belowTier }) => belowTier)).toEqual([]);
  });

  test("pushes only with --push", async () => {
    const shop = await lab(host);
    const remote = `${shop.temp}/remote.git`;
    shop.git("init", "-q", "--bare", remote);
    shop.git("remote", "add", "origin", remote);
    const scenario = {
      main: [delegate("away-team-pr-writer", "pr", FIX_REPORT), "Done."],
      pr: [shell("git push origin HEAD:fix"), "Done."],
    };
    Object.assign(shop.model, { scenario, requests: [] });
    await shop.ok("run @@main");
    expect(shop.seen("pr").results[0]).toContain("in this unattended run, has edit access");
    expect(shop.git("ls-remote", "origin")).toBe("");
    shop.model.requests = [];
    await shop.ok("run --push @@main");
    expect(shop.git("ls-remote", "origin")).toContain("refs/heads/fix");
  });

  test("Ctrl-C ends the host and what it started", async () => {
    const shop = await lab(host);
    shop.git("config", "away-team.fenceAllow", shop.temp);
    shop.model.scenario = {
      main: [delegate("away-team-investigator", "find"), "Done."],
      find: [shell('touch "$TMPDIR/began"; sleep 271')],
    };
    const child = shop.start([EXECUTABLE, "run", "@@main"]);
    await until(() => shop.has(`${shop.temp}/began`));
    const tree = descendants(child.pid);
    expect(tree.length).toBeGreaterThan(1);
    child.kill("SIGINT");
    expect(await child.exited).toBe(130);
    await until(() => !tree.some(isAlive));
  });

  test("says when the host is logged out, and when time runs out", async () => {
    const shop = await lab(host, { env: { CLAUDE_CODE_MAX_RETRIES: "0" } });
    const refusal = () =>
      Response.json({ error: { type: "authentication_error", message: "Invalid API key" } }, { status: 401 });
    shop.model.scenario = { main: Array(20).fill(refusal), slow: [() => new Promise(() => {})] };
    expect(await shop.cli("run @@main")).toMatchObject({
      code: 1,
      err: expect.stringContaining("is not logged in. Run"),
    });
    expect(await shop.cli("run --timeout 2 @@slow")).toMatchObject({
      code: 124,
      err: expect.stringContaining("time limit"),
    });
  });

  test("doctor agrees with the host, and run refuses while the guard is off", async () => {
    const shop = await lab(host);
    expect(await shop.json("doctor")).toMatchObject({ ok: true });
    await shop.ok("update --yes");
    expect((await shop.cli("doctor")).code).toBe(0);
    const approvals = host === "codex" ? ["~/.codex/config.toml", "~/.codex/away-team.config.toml"] : [];
    for (const file of approvals) shop.put(file, shop.read(file).replaceAll("sha256:", "sha256:0"));
    shop.put(".claude/settings.json", { disableAllHooks: true });
    shop.env.OPENCODE_PURE = "1";

    await shop.play({
      main: [delegate("away-team-investigator", "find"), "Done."],
      find: [shell("echo x > unguarded.txt"), DIAGNOSIS],
    });
    expect(shop.has("unguarded.txt")).toBe(true);
    const { ok, agents } = await shop.json("doctor");
    expect([ok, agents.find(({ agent }) => agent === "away-team-investigator").state]).toEqual([false, "off"]);
    expect(await shop.cli("run hello")).toMatchObject({ code: 1, err: expect.stringContaining("The guard is off") });
  });
});
