import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import { lacksMounts, withEtc } from "../support/mounts";
import { EXECUTABLE } from "../support/world";
import { lab } from "./lab";
import { create } from "./lab/script";

const NO_HOOKS = "[features]\nhooks = false\n";
const STRICT = { strictPluginOnlyCustomization: ["hooks"] };
const POLICIES = [
  ["claude", "claude-code/managed-settings.d/10-it.json", { allowManagedHooksOnly: true }, "allowManagedHooksOnly"],
  ["claude", "claude-code/managed-settings.d/10-it.json", { disableAllHooks: true }, "disableAllHooks"],
  ["claude", "claude-code/managed-settings.json", STRICT, "strictPluginOnlyCustomization"],
  ["claude", "claude-code/managed-settings.json", { strictPluginOnlyCustomization: true }, "strictPluginOnly"],
  ["codex", "codex/requirements.toml", "allow_managed_hooks_only = true\n", "allow_managed_hooks_only"],
  ["codex", "codex/requirements.toml", NO_HOOKS, "features.hooks"],
  ["codex", "codex/config.toml", NO_HOOKS, "features.hooks"],
  ["codex", "codex/managed_config.toml", NO_HOOKS, "features.hooks"],
  ["copilot", "github-copilot/managed-settings.json", { allowManagedHooksOnly: true }, "allowManagedHooksOnly"],
  ["copilot", "github-copilot/managed-settings.json", STRICT, "strictPluginOnlyCustomization"],
];

test.skipIf(lacksMounts()).each(POLICIES)(
  "%s: doctor names /etc/%s, and nothing starts",
  async (host, file, content, key) => {
    const shop = await lab(host);
    const managed = [...withEtc(shop, { [file]: content }), EXECUTABLE];
    const named = { code: 1, err: expect.stringContaining(`/etc/${file} sets ${key}`) };
    for (const verb of ["run", "fix"]) expect(await shop.run([...managed, verb, "it fails"])).toMatchObject(named);
    expect(shop.model.requests).toEqual([]);
    // The files stand in for a host that cannot be asked.
    rmSync(`${shop.bin}/${host}`);
    const { ok, agents } = JSON.parse((await shop.run([...managed, "doctor", "--json"])).out);
    expect([ok, ...new Set(agents.map(({ state }) => state))]).toEqual([false, "off"]);
    expect(agents[0].obstacles[0].fix).toContain("Ask whoever manages");
  },
);

test.skipIf(lacksMounts()).each([
  ["claude", "claude-code/managed-settings.json", { strictPluginOnlyCustomization: ["mcp"] }],
  ["codex", "codex/requirements.toml", "allow_managed_hooks_only = false\n"],
  ["copilot", "github-copilot/managed-settings.json", { allowManagedHooksOnly: false }],
])("%s: a policy that spares hooks is no obstacle", async (host, file, content) => {
  const shop = await lab(host);
  shop.model.scenario = { main: [create("lead.txt", "x")] };
  expect(await shop.run([...withEtc(shop, { [file]: content }), EXECUTABLE, "run", "@@main"])).toMatchObject({
    code: 0,
  });
  expect(shop.has("lead.txt")).toBe(false);
});

test("a policy that lies in no file is found by asking the host", async () => {
  const shop = await lab("claude");
  rmSync(`${shop.bin}/claude`);
  const sources = [{ source: "policySettings", settings: { allowManagedHooksOnly: true } }];
  shop.standIn("claude", `echo '${JSON.stringify({ type: "control_response", response: { response: { sources } } })}'`);
  expect((await shop.cli("doctor")).out).toContain("your organisation's policy sets allowManagedHooksOnly");
});
