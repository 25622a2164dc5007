import { expect, test } from "bun:test";
import { createConversation } from "../../src/api";
import { EXECUTABLE, isAlive, until, world } from "../support/world";

test("a missing host rejects with its cause, and close ends a running one", async () => {
  const place = world();
  await place.ok("install --target claude --yes");
  place.lend("git");
  const conversation = createConversation({
    executable: EXECUTABLE,
    cwd: place.repo,
    env: { ...place.env, PATH: place.bin },
  });
  await expect(conversation.send("Hello")).rejects.toThrow("Claude Code (claude): not found on PATH");

  // It answers no question about its policy, so that it is the conversation that hangs.
  place.standIn(
    "claude",
    'case "$*" in *--agent*) echo $$ > pid.new; /bin/mv pid.new pid; exec /bin/sleep 300 ;; esac',
  );
  const reply = conversation.send("Hello").catch((error) => error.ending.outcome);
  await until(() => place.has("pid"));
  await conversation.close();
  expect([await reply, isAlive(Number(place.read("pid")))]).toEqual(["interrupted", false]);
  await expect(conversation.send("Again")).rejects.toThrow("closed");
});

test("Ctrl-C while the host is asked for its policy starts nothing", async () => {
  const place = world();
  await place.ok("install --target claude --yes");
  place.standIn("claude", 'echo "$*" >> calls; exec sleep 300');
  const child = place.start([EXECUTABLE, "run", "Hello"]);
  await until(() => place.has("calls"));
  child.kill("SIGINT");
  expect([await child.exited, place.read("calls")]).toEqual([130, expect.not.stringContaining("--agent")]);
});
