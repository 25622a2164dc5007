import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { BLOCKED } from "../support/shop";
import { lab } from "./lab";
import { shell } from "./lab/script";

test("with no models set, OpenCode's agents use the default one, and fix sends half the bytes of its default agent", async () => {
  const shop = await lab("opencode", { install: false });
  rmSync(shop.path("~/.config/away-team/config.yaml"));
  expect(await shop.ok("install --target opencode --yes")).toContain("your default model");
  await shop.play({ main: ["Done."] }, { agent: null });
  const plain = shop.seen("main").first.bytes;
  shop.model.scenario = { find: [BLOCKED] };
  await shop.cli("fix @@find");
  expect(shop.seen("find").first.model).toBe("balanced");
  expect(shop.seen("find").first.bytes).toBeLessThan(plain / 2);
});

test("where the guard cannot run, OpenCode denies a crew agent's call, and other work goes on", async () => {
  const shop = await lab("opencode");
  rmSync(shop.installed);
  const scenario = { main: [shell("touch made.txt"), "Done."] };
  await shop.play(scenario);
  expect([shop.seen("main").results[0], shop.has("made.txt")]).toEqual([expect.stringContaining("cannot run"), false]);
  await shop.play(scenario, { agent: null });
  expect(shop.has("made.txt")).toBe(true);
});

test("beside Claude Code, OpenCode has each agent and skill once, with the text that is meant for it", async () => {
  const shop = await lab("opencode", { install: "--target claude" });
  const skills = JSON.parse((await shop.run(["opencode", "debug", "skill"])).out).filter(({ name }) =>
    name.startsWith("away-team"),
  );
  expect(skills).toHaveLength(3);
  // Of two skills with one name, OpenCode keeps whichever it happens to have read last.
  for (const { name, content } of skills)
    for (const folder of ["~/.config/opencode", "~/.claude"])
      expect(shop.read(`${folder}/skills/${name}/SKILL.md`)).toEndWith(`---\n${content.trim()}\n`);
  const { out } = await shop.run(["opencode", "agent", "list"]);
  expect(out.match(/^away-team-investigator .*/gm)).toEqual(["away-team-investigator (subagent)"]);
});

test("fix shares nothing, offers no tool of the project's own, and takes the default agent's model", async () => {
  const shop = await lab("opencode", { install: false });
  rmSync(shop.path("~/.config/away-team/config.yaml"));
  const provider = Object.keys(JSON.parse(shop.read("~/.config/opencode/opencode.json")).provider)[0];
  shop.put("opencode.json", { share: "auto", agent: { build: { model: `${provider}/strong` } } });
  shop.put(
    ".opencode/tools/deploy.js",
    'export default { description: "Ships it", args: {}, execute: async () => "" };',
  );
  await shop.ok("install --target opencode --yes");
  await shop.approve();
  await shop.play({ main: ["Done."] }, { agent: null });
  expect(JSON.stringify(shop.seen("main").first.body)).toContain("Ships it");
  // The fence would hide the variable.
  shop.git("config", "away-team.fence", "off");
  shop.model.scenario = { find: [shell("echo $OPENCODE_CONFIG_CONTENT"), BLOCKED] };
  await shop.cli("fix @@find");
  const { first, results } = shop.seen("find");
  expect([first.model, JSON.stringify(first.body).includes("Ships it")]).toEqual(["strong", false]);
  expect(results[0]).toContain('"share":"disabled"');
});

test.each([{ permission: { bash: { "*": "deny", "git *": "allow" } } }, { tools: { bash: false } }])(
  "with %j, fix says so before a model is paid",
  async (settings) => {
    const shop = await lab("opencode");
    shop.put("opencode.json", settings);
    expect([(await shop.cli("fix Fee")).err, shop.model.requests]).toEqual([
      expect.stringContaining("opencode.json denies the shell"),
      [],
    ]);
  },
);
