import { expect, test } from "bun:test";
import { chmodSync, chownSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { FIXED, LINES, proven } from "../support/proven";
import { until, world } from "../support/world";

// `land` in checkouts as people really have them.

test("a patched file keeps its mode and its owner", async () => {
  const place = await proven();
  chmodSync(place.path("fee"), 0o664);
  if (process.getuid?.() === 0) chownSync(place.path("fee"), 1234, 1234);
  const { mode, uid, gid } = statSync(place.path("fee"));
  await place.ok("land");
  expect(place.read("fee")).toStartWith("fee=5");
  expect(statSync(place.path("fee"))).toMatchObject({ mode, uid, gid });
});

/** Proves the fee's fix in a checkout with no work of the user's, and lands it. */
async function landIn(place) {
  const { id, path } = await place.json("scratch");
  place.put(join(path, "fee"), place.read("fee").replace("fee=0", "fee=5"));
  place.put(join(path, "test/fee.sh"), "grep -q fee=5 fee");
  await place.ok(`verify --in ${id} --repeat 1 -- sh test/fee.sh`);
  await place.ok("land");
  expect(place.git("status", "--short")).toBe("");
}

test("where every file looks executable, the mode in git stays", async () => {
  const place = world({ files: { fee: LINES } });
  place.git("config", "core.fileMode", "false");
  chmodSync(place.path("fee"), 0o777);
  await landIn(place);
  expect(place.git("ls-tree", "HEAD", "fee")).toStartWith("100644");
});

test.each([
  ["core.autocrlf", (place) => place.git("config", "core.autocrlf", "true")],
  ["text=auto", (place) => place.commit({ ".gitattributes": "* text=auto\n" })],
])("a file that was committed with CRLF before %s changes in one line", async (_setting, prepare) => {
  const place = world({ files: { fee: LINES.replaceAll("\n", "\r\n") } });
  prepare(place);
  await landIn(place);
  expect(place.git("show", "--numstat", "--format=", "HEAD", "--", "fee")).toBe("1\t1\tfee");
});

test("an editor that holds the index for a moment is waited for", async () => {
  const place = await proven();
  place.hook("post-commit", "touch ~/committed; until [ -e ~/go ]; do sleep 0.05; done");
  const landing = place.ok("land");
  await until(() => place.has("~/committed"));
  for (const file of [".git/index.lock", "~/go"]) place.put(file, "");
  await Bun.sleep(500);
  rmSync(place.path(".git/index.lock"));
  await landing;
  expect(place.git("show", ":fee")).toBe(FIXED.replace("6", "staged").trim());
});

test("the message of a staged squash merge is left for its own commit", async () => {
  const place = await proven();
  place.put(".git/SQUASH_MSG", "Squashed commit of the following");
  expect((await place.cli("land")).err).toContain("squash merge is under way");
  expect([place.state(), place.read(".git/SQUASH_MSG")]).toEqual([place.before, "Squashed commit of the following"]);
});

test("a patch that was proven for another worktree lands here only by its id", async () => {
  const place = await proven();
  const cwd = join(place.top, "other");
  place.git("worktree", "add", "-q", "-b", "other", cwd);
  expect((await place.cli("land", { cwd })).err).toContain(`One waits in the worktree ${place.repo}`);
  await place.ok(["land", place.proof], { cwd });
  expect(place.git("show", "other:fee")).toBe(FIXED.trim());
});

test("undo does not check out a branch that another worktree has taken since", async () => {
  const place = await proven();
  await place.ok("land");
  place.git("worktree", "add", "-q", join(place.top, "other"), "main");
  await place.ok("undo");
  expect(place.git("branch", "--show-current")).not.toBe("main");
  expect(place.read("fee")).toStartWith("fee=0");
});
