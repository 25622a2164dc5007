import { expect, test } from "bun:test";
import { gitHub, issue } from "../support/github";
import { EXECUTABLE, isAlive, lacks, until, world } from "../support/world";

// What a real host cannot be made to do on cue. test/hosts/run.test.ts has the rest.

const START = `echo '{"type":"system","subtype":"init","session_id":"one"}'`;
const answer = (text) => `printf '%s\\n' '${JSON.stringify({ type: "result", result: text })}'`;

async function withHost(script) {
  const place = world();
  await place.ok("install --target claude --yes");
  place.standIn("claude", `${START}\n${script}`);
  return place;
}

test("a gate in a block of code is no gate, and a conversation resumes only in its repository", async () => {
  const place = await withHost(answer("Set this:\n```yaml\nGate: closed\n```\ngate: also closed"));
  expect(Bun.JSONL.parse(await place.ok("run --json Hello")).at(-1).outcome).toBe("done");
  expect((await place.cli("run --resume one yes", { cwd: place.temp })).err).toContain("Resume it there");
});

test("when its reader goes away, run ends the host", async () => {
  const step = JSON.stringify({ type: "assistant", message: { content: [{ type: "tool_use", name: "Bash" }] } });
  const place = await withHost(`echo $$ > pid; while sleep 0.1; do echo '${step}'; done`);
  await place.run(["sh", "-c", '"$0" run --json Hello | head -2', EXECUTABLE]);
  await until(() => place.has("pid"));
  expect(isAlive(Number(place.read("pid")))).toBe(false);
});

test.skipIf(lacks("gh"))(
  "triage goes on after a crash, repeats it only on --retry, and posts no local path",
  async () => {
    const place = await withHost("grep -q 'issue 1' && { echo 'TypeError at cli.js:401:17' >&2; exit 1; }");
    const crash = place.read(`${place.bin}/claude`);
    const report = String.raw`touch left.txt; printf '{"type":"result","result":"See file://%s/a.js, %s and %s/b.js"}\n' "$PWD" "$PWD" '${place.repo}'`;
    place.standIn("claude", `${crash}\n${report}`);
    const hub = gitHub(place, [issue(1, ["away-team"]), issue(2, ["away-team"])]);
    const round = async (flags) =>
      Bun.JSONL.parse((await place.cli(`triage --execute --json --concurrency 1 ${flags}`)).out).map(
        ({ action }) => action,
      );
    expect(await round("--once")).toEqual(["failed", "posted"]);
    expect(hub.comments[0].body).toStartWith("The run ended with no result. Claude Code failed");
    expect(hub.comments[1].body).toStartWith(
      "See a.js, . and b.js\n\nSome work is left in `.away-team/worktrees/issue-2`",
    );
    expect(await round("--once --repo acme/shop")).toEqual(["skipped", "done"]);
    expect(await round("--once --retry")).toEqual(["failed", "done"]);
    hub.faults.push(() => new Response("<html>"));
    expect((await place.cli("triage --once")).err).toBe("error: GitHub: the reply is not JSON.\n");
  },
);
