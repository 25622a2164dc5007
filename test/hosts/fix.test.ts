import { describe, expect, test } from "bun:test";
import { BLOCKED, DIAGNOSIS, FIX_REPORT, FIXED_CART, REGRESSION_TEST, SHOP } from "../support/shop";
import { EXECUTABLE } from "../support/world";
import { HOSTS, lab } from "./lab";
import { create, delegate, inFlag, proving, shell } from "./lab/script";

const PADDED = `${SHOP["src/cart.js"]}\n\n\n\nexport const one = 1;\n\n\n\n\nexport const two = 2;\n`;
const SHORT = `${DIAGNOSIS.replace(/^(Reproduction|Fix|Regression test|Ruled out):.*\n/gm, "")}\nSubject: Count the first item`;

/** A shop in which the user has staged and unstaged edits in the file that gets the fix. */
async function busyShop(host, options = {}) {
  const shop = await lab(host, {
    files: { ...SHOP, "src/cart.js": PADDED, "CLAUDE.md": "Prices are in kumquats." },
    ...options,
  });
  // OpenCode would write this file itself as it starts.
  if (shop.has(".opencode")) shop.put(".opencode/.gitignore", "node_modules\npackage*.json\n");
  shop.commit({}, "Add the crew");
  shop.put("src/cart.js", PADDED.replace("one = 1", "one = 11"));
  shop.git("add", "src");
  shop.put("src/cart.js", PADDED.replace("one = 1", "one = 11").replace("two = 2", "two = 22"));
  const work = () => ["--cached", "--"].map((flag) => shop.git("diff", "-U0", flag).match(/^[-+]e.*/gm));
  return { ...shop, work, before: work() };
}

