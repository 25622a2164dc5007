import { describe, expect, test } from "bun:test";
import { toolCall } from "../support/hook";
import { world } from "../support/world";

describe.if(process.platform === "win32")("on Windows", () => {
  test("check starts a .cmd, and its arguments stay text", async () => {
    const place = world();
    place.put(`${place.bin}/say.cmd`, "@echo off\r\necho error: %1\r\nexit /b 3\r\n");
    const { out, code } = await place.cli(["check", "--", "say", "a & mkdir pwned"]);
    expect([code, place.has("pwned")]).toEqual([3, false]);
    expect(out).toContain("a & mkdir pwned");
  });

  test("a project's hook line guards under Windows PowerShell", async () => {
    const place = world();
    await place.ok("install --target claude --yes");
    await place.ok("install --target claude --scope project --yes");
    const line = JSON.parse(place.read(".claude/settings.json")).hooks.PreToolUse[0].hooks[0].command;
    const { out } = await place.run([Bun.which("powershell"), "-NoProfile", "-Command", line], {
      input: JSON.stringify(toolCall("away-team-investigator", "touch a", { cwd: place.repo, agent_id: "a" })),
      env: { CLAUDE_PROJECT_DIR: place.repo, LOCALAPPDATA: place.path("~/AppData/Local") },
    });
    expect(JSON.parse(out).hookSpecificOutput.permissionDecision).toBe("deny");
  });
});
