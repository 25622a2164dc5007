import { expect, test } from "bun:test";
import { cpSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { folderNameOf } from "../../src/core/machine";
import { denial, hookAnswer, specialistRun, toolCall } from "../support/hook";
import { DIAGNOSIS, FIX_REPORT, FIXED_CART, REGRESSION_TEST, SHOP } from "../support/shop";
import { EXECUTABLE, ROOT, world } from "../support/world";

const INVESTIGATOR = "away-team-investigator";
const BASHER = "away-team-basher";
const stateOf = (place, checkout = place.repo) =>
  place.path(`~/.local/state/away-team/repositories/${folderNameOf(checkout)}`);

function agentIn(place, agent, id = "a") {
  const base = { agent_id: id };
  const send = (event) => hookAnswer(place, toolCall(agent, event, base));
  return {
    start: () => send({ hook_event_name: "SubagentStart" }),
    stop: async (text) => (await send({ hook_event_name: "SubagentStop", last_assistant_message: text }))?.reason,
    tries: (command) => denial(place, toolCall(agent, command, base)),
  };
}

test("evidence is found whatever its path holds, and only if it is there", async () => {
  const paths = ["src/My Cart.js", "app/(shop)/page.js", "routes/a.$id.js", "C#/Größe.cs", "app/[id]/x.js"];
  const place = world({ files: Object.fromEntries(paths.map((path) => [path, "one\ntwo\n"])) });
  const said = async (evidence) =>
    (await specialistRun(place, INVESTIGATOR, DIAGNOSIS.replace("src/cart.js:3", evidence))).stopped?.reason;
  expect(await said(`${paths.map((path) => `(\`${path}:2\`)`).join(", ")} and db.internal:5432`)).toBeUndefined();
  expect(await said("app/shop.js:Shop.two")).toContain("cites no path:line");
  place.put("app/shop.js", "function two() {}\n");
  expect(await said("app/shop.js:Shop.two")).toBeUndefined();
  expect(await said("see src/My Cart.js:3")).toContain("no line 3");
  expect(await said("app/(admin)/page.js:1")).toContain("app/(admin)/page.js does not exist");
});

test("a Fix report's proof and commit are the executable's to confirm", async () => {
  const place = world({ files: SHOP });
  place.lend("node");
  const report = (commit) => FIX_REPORT.replace("Proof: ", "Proof: Verified: ").replace("on main", commit);
  const [first, second] = ["a", "b"].map((id) => agentIn(place, BASHER, id));
  const old = place.git("rev-parse", "HEAD");
  for (const basher of [first, second]) await basher.start();
  place.commit({ "src/cart.js": FIXED_CART, "test/cart.test.js": REGRESSION_TEST });
  const commit = place.git("rev-parse", "--short", "HEAD");
  expect(await first.stop(report("deadbeef"))).toMatch(/no such proof is recorded.*deadbeef is not a commit/);
  await place.ok("verify --repeat 1 -- node --test");
  expect(await first.stop(report(old))).toContain("does not hold your work");
  expect(await first.stop(report(commit))).toBeUndefined();
  expect(await place.ok("reports fix")).toMatch(/Recorded proof[\s\S]*0 == 5/);
  place.put("src/cart.js", `${FIXED_CART}// More\n`);
  expect(await second.stop(report(commit))).toContain("changed since its proof");
  expect(await second.stop(FIX_REPORT.replace("Proof: ", "Proof: not proven, though it "))).toBeUndefined();
  expect(await place.ok("reports fix")).toContain("Not proven: no proof");
  expect(await place.ok("log")).toMatch(/sent back: it says[\s\S]*proof \w+: Verified[\s\S]*not proven/);
});

test("the user's work is protected from an agent that edits in place: staged, and in another worktree", async () => {
  const place = world({
    files: { ...SHOP, ".away-team/roster.json": { roles: { [BASHER]: { access: "edit", scratch: false } } } },
  });
  const other = join(place.top, "other");
  place.git("worktree", "add", "-q", other);
  place.put(join(other, "notes.txt"), "mine");
  place.put("mine.txt", "mine");
  place.git("add", "mine.txt");
  const basher = agentIn(place, BASHER);
  await basher.start();
  expect(await basher.tries("git commit -m Fix")).toContain("would also commit mine.txt");
  expect(await basher.tries(`touch ${other}/own.txt`)).toBeUndefined();
  place.put(join(other, "own.txt"), "");
  expect(await basher.tries(`rm ${other}/own.txt`)).toBeUndefined();
  expect(await basher.tries(`rm ${other}/notes.txt`)).toContain("uncommitted work");
  expect(await agentIn(place, INVESTIGATOR, "i").tries(`touch ${other}/a`)).toContain("writes a");
  expect((await place.json("log")).events.filter(({ type }) => type === "denial")).toHaveLength(3);
});

test("no agent writes where proofs are kept", async () => {
  const place = world();
  const own = join(place.temp, `away-team-${process.getuid()}`);
  for (const command of [
    `echo {} > ${own}/proofs/x/1.json`,
    `rm -rf ${own}`,
    `touch ${own}/scratch/a/../../records/a/lease`,
  ])
    expect(await agentIn(place, BASHER).tries(command)).toContain("only the executable keeps");
});

test("a run may write in its own scratch only, and no specialist may land", async () => {
  const place = world({ files: SHOP });
  const one = agentIn(place, INVESTIGATOR, "one");
  const other = agentIn(place, INVESTIGATOR, "other");
  const [, scratch] = /Your scratch: (\S+)/.exec((await one.start()).hookSpecificOutput.additionalContext);
  await other.start();
  expect(await one.tries(`touch ${scratch}/a`)).toBeUndefined();
  expect(await other.tries(`touch ${scratch}/a`)).toContain("another run's scratch");
  expect(await agentIn(place, BASHER).tries("away-team land 3f2a9c1d")).toContain("only a lead");
});

test("a repository cannot raise a built-in agent's access", async () => {
  const place = world({ files: { ".away-team/roster.json": { roles: { [INVESTIGATOR]: { access: "publish" } } } } });
  expect(await agentIn(place, INVESTIGATOR).tries("touch a")).toContain("probe access");
});

test("100 agents at once, some killed on the way, lose no event and count none twice", async () => {
  const place = world({ files: SHOP });
  const send = (payload, args = []) =>
    place.start([EXECUTABLE, "guard", ...args], { input: JSON.stringify({ cwd: place.repo, ...payload }) });
  await Promise.all(
    Array.from({ length: 100 }, async (_each, at) => {
      const of = (event) => toolCall("away-team-scout", event, { agent_id: `r${at}` });
      const stop = of({
        hook_event_name: "SubagentStop",
        last_assistant_message: `## Finding\nAnswer: ${at}\nEvidence: none\nNot checked: nothing`,
      });
      await send(of({ hook_event_name: "SubagentStart" })).exited;
      await send(of("rm a")).exited;
      const doomed = send(stop);
      setTimeout(() => doomed.kill("SIGKILL"), (at * 37) % 400);
      await Promise.all([doomed.exited, send(stop, ["--shared", "global"]).exited]);
    }),
  );
  await hookAnswer(place, { hook_event_name: "SessionEnd", session_id: "one" });
  const trace = Bun.JSONL.parse(place.read(join(stateOf(place), "trace.jsonl")));
  expect(trace.map(({ outcome, calls, denials }) => [outcome, calls, denials])).toEqual(
    Array(100).fill(["report", 1, 1]),
  );
  expect(new Set((await place.json("reports")).reports.map(({ title }) => title)).size).toBe(100);
});

test("the trace rotates, and keeps eight files", async () => {
  const place = world({ files: SHOP });
  for (let at = 1; at <= 9; at++) place.put(join(stateOf(place), `trace-${at}.jsonl`), "");
  place.put(join(stateOf(place), "trace.jsonl"), `${"x".repeat(8e6)}\n`);
  await specialistRun(place, INVESTIGATOR, DIAGNOSIS);
  expect(readdirSync(stateOf(place)).filter((name) => name.startsWith("trace-"))).toHaveLength(8);
  expect(Bun.JSONL.parse(place.read(join(stateOf(place), "trace.jsonl")))).toHaveLength(1);
});

test("what the first release stored still opens, also from a worktree", async () => {
  const place = world({ files: SHOP });
  const other = join(place.top, "other");
  place.git("worktree", "add", "-q", other);
  cpSync(join(ROOT, "test/fixtures/first-release/repository"), stateOf(place, other), { recursive: true });
  const {
    reports: [{ id }],
  } = await place.json("reports");
  const handOff = { tool_name: "Agent", tool_input: { subagent_type: BASHER, prompt: `@diagnosis:${id}` } };
  expect((await hookAnswer(place, toolCall("away-team", handOff))).hookSpecificOutput.updatedInput.prompt).toContain(
    "the loop starts",
  );
  expect((await place.json("crew health")).agents.find(({ agent }) => agent === INVESTIGATOR)).toMatchObject({
    runs: 1,
    denials: 1,
  });

  cpSync(join(ROOT, "test/fixtures/first-release/project"), place.repo, { recursive: true });
  place.lend("away-team", EXECUTABLE);
  const { command } = JSON.parse(place.read(".claude/settings.json")).hooks.PreToolUse[0].hooks[0];
  const input = JSON.stringify(toolCall(INVESTIGATOR, "touch a", { cwd: place.repo }));
  expect((await place.run(["sh", "-c", command], { input, env: { CLAUDE_PROJECT_DIR: place.repo } })).out).toContain(
    "writes a",
  );
  await place.ok("update --yes");
  await place.ok("update --check");
  expect(await place.ok("memory show")).toContain("whole cents");
});

test("one bad file costs no other", async () => {
  const place = world({ files: { ...SHOP, "lib/old/a.js": "" } });
  rmSync(place.path("lib/old"), { recursive: true });
  symlinkSync("old", place.path("lib/old"));
  for (const command of ["brief total", "map"]) expect(await place.ok(command)).toContain("src/cart.js");
  place.put(".away-team/memory/team.md", Buffer.from("- Ren\xe9", "latin1"));
  place.put(`.away-team/memory/${INVESTIGATOR}.md`, "- first\r```\r- second\r");
  expect((await agentIn(place, INVESTIGATOR).start()).hookSpecificOutput.additionalContext).toMatch(
    /could not be read[\s\S]*learned: second/,
  );
});

test.skipIf(process.platform !== "linux")("lost output is a failure, and a closed pipe is not", async () => {
  const place = world({ files: SHOP });
  const script =
    'for c in map "redact package.json"; do "$0" $c >/dev/full; echo $?; done; set -o pipefail; "$0" map | true; echo $?';
  expect((await place.run(["bash", "-c", script, EXECUTABLE])).out).toBe("1\n1\n0\n");
});

test("the lead's skill holds Claude Code's main agent for one request, and again when it is called again", async () => {
  const place = world({ files: { "cart.js": "" } });
  const line = ["--host", "claude", "--agent", "away-team"];
  const say = (prompt) => hookAnswer(place, { hook_event_name: "UserPromptSubmit", session_id: "one", prompt }, line);
  const isHeld = async (agent) => Boolean(await denial(place, toolCall(agent, "echo x > cart.js"), line));
  const held = [];
  for (const prompt of ["/away-team Why?", "<task-notification>", "Change it yourself", "/away-team And now?", "Go"]) {
    await say(prompt);
    held.push(await isHeld(undefined));
  }
  expect([held, await isHeld("away-team")]).toEqual([[true, true, false, true, false], true]);
});
