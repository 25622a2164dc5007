import { expect, test } from "bun:test";
import { judge } from "../../src/access";
import { builtInCatalog } from "../../src/catalog/load";
import { defaultConfig } from "../../src/config/schema";
import { installedExecutable, ownFolder } from "../../src/core/machine";
import { quotePowerShell } from "../../src/core/quote";
import { HOSTS } from "../../src/hosts";
import { renderHost } from "../../src/install/render";
import { upgradeAdviceFor } from "../../src/release/self-update";

const home = "C:\\Users\\Zoë O'Neil (Ext)";
const machine = { home, cwd: `${home}\\shop`, env: {}, platform: "win32" };
const executable = installedExecutable(machine);

function rendered(host) {
  const catalog = builtInCatalog();
  const team = { catalog, config: defaultConfig(), crews: [catalog.crews.get("bug")], mcp: [] };
  return renderHost(HOSTS[host], { scope: "global", folder: "host", executable, platform: "win32" }, team);
}

test("files go under AppData", () => {
  expect(executable).toBe(`${home}\\AppData\\Local\\away-team\\bin\\away-team.exe`);
  expect(ownFolder({ ...machine, env: { APPDATA: "D:\\Roaming" } }, "config")).toBe("D:\\Roaming\\away-team");
});

test("PowerShell's quotes are doubled, the curly ones too", () => {
  expect(quotePowerShell("O'Neil’s $x")).toBe("'O''Neil’’s $x'");
});

test("each host's hook names the executable as one word", () => {
  const quoted = "& 'C:\\Users\\Zoë O''Neil (Ext)\\AppData\\Local\\away-team\\bin\\away-team.exe' guard";
  expect(rendered("claude").at(-1).entries[0].value.hooks[0].command).toBe(executable);
  expect(JSON.parse(rendered("copilot").at(-1).content).hooks.preToolUse[0].powershell).toContain(quoted);
  const { commandWindows } = rendered("codex").at(-1).entries[0].value.hooks[0];
  expect(Buffer.from(commandWindows.split(" ").at(-1), "base64").toString("utf16le")).toContain(quoted);
});

test("the guard tells a Windows temp path from the repository", () => {
  const none = { commands: [], tools: [] };
  const situation = {
    machine: { ...machine, env: { TEMP: "C:\\Temp" } },
    actor: { name: "agent", access: "probe" },
    cwd: machine.cwd,
    roots: [machine.cwd],
    allow: none,
    deny: none,
    userWork: () => undefined,
  };
  const write = (path) => judge({ name: "Write", kind: "edit", path }, situation).denial;
  expect(write("C:\\Temp\\probe.js")).toBeUndefined();
  expect(write(`${machine.cwd}\\src\\a.js`).what).toContain("writes src/a.js");
});

test("a package manager's files are known by their path", () => {
  expect(upgradeAdviceFor(`${home}\\scoop\\apps\\away-team\\current\\away-team.exe`)).toContain("scoop update");
  expect(upgradeAdviceFor("/opt/homebrew/Cellar/away-team/0.1.0/bin/away-team")).toContain("brew upgrade");
  expect(upgradeAdviceFor(executable)).toBeUndefined();
});
