import { expect, test } from "bun:test";
import { readFileSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { folderNameOf } from "../../src/core/machine";
import { hashOf } from "../../src/install/plan";
import { digestOf } from "../../src/patch/content";
import { ROOT, world } from "../support/world";

/** A checkout as a release left it: the fee has landed, and the tax waits. The second wrote version 1 of proofs, and the third version 2. */
function leftBy(release) {
  const stored = join(ROOT, `test/fixtures/${release}-release`);
  const place = world();
  place.git("fetch", "-qfu", join(stored, "shop.bundle"), "refs/heads/*:refs/heads/*");
  place.git("checkout", "-qf", "away-team/charge-the-fee");
  const read = (name) => readFileSync(join(stored, name), "utf8").replaceAll("/srv/dev/shop", place.repo);
  const names = [...new Bun.Glob("{repository,sessions}/**").scanSync(stored)];
  // A proof's seal covers its checkout's path, so each gets the id that it would have had here.
  const ids = names
    .filter((name) => name.includes("proofs"))
    .map((name) => JSON.parse(read(name)))
    .map((proof) => [proof.id, digestOf(JSON.stringify({ ...proof, id: undefined })).slice(0, 8)]);
  const moved = (text) => ids.reduce((all, [old, fresh]) => all.replaceAll(old, fresh), text);
  const folder = `repositories/${folderNameOf(place.repo)}`;
  const files = names.map((name) =>
    place.put(`~/.local/state/away-team/${moved(name).replace("repository", folder)}`, moved(read(name))),
  );
  place.put(".git/away-team/landings.json", moved(read("landings.json")));
  return { ...place, files };
}

test("the second release's journal is read", async () => {
  expect(await leftBy("second").ok("log about-tax")).toMatch(/started[\s\S]*Verified/);
});

test("the third release's patch whose suite never ended is Partial now, and land finishes it", async () => {
  const place = leftBy("third");
  const { id, verdict, gate } = (await place.json("land --list")).find(({ subject }) => subject === "Charge the tip");
  expect([verdict, gate]).toEqual(["Partial", expect.stringContaining("`sh all.sh` had not ended")]);
  expect(await place.json(`land ${id}`)).toMatchObject({ verdict: "Verified" });
});

test("the third release's patch file lands, and its commit is read by log --fixes", async () => {
  const place = leftBy("third");
  expect(await place.ok("log --fixes")).toContain("Charge the fee");
  expect(await place.json(["land", "--yes", join(ROOT, "test/fixtures/third-release/issue-7.json")])).toMatchObject({
    verdict: "Verified",
    files: ["test/toll.sh", "toll.sh"],
  });
});

test.each(["second", "third"])("the %s release's landing is undone, and its waiting patch lands", async (release) => {
  const place = leftBy(release);
  const { id } = (await place.json("land --list")).find(({ subject }) => subject === "Charge the tax");
  await place.ok("undo");
  expect([place.git("status", "-sb"), place.read("fee.sh")]).toEqual(["## main", "echo 0\n"]);
  await place.ok(`land ${id}`);
  expect(place.git("show", "--name-only", "--format=%B")).toMatch(
    /^Charge the tax\n\nthe tax is fixed at 0.*\ntax.sh\ntest\/tax.sh$/s,
  );
});

test("the third release's global install is updated, and then removed", async () => {
  const place = world();
  const stored = (name) => readFileSync(join(ROOT, "test/fixtures/third-release/home", name), "utf8");
  const moved = (text) => text.replaceAll("/srv/dev", place.home);
  const agent = stored("away-team-investigator.md");
  // The manifest has the digest of each file, and this one names its home.
  const manifest = stored("manifest.json").replace(hashOf(agent), hashOf(moved(agent)));
  place.put("~/.local/share/away-team/manifest.json", moved(manifest));
  place.put("~/.claude/settings.json", moved(stored("settings.json")));
  place.put("~/.claude/agents/away-team-investigator.md", moved(agent));
  await place.ok("update --yes");
  expect(place.read("~/.claude/agents/away-team-investigator.md")).not.toBe(moved(agent));
  await place.ok("update --check");
  await place.ok("uninstall --yes");
  expect([place.read("~/.claude/settings.json"), place.has("~/.claude/agents")]).toEqual([
    '{ "theme": "dark" }\n',
    false,
  ]);
});

test("a damaged record is an error that names its file", async () => {
  const place = leftBy("second");
  const proof = place.files.find((file) => file.includes("proofs"));
  truncateSync(proof, 50);
  expect((await place.cli("land")).err).toContain(`${proof} is damaged`);
  truncateSync(place.path(".git/away-team/landings.json"), 50);
  expect((await place.cli("undo")).err).toContain("landings.json is damaged");
});
