import { expect, test } from "bun:test";
import { join } from "node:path";
import { digestOf } from "../../src/patch/content";
import { FIXED, LINES, proven } from "../support/proven";
import { world } from "../support/world";

function expectLanded(place) {
  expect([place.git("show", "HEAD:fee"), place.git("rev-list", "--count", "HEAD")]).toEqual([FIXED.trim(), "2"]);
  expect(place.git("show", ":fee")).toBe(FIXED.replace("6", "staged").trim());
  expect([place.git("status", "--short"), place.read("fee")]).toEqual([
    "MM fee",
    expect.stringMatching(/fee=5[\s\S]*unstaged/),
  ]);
}

test.each([[{}], [{ eol: "\r\n", settings: { "core.autocrlf": "true" } }]])(
  "land commits the patch alone, and undo restores all (%j)",
  async (options) => {
    const place = await proven(options);
    expect(await place.ok("land --dry-run")).toContain("+fee=5");
    expect(place.state()).toEqual(place.before);
    expect(await place.ok(["land", "-m", "fix(fees): Charge $(it)"])).toMatch(/on away-team\/charge-it: /);
    expectLanded(place);
    expect((await place.cli("land")).err).toContain("No proven patch waits");
    await place.ok("undo");
    expect(place.state()).toEqual(place.before);
    expect((await place.cli("undo")).code).toBe(1);
    await place.ok("scratch --clean");
    place.git("config", "away-team.branch", "current");
    expect(await place.ok("land")).toContain("on main");
  },
);

test.each([
  ["an overlap", (place) => place.put("fee", LINES.replace("fee=0", "fee=1")), /overlaps other work at fee:1/],
  ["a file of the user's in the way", (place) => place.put("test", "mine"), /overlaps other work at test\/fee.sh/],
  [
    "a patch that changed after its proof",
    (place) => place.put(join(place.scratch, "fee"), "fee=55"),
    /No proven patch/,
  ],
  [
    "a hook that fails",
    (place) => place.hook("pre-commit", "echo tidied > fee; echo No way; exit 1"),
    /nothing was changed:\nNo way/,
  ],
  ["a bisect under way", (place) => place.put(".git/BISECT_LOG", ""), /bisect is under way/],
  ["a merge under way", (place) => place.put(".git/MERGE_HEAD", place.git("rev-parse", "HEAD")), /merge is under way/],
])("%s changes nothing", async (_name, prepare, said) => {
  const place = await proven();
  prepare(place);
  const before = place.state();
  expect(await place.cli("land")).toMatchObject({ code: 1, err: expect.stringMatching(said) });
  expect(place.state()).toEqual(before);
});

test("a patch that changed after its proof does not land by its id either", async () => {
  const place = await proven();
  const { proof } = await place.json("land --dry-run");
  place.put(join(place.scratch, "fee"), "fee=55");
  expect((await place.cli(["land", proof])).err).toContain("has changed since the proof");
});

test.each([
  ["../outside", "not a patch that away-team proved"],
  [".git/hooks/pre-commit", "not a patch that away-team proved"],
  ["sub/a", "lies in a submodule"],
])("a sealed patch file that writes %s is refused", async (path, said) => {
  const place = world();
  place.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", world({ files: { b: "" } }).repo, "sub");
  place.commit({});
  const proof = {
    version: 1,
    ...{ time: "", checkout: "", method: "copy", base: "", uncommitted: [] },
    naming: { command: [], folder: "", fix: [], tests: [] },
    patch: [{ path, before: null, after: { mode: "100755", data: "eA==" } }],
  };
  proof.id = digestOf(JSON.stringify(proof)).slice(0, 8);
  const { code, err } = await place.cli(["land", "--yes", place.put("~/patch.json", { message: "Fix", proof })]);
  expect([code, err, place.has(path)]).toEqual([1, expect.stringContaining(said), false]);
});

test("a hook that rewrites the patch is told of, and so is a HEAD that has moved", async () => {
  const place = await proven();
  place.git("commit", "-q", "--allow-empty", "--only", "-m", "More");
  place.hook("pre-commit", "echo >> test/fee.sh; git add test");
  expect(await place.ok("land")).toMatch(/HEAD has moved[\s\S]*hook rewrote test\/fee.sh/);
  expect(place.git("status", "--short")).toBe("MM fee");
});

test("undo keeps later edits, and refuses once the commit is shared", async () => {
  const place = await proven();
  await place.ok("land");
  place.git("update-ref", "refs/remotes/origin/x", "HEAD");
  expect((await place.cli("undo")).err).toMatch(/has been pushed.*git revert/);
  place.git("update-ref", "-d", "refs/remotes/origin/x");
  place.git("commit", "-q", "--allow-empty", "--only", "-m", "More");
  expect((await place.cli("undo")).err).toContain("built on");
  place.git("reset", "-q", "--soft", "HEAD~1");
  place.put("fee", place.read("fee").replace("4", "later"));
  place.put("test/fee.sh", "mine now");
  expect(await place.ok("undo")).toContain("stay in test/fee.sh");
  expect([place.read("fee"), place.read("test/fee.sh")]).toEqual([
    expect.stringMatching(/^fee=0[\s\S]*later/),
    "mine now",
  ]);
});

test("a second bug gets a branch of its own, and undo leaves the checkout alone", async () => {
  const place = await proven();
  const { id, path } = await place.json("scratch");
  place.put(join(path, "tax"), "5");
  place.put(join(path, "old"), "tax");
  place.put(join(path, "test/tax.sh"), "grep -q tax old");
  const { id: second } = JSON.parse(await place.ok(`verify --in ${id} --json -- sh test/tax.sh`));
  await place.ok(["land", place.proof]);
  const landed = place.state();
  await place.ok(["land", second, "-m", "Tax"]);
  expect([place.git("rev-parse", "away-team/tax~1"), place.state()[0]]).toEqual([
    place.git("rev-parse", "main"),
    landed[0],
  ]);
  await place.ok("undo");
  expect(place.state()).toEqual(landed);
});

test("a malformed patch file is refused before it is parsed", async () => {
  const place = world();
  expect((await place.cli(["land", place.put("~/big.json", `[${"{},".repeat(1e6)}{}]`)])).err).toContain(
    "is not a patch",
  );
});

test("undo leaves a folder that has taken a file's place", async () => {
  const place = await proven();
  await place.ok("land");
  place.put("old/mine", "work");
  expect([(await place.cli("undo")).err, place.read("old/mine")]).toEqual([
    expect.stringContaining("Move them first"),
    "work",
  ]);
});

test("undo leaves a branch whose commit was amended", async () => {
  const place = await proven();
  await place.ok("land");
  place.git("commit", "-qa", "--amend", "-m", "Mine");
  place.git("switch", "-q", "main");
  expect([(await place.cli("undo")).code, place.git("branch", "-v")]).toEqual([1, expect.stringContaining("Mine")]);
});

test("what is done in a scratch after its patch has landed is work", async () => {
  const place = await proven();
  await place.ok("land");
  place.put(join(place.scratch, "more"), "work");
  expect((await place.json("scratch")).path).not.toBe(place.scratch);
  expect(place.read(join(place.scratch, "more"))).toBe("work");
});
