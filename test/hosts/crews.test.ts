import { describe, expect, test } from "bun:test";
import { builtInCatalog } from "../../src/catalog/load";
import { DIAGNOSIS } from "../support/shop";
import { HOSTS, lab } from "./lab";
import { create, delegate, shell } from "./lab/script";

/** The least report of a kind that its contract accepts. */
function report(kind) {
  const { heading, fields, choices } = builtInCatalog().reports[kind];
  return [
    `## ${heading}`,
    ...Object.keys(fields).map((name) => `${name}: ${choices[name]?.[0] ?? `${kind} of src/cart.js:1`}`),
  ].join("\n");
}

describe.each(HOSTS)("crews on %s", (host) => {
  test("engineering plans, criticises, builds and checks the intent", async () => {
    const shop = await lab(host, { install: "--crew engineering" });
    const main = [
      delegate("away-team-planner", "plan"),
      delegate("away-team-critic", "critique", "@plan"),
      delegate("away-team-engineer", "build", "@plan\n@critique"),
      delegate("away-team-intent-check", "intent", "@build"),
      "Done.",
    ];
    const build = [
      create("src/tax.js", "export const tax = 0;\n"),
      shell("git add src/tax.js && git commit -m 'Add tax'"),
      report("build"),
    ];
    await shop.play(
      {
        main,
        plan: [shell("touch plan.txt"), report("plan")],
        critique: [report("critique")],
        build,
        intent: [report("intent")],
      },
      { agent: "away-team-lead" },
    );
    expect(shop.seen("critique").first.text).toContain(report("plan"));
    expect(shop.seen("build").first.text).toContain(report("critique"));
    expect(shop.seen("intent").first.model).toMatch(shop.driver.models.cheap);
    expect([shop.has("plan.txt"), shop.git("log", "-1", "--format=%s")]).toEqual([false, "Add tax"]);
    expect((await shop.json("reports")).reports.map(({ kind }) => kind)).toEqual([
      "intent",
      "build",
      "critique",
      "plan",
    ]);
  });

  test("a custom crew's member is stopped outside its paths, and its refusal is traced", async () => {
    const shop = await lab(host, { install: false, approve: false });
    await shop.ok(`crew new shop --roles backend=ada,tester --target ${host} --yes`);
    await shop.approve();
    const ada = [
      create("src/tax.js", "x\n"),
      create("test/tax.test.js", "x\n"),
      shell("echo x > test/other.js"),
      report("build"),
    ];
    const main = [
      shell("touch lead.txt"),
      delegate("away-team-ada", "ada"),
      delegate("away-team-shop-tester", "tester"),
      "Done.",
    ];
    await shop.play({ main, ada, tester: [report("refused")] }, { agent: "away-team-shop" });
    expect(["src/tax.js", "test/tax.test.js", "test/other.js", "lead.txt"].map(shop.has)).toEqual([
      true,
      false,
      false,
      false,
    ]);
    expect(shop.seen("ada").results[1]).toContain("away-team-ada may write only src/**");
    expect((await shop.json("crew health shop")).agents[1].outcomes.refused).toBe(1);
  });

  test("workers run four at once, and read logs only through redact", async () => {
    const shop = await lab(host, { install: "--crew workers" });
    shop.put("app.log", `sent ghp_${"a1B2".repeat(9)}\n`);
    const logs = [shell("cat app.log"), shell(`${shop.installed} redact app.log`), report("log")];
    await shop.play({ main: [delegate("away-team-log-summarizer", "logs"), "Done."], logs }, { agent: null });
    expect(shop.seen("logs").results).toEqual([
      expect.stringContaining("not redacted"),
      expect.stringContaining("sent [redacted]"),
    ]);
    expect(shop.seen("logs").text).not.toContain("a1B2");

    const names = ["a", "b", "c", "d", "e"];
    const slow = [() => Bun.sleep(4000).then(() => report("finding"))];
    await shop.play(
      {
        main: [names.map((name) => delegate("away-team-scout", name)), "Done."],
        ...Object.fromEntries(names.map((name) => [name, slow])),
      },
      { agent: null },
    );
    expect(names.filter((name) => shop.seen(name).first).length).toBeLessThanOrEqual(4);
    expect(shop.seen("main").text).toContain("4 workers are already running");
  });

  test("a project install for all hosts gives this one its own models and a working hook", async () => {
    const shop = await lab(host, { install: "--scope project --target all" });
    await shop.play({
      main: [shell("touch lead.txt"), delegate("away-team-investigator", "find"), "Done."],
      find: [shell("touch find.txt"), DIAGNOSIS],
    });
    expect(shop.seen("find").first.model).toMatch(shop.driver.models.strong);
    expect(shop.seen("find").results[0]).toContain("has probe access");
    expect([shop.has("lead.txt"), shop.has("find.txt")]).toEqual([false, false]);
    expect((await shop.json("crew health")).agents[1]).toMatchObject({ runs: 1, denials: 1 });
  });
});
