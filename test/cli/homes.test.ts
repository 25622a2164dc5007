import { expect, test } from "bun:test";
import { cpSync, mkdirSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { world } from "../support/world";

const SETTINGS = ".claude/settings.json";
const MANIFEST = ".local/share/away-team/manifest.json";

/** A small generator, so that a seed names one story. */
function dice(seed) {
  let state = seed * 7919;
  return (sides) => {
    state = (state * 48271) % 2147483647;
    return state % sides;
  };
}

test.each([1, 2, 3, 4, 5, 6])("uninstall leaves the user's own, in a home with story %d", async (seed) => {
  const place = world();
  const roll = dice(seed);
  let home = place.home;
  const cli = (args) => place.ok(args, { env: { HOME: home } });
  const owned = { "CLAUDE.md": "Mine.\n" };
  const hooks = [];
  const others = new Map();
  const moves = {
    link() {
      if (place.has(join(home, "dotfiles"))) return;
      renameSync(join(home, ".claude"), join(home, "dotfiles"));
      symlinkSync("dotfiles", join(home, ".claude"));
    },
    move(step) {
      renameSync(home, `${place.top}/moved ${step}`);
      others.set(home, undefined);
      home = `${place.top}/moved ${step}`;
    },
    copy(step) {
      cpSync(home, `${place.top}/copy${step}`, { recursive: true, verbatimSymlinks: true });
      others.set(home, place.snapshot(home));
      home = `${place.top}/copy${step}`;
    },
    addHook(step) {
      const settings = JSON.parse(place.read(join(home, SETTINGS)));
      hooks.push({ type: "command", command: `notify ${step}` });
      settings.hooks.Stop[0].hooks.push(hooks.at(-1));
      place.put(join(home, SETTINGS), settings);
    },
    addAgent(step) {
      owned[`agents/mine-${step}.md`] = "Mine too.\n";
      place.put(join(home, `.claude/agents/mine-${step}.md`), "Mine too.\n");
    },
    async update() {
      await cli("update --yes");
      expect(place.read(join(home, ".claude/agents/away-team.md"))).toContain(`${home}/.local/share`);
    },
  };
  place.put("~/.claude/CLAUDE.md", owned["CLAUDE.md"]);
  place.put(`~/${SETTINGS}`, { model: "opus" });
  await cli("install --target all --yes");
  for (let step = 0; step < 6; step++) await Object.values(moves)[roll(6)](step);
  await cli("uninstall --yes");

  const left = place.snapshot(home);
  expect(Object.keys(left).filter((name) => /away-team|\.bak/.test(name))).toEqual([]);
  for (const [name, text] of Object.entries(owned)) expect(place.read(join(home, ".claude", name))).toBe(text);
  const stop = hooks.length > 0 && { hooks: { Stop: [{ hooks }] } };
  expect(JSON.parse(place.read(join(home, SETTINGS)))).toEqual({ model: "opus", ...stop });
  for (const [other, before] of others) expect(place.has(other) ? place.snapshot(other) : undefined).toEqual(before);
});

test("a copy of a home with a version 1 manifest is uninstalled, and the first home is not", async () => {
  const place = world();
  await place.ok("install --target copilot --yes");
  const relative = place.read(`~/${MANIFEST}`);
  place.put(`~/${MANIFEST}`, relative.replaceAll('"~/', `"${place.home}/`).replace('"version": 2', '"version": 1'));
  const before = place.snapshot();
  const copy = join(place.top, "copy");
  cpSync(place.home, copy, { recursive: true });
  await place.ok("uninstall --yes", { env: { HOME: copy } });
  expect([place.snapshot(), place.snapshot(copy)]).toEqual([before, {}]);
});

test("files that dotfiles brought from another machine are taken over, and an edited one stops the install", async () => {
  const place = world();
  await place.ok("install --target claude --yes");
  const laptop = join(place.top, "my laptop");
  cpSync(place.path("~/.claude"), join(laptop, ".claude"), { recursive: true });
  const basher = join(laptop, ".claude/agents/away-team-basher.md");
  const written = place.read(basher);
  place.put(basher, `${written}Use tabs.\n`);
  const install = () => place.cli("install --target claude --yes", { env: { HOME: laptop } });
  expect(await install()).toMatchObject({ code: 1, err: expect.stringContaining("another home") });
  place.put(basher, written);
  expect((await install()).code).toBe(0);
  expect(JSON.stringify(place.snapshot(join(laptop, ".claude")))).not.toContain(`${place.home}/`);
});

test("two hosts that share a skills folder get one lead, with the hook of one and the words of the other", async () => {
  const place = world();
  for (const folder of ["~/.claude/skills", "~/.codex"]) mkdirSync(place.path(folder), { recursive: true });
  symlinkSync("../.claude/skills", place.path("~/.codex/skills"));
  const before = place.snapshot();
  await place.ok("install --target claude,codex --yes");
  const skill = () => place.read("~/.claude/skills/away-team/SKILL.md");
  expect(skill()).toMatch(/PreToolUse.*spawn_agent/s);
  await place.ok("update --check");
  await place.ok("uninstall --target codex --yes");
  expect([skill().includes("PreToolUse"), skill().includes("spawn_agent")]).toEqual([true, false]);
  await place.ok("uninstall --yes");
  expect(place.snapshot()).toEqual(before);
});

test("doctor fails in a profile with no crew, and with another version first on PATH", async () => {
  const place = world();
  await place.ok("install --target claude --yes");
  const failed = async (env) =>
    (await place.json("doctor", { env })).checks.filter(({ state }) => state === "failed").map(({ name }) => name);
  expect(await failed({ CLAUDE_CONFIG_DIR: place.path("~/work") })).toEqual(["claude profile"]);
  place.standIn("away-team", "echo 0.0.1");
  expect(await failed({})).toEqual(["away-team"]);
});

test("a team's committed install goes only when its scope is named", async () => {
  const place = world();
  await place.ok("install --scope project --target claude --yes");
  place.commit({});
  await place.ok("install --target claude --yes");
  for (const command of ["crew remove bug", "crew remove bug", "crew disable bug", "uninstall", "uninstall"])
    await place.cli(`${command} --yes`);
  expect([place.git("status", "--porcelain"), place.has("~/.claude/agents")]).toEqual(["", false]);
  await place.ok("uninstall --scope project --yes");
  expect(place.has(".claude/agents")).toBe(false);
});

test("nothing of an ignored file reaches one that can be committed", async () => {
  const place = world({ files: { ".gitignore": ".mcp.json\n.claude/settings.json\n" } });
  place.put(".mcp.json", { mcpServers: { "private-diary": { command: "true" } } });
  place.put(SETTINGS, { env: { TOKEN: "private-value" } });
  await place.ok("install --scope project --target claude --yes");
  place.put(SETTINGS, place.read(SETTINGS).replace('"type"', '"timeout": 9, "type"'));
  const { backups } = await place.json("update --force");
  expect(backups.map((path) => place.read(path).includes("private-value"))).toEqual([true]);
  place.git("add", "-A");
  expect(place.git("diff", "--cached")).not.toMatch(/private-(diary|value)/);
});
