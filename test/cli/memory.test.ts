import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { specialistRun } from "../support/hook";
import { DIAGNOSIS } from "../support/shop";
import { world } from "../support/world";

const TEAM = ".away-team/memory/team.md";
const OWN = ".away-team/memory/away-team-investigator.md";
const numbered = (count) =>
  Array.from({ length: count }, (_, at) => `- learned: module m${at}x keeps its own cache of prices\n`).join("");

test("parallel writers and a git merge lose nothing", async () => {
  const place = world();
  await Promise.all(Array.from({ length: 20 }, (_, at) => place.ok(`memory add Note ${at}`)));
  place.commit({});
  place.git("checkout", "-qb", "side");
  await place.ok("memory add From the side");
  place.commit({});
  place.git("checkout", "-q", "main");
  await place.ok("memory add From main");
  place.commit({});
  place.git("merge", "side");
  expect((await place.json("memory show")).total).toBe(22);
});

test("with 500 notes an agent still loads a bounded amount, and can search the rest", async () => {
  const place = world({
    files: {
      [OWN]: numbered(500),
      [TEAM]: "- Money is cents\n",
      ".away-team/memory/away-team-basher.md": "- Not yours\n",
    },
  });
  const text = (await specialistRun(place, "away-team-investigator", DIAGNOSIS)).started.hookSpecificOutput
    .additionalContext;
  expect(Buffer.byteLength(text)).toBeLessThanOrEqual(8000);
  expect([/Money is cents/, /m499x/, /m3x/, /Not yours/].map((part) => part.test(text))).toEqual([
    true,
    true,
    false,
    false,
  ]);
  expect(await place.ok("memory show --agent investigator m3x")).toContain("m3x");
});

test("each item of a list is a note, whatever its mark", async () => {
  const place = world({ files: { [TEAM]: "1. One\n2) learned: Two\n+ Three\n* Four\n" } });
  expect(await place.ok("memory show")).toMatch(/decision: Four\n- decision: Three\n- learned: Two\n- decision: One\n/);
});

test("compact merges and archives, keeps comments and line endings, and deletes nothing", async () => {
  const notes = `\uFEFF# Mine\n<!-- keep -->\n${numbered(260)}* Learned: Module m259x keeps its own cache\n  of prices.\n- ruled-out: module m259x keeps its own cache of prices\n`;
  const place = world({ files: { [OWN]: notes.replaceAll("\n", "\r\n") } });
  const before = place.snapshot(place.repo);
  expect((await place.json("memory compact --dry-run")).owners[0]).toMatchObject({
    before: 262,
    merged: 1,
    archived: 61,
    after: 200,
  });
  expect(place.snapshot(place.repo)).toEqual(before);
  await place.ok("memory compact --deep");
  expect(place.read(OWN)).toStartWith("\uFEFF# Mine\r\n<!-- keep -->\r\n");
  const all = place.read(OWN) + place.read(OWN.replace("memory/", "memory/archive/"));
  expect(new Set(all.match(/m\d+x/g)).size).toBe(260);
  expect(await place.ok("memory show m0x")).toContain("m0x");
  expect(await place.ok("memory compact --deep")).toContain("nothing to compact");
});

test("a note is redacted; one too long, for nobody, or through a symlink is refused", async () => {
  const place = world();
  expect(await place.ok(`memory add Use ghp_${"a1B2".repeat(9)}`)).toContain("Redacted 1 secret");
  expect((await place.cli(["memory", "add", "x".repeat(1001)])).err).toContain("at most 1000");
  expect((await place.cli("memory add --agent ../x Note")).err).toContain("There is no agent named");
  symlinkSync(place.put("~/.profile", "private\n"), place.path(OWN));
  expect((await place.cli("memory add --agent investigator Note")).err).toContain("through a symlink");
  expect(await place.ok("memory show")).not.toContain("private");
});

test("a note keeps its sub-items and its code, and a file that is not UTF-8 is left alone", async () => {
  const text =
    "Some prose,\non two lines.\n\n- Retry 3 times\n  - only for payments\n- Run\n```\n# first\nmake\n```\n- Retry 3 times\n";
  const place = world({ files: { [TEAM]: text, [OWN]: Buffer.from("\uFEFF- Mine\n", "utf16le") } });
  expect((await place.cli("memory add --agent investigator Note")).err).toContain("is not UTF-8");
  place.put(OWN, "");
  await place.ok("memory compact");
  expect(place.read(TEAM)).toBe(text);
  expect((await place.json("memory show")).notes.map((note) => note.text).reverse()).toEqual([
    "Some prose, on two lines.",
    "Retry 3 times - only for payments",
    "Run ``` # first make ```",
    "Retry 3 times",
  ]);
});
