import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pluginFiles, versionFor } from "../../scripts/plugin-files";
import { DIAGNOSIS } from "../support/shop";
import { ROOT } from "../support/world";
import { HOSTS, lab } from "./lab";
import { delegate, shell } from "./lab/script";

test("the committed plugins are current (`npm run plugins` writes them), and a change gets a new version", () => {
  const files = pluginFiles();
  expect(Object.keys(files).filter((path) => readFileSync(join(ROOT, path), "utf8") !== files[path])).toEqual([]);
  const lock = JSON.parse(files["dist/plugins.json"]);
  expect(Bun.semver.order(versionFor("changed", lock), lock.version)).toBe(1);
});

test.each(HOSTS.filter((host) => host !== "opencode"))(
  "the plugin installs from the local marketplace on %s, and guards with no executable",
  async (host) => {
    const shop = await lab(host, { install: host === "codex" ? "" : false, approve: false });
    if (host === "codex") {
      // The plugin carries no agents, so those of an install are kept, and all its hooks are taken away.
      await shop.run([
        "rm",
        "-r",
        shop.path("~/.codex/hooks.json"),
        shop.path("~/.codex/away-team.config.toml"),
        shop.path("~/.codex/skills"),
        shop.installed,
      ]);
      shop.put(
        "~/.codex/config.toml",
        shop.read("~/.codex/config.toml").replace("\nplugins = false", "\nplugins = true"),
      );
    }
    for (const [path, content] of Object.entries(pluginFiles())) shop.put(`~/market/${path}`, content);
    for (const args of [
      ["marketplace", "add", shop.path("~/market")],
      [host === "codex" ? "add" : "install", "away-team@away-team"],
    ])
      expect((await shop.run([host, "plugin", ...args])).code).toBe(0);
    await shop.approve();

    const scoped = (name) => (host === "codex" ? name : `away-team:${name}`);
    const main = [shell("touch lead.txt"), delegate(scoped("away-team-investigator"), "find"), "Done."];
    await shop.play({ main, find: [shell("touch find.txt"), DIAGNOSIS] }, { agent: "away-team:away-team" });
    expect(shop.seen("find").results[0]).toContain("has probe access");
    expect([shop.has("lead.txt"), shop.has("find.txt")]).toEqual([false, false]);
  },
);