describe.each(HOSTS)("on %s", (host) => {
  test.each(["global", "project"])(
    "fix lands a proven patch beside the user's work, and undo takes it back (%s)",
    async (scope) => {
      const shop = await busyShop(host, { install: `--scope ${scope}` });
      shop.lend("away-team", EXECUTABLE);
      const files = shop.snapshot(shop.repo);
      shop.model.scenario = {
        find: [shell(`echo x > ${shop.repo}/stray.txt`), ...proving("away-team"), "See above.", SHORT],
      };
      const out = await shop.ok(["fix", "--yes", "@@find The cart total is short"]);
      const { first, results } = shop.seen("find");
      expect(first.model).toMatch(shop.driver.models.strong);
      for (const part of ["at = 1", "Prices are in kumquats", "npm test"])
        expect(JSON.stringify(first.body)).toContain(part);
      expect(results[0]).toContain("writes stray.txt, and away-team-investigator has probe access");
      expect(out).toMatch(
        /Cause: the loop[\s\S]*\+ {2}for \(let at = 0[\s\S]*Verified: [\s\S]*investigator[\s\S]*Landed/,
      );
      expect(shop.git("show", "--format=%s%d", "--numstat")).toBe(
        "Count the first item (HEAD -> away-team/count-the-first-item)\n\n1\t1\tsrc/cart.js\n6\t0\ttest/cart.test.js",
      );
      expect(shop.work()).toEqual(shop.before);
      await shop.ok("undo");
      expect([shop.work(), shop.snapshot(shop.repo), shop.git("branch")]).toEqual([shop.before, files, "* main"]);
    },
  );

  test("a claimed proof lands nothing; a correction goes on from there, and waits at a gate", async () => {
    const shop = await lab(host);
    const claim = `${DIAGNOSIS}\nVerified: \`node --test\` passes.`;
    shop.model.scenario = { find: [claim, BLOCKED, ...proving(shop.installed), SHORT.replace("high", "low")] };
    const { code, out } = await shop.cli("fix --yes @@find");
    expect([code, out]).toEqual([1, expect.stringContaining("Tried: reading")]);
    expect(shop.seen("find").text).toContain("no such proof is recorded");
    const events = Bun.JSONL.parse(
      await shop.ok(["fix", "--yes", "--json", "--resume", /--resume (\S+)/.exec(out)[1], "Look at the loop"]),
    );
    expect(events.at(-1)).toMatchObject({
      outcome: "gate",
      landed: null,
      question: expect.stringContaining("Confidence low"),
    });
    expect([shop.git("status", "--short"), shop.git("branch")]).toEqual(["", "* main"]);
    await shop.ok("land");
    expect(shop.read("src/cart.js")).toBe(FIXED_CART);
  });

  test("in a conversation the lead lands the investigator's patch, and no other", async () => {
    const shop = await busyShop(host);
    const land = shell(`${shop.installed} land`);
    const investigate = (script) => delegate("away-team-investigator", script, "The cart total is short.");
    await shop.play({
      main: [investigate("guess"), land, investigate("find"), land, "Done."],
      guess: [DIAGNOSIS],
      find: [...proving(shop.installed), SHORT],
    });
    expect(shop.seen("find").first.text).toMatch(/Likely files[\s\S]*src\/cart.js/);
    expect(JSON.stringify(shop.seen("find").first.body)).toContain("Prices are in kumquats");
    expect(shop.seen("main").text).toMatch(/has no proven patch[\s\S]*Verified: [\s\S]*Landed/);
    expect(shop.seen("main").text).not.toContain("Likely files");
    expect([shop.git("log", "-1", "--format=%s"), shop.work()]).toEqual(["Count the first item", shop.before]);
  });
});

test("--cheap-first hands what was ruled out to the strong model", async () => {
  const shop = await lab("claude");
  const [first, ...rest] = proving(shop.installed);
  shop.model.scenario = { find: [(seen) => (/opus/.test(seen.model) ? first(seen) : BLOCKED), ...rest, SHORT] };
  expect(await shop.ok("fix --cheap-first --no-land @@find")).toMatch(/sonnet[\s\S]*The patch waits/);
  expect(shop.seen("find").text).toContain("Tried: reading");
});

test("a proof that leans on what was done to the scratch alone does not land", async () => {
  const shop = await lab("claude", { files: { ...SHOP, ".gitignore": "local\n" } });
  const needsLocal = `import "../local/x.js";\n${REGRESSION_TEST}`;
  shop.model.scenario = {
    find: [shell("mkdir local && touch local/x.js"), ...proving(shop.installed, needsLocal), BLOCKED],
  };
  expect(await shop.cli("fix --yes @@find")).toMatchObject({
    code: 1,
    err: expect.stringMatching(/Nothing landed: .*local\/x.js.*--unproven/s),
  });
  expect((await shop.cli("land")).err).toContain("No proven patch waits");
});

test("a checkout that cannot be copied goes to the basher, which proves it in place", async () => {
  const shop = await lab("claude", { install: false });
  shop.git("config", "away-team.scratchLimit", "1");
  const check = `${shop.installed} check -- node --test`;
  shop.model.scenario = {
    find: [DIAGNOSIS.replace("Symptom:", "Symptom: @@mend")],
    mend: [
      create("test/cart.test.js", REGRESSION_TEST),
      shell(`${check}; sed -i 's/at = 1/at = 0/' src/cart.js; ${check}`),
      FIX_REPORT,
    ],
  };
  expect(await shop.ok("fix --yes @@find")).toMatch(/Plan for the global install[\s\S]*Both ran in place[\s\S]*Landed/);
  expect([shop.git("show", "--name-only", "--format="), shop.git("status", "--short")]).toEqual([
    "src/cart.js\ntest/cart.test.js",
    "",
  ]);
});

test("with what install pre-approves, only verify needs the user; uninstall takes that back", async () => {
  const shop = await lab("claude");
  expect(shop.read("~/.claude/settings.json")).not.toContain('"allow"');
  await shop.ok("install --target claude --yes --pre-approve");
  const show = (seen) => shell(`${shop.installed} show ${inFlag(seen)} src/cart.js:total`);
  const [fill, ...rest] = proving(shop.installed);
  shop.model.scenario = {
    main: [delegate("away-team-investigator", "find"), "Done."],
    find: [fill, show, ...rest, BLOCKED],
  };
  const { out } = await shop.run(["claude", "-p", "@@main", "--agent", "away-team", "--output-format=json"]);
  expect(JSON.parse(out).permission_denials.map(({ tool_input }) => tool_input.command)).toEqual([
    expect.stringContaining(" verify "),
  ]);
  await shop.ok("uninstall --yes --purge");
  expect(shop.has("~/.claude/settings.json")).toBe(false);
});

test("the first request of fix is under 10 kB on Claude Code", async () => {
  const shop = await lab("claude", { files: { "cart.js": SHOP["src/cart.js"] } });
  shop.model.scenario = { find: [BLOCKED] };
  await shop.cli(["fix", "@@find The total is short"]);
  expect(shop.seen("find").first.bytes).toBeLessThan(10_000);
});
