import { expect, test } from "bun:test";
import { join } from "node:path";
import { world } from "../support/world";

test("bisect finds a good commit itself, keeps the repro script, and skips what does not build", async () => {
  const place = world({ files: { "fee.sh": "absent-tool" } });
  const history = [
    "echo 5",
    "echo 5 ",
    "absent-tool ",
    "echo 5  ",
    "echo 6",
    "absent-tool",
    "echo 6 ",
    "echo 7",
    "echo 8",
    "echo 9",
  ];
  for (const [at, text] of history.entries()) place.commit({ "fee.sh": text }, `Step ${at}`);
  place.put("repro.sh", 'set -e; fee=$(sh fee.sh); [ "$fee" = 5 ]');
  const before = [place.snapshot(place.repo), place.snapshot(place.path(".git"))];
  expect(await place.ok("bisect -- sh repro.sh")).toMatch(/first fails at:\n.* Step 4\nChanged: fee.sh/);
  expect([place.snapshot(place.repo), place.snapshot(place.path(".git"))]).toEqual(before);
  expect((await place.cli("bisect --good HEAD~1 -- sh repro.sh")).err).toContain("does not pass at HEAD~1");
  expect((await place.cli("bisect -- true")).err).toContain("does not fail");
  expect((await place.cli("bisect --good nope -- sh repro.sh")).err).toContain("names no commit");
  expect((await place.cli("bisect -- absent-tool")).err).toContain("command not found");
  place.commit({ "test/fee.sh": place.read("repro.sh") });
  expect(await place.ok("bisect -- sh test/fee.sh")).toContain("Step 4\n");
  expect(await place.ok(["bisect", "--", "cat test/* | sh"])).toContain("only added the failing test");
});

const IS_FIVE = ["bisect", "--", "grep -qx 5 fee"];

/** A history in which the fee turns from 5 to 6 at "Raise the fee", with other commits on both sides. */
function raised(prepare) {
  const place = world();
  prepare?.(place);
  place.commit({ fee: "5\n" });
  for (const note of ["a", "b"]) place.commit({ note });
  place.commit({ fee: "6\n" }, "Raise the fee");
  for (const note of ["c", "d"]) place.commit({ note });
  return place;
}

function cloneOf(origin, flag) {
  origin.git("config", "uploadpack.allowFilter", "true");
  const cwd = join(origin.top, "clone");
  origin.git("clone", "-q", flag, `file://${origin.repo}`, cwd);
  return { cwd };
}

test("a shallow clone is named as the reason that no commit passes", async () => {
  const place = raised();
  expect((await place.cli(IS_FIVE, cloneOf(place, "--depth=2"))).err).toContain("git fetch --unshallow");
});

test("a partial clone fetches what each commit needs", async () => {
  const place = raised();
  expect(await place.ok(IS_FIVE, cloneOf(place, "--filter=blob:none"))).toContain("Raise the fee");
});

test("a checkout filter still finds its key in the git folder", async () => {
  const place = raised((each) => {
    const cipher = 'tr "$(cat "$(git rev-parse --git-common-dir)/key")" 6587';
    each.put(".git/key", "5678");
    each.put(".gitattributes", "fee filter=cipher\n");
    for (const way of ["clean", "smudge"]) each.git("config", `filter.cipher.${way}`, cipher);
  });
  expect(place.git("show", "HEAD:fee")).toBe("5");
  expect(await place.ok(IS_FIVE)).toContain("Raise the fee");
});

test("a commit that only moves a submodule can be the one", async () => {
  const library = raised();
  const place = world();
  place.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.repo, "lib");
  const moveTo = (revision, message) => {
    place.git("-C", "lib", "checkout", "-q", revision);
    place.commit({}, message);
  };
  moveTo("main~3", "Add the library");
  place.commit({ note: "a" });
  moveTo("main", "Update the library");
  place.commit({ note: "b" });
  expect(await place.ok(["bisect", "--", "grep -qx 5 lib/fee"])).toMatch(/Update the library\nChanged: lib/);
});

test("a command that fails only every second time blames no commit", async () => {
  const place = raised();
  const runs = join(place.temp, "runs");
  const flaky = `grep -qx 5 fee || { echo >> ${runs}; [ $(( $(wc -l < ${runs}) % 2 )) = 0 ]; }`;
  expect(await place.cli(["bisect", "--", flaky])).toMatchObject({ code: 1, err: expect.stringContaining("flaky") });
});
