import { describe, expect, test } from "bun:test";
import { builtInCatalog } from "../../src/catalog/load";
import { BUILD_REPORT, DIAGNOSIS, SHOP, TAX, TAX_TEST } from "../support/shop";
import { EXECUTABLE } from "../support/world";
import { HOSTS, lab } from "./lab";
import { building, create, delegate, scratchIn, shell } from "./lab/script";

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
      shell(`${shop.installed} land`),
      "Done.",
    ];
    const build = [building(shop, TAX + TAX_TEST), BUILD_REPORT];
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
    expect(shop.seen("intent").first.text).toMatch(/What was delivered.*src\/tax.js.*Tested: /s);
    expect([shop.has("plan.txt"), shop.git("log", "-1", "--format=%s")]).toEqual([false, "Add tax"]);
    expect((await shop.json("reports")).reports.map(({ kind }) => kind)).toEqual([
      "intent",
      "build",
      "critique",
      "plan",
    ]);
  });

  test("two members' edits land as one commit, each within its paths, and both start with what the lead was told to remember", async () => {
    const shop = await lab(host, { install: false, approve: false, files: { ...SHOP, "README.md": "# Shop\n" } });
    await shop.ok(`crew new shop --roles backend=ada,docs=bo,tester --target ${host} --yes`);
    await shop.approve();
    shop.lend("away-team", EXECUTABLE);
    shop.commit({}, "Add the crew");
    const own = { installed: "away-team" };
    const main = [
      shell("away-team memory add 'Tax is a tenth'"),
      delegate("away-team-ada", "ada"),
      delegate("away-team-bo", "bo"),
      delegate("away-team-shop-tester", "tester"),
      "Done.",
    ];
    const stray = (seen) => create(`${scratchIn(seen)}/README.md`, "x\n");
    shop.model.scenario = {
      main,
      ada: [building(own, TAX + TAX_TEST), stray, BUILD_REPORT],
      bo: [building(own, "@@@ README.md\n@@@\nIt knows tax.\n"), BUILD_REPORT],
      tester: [report("refused")],
    };
    await shop.ok("run @@main");

    expect(shop.git("show", "--format=", "--name-only")).toBe("README.md\nsrc/tax.js\ntest/tax.test.js");
    expect(shop.seen("ada").results[1]).toContain("away-team-ada may write only src/**");
    for (const member of ["ada", "bo"]) expect(shop.seen(member).first.text).toContain("Tax is a tenth");
    expect((await shop.json("crew health shop")).agents[2].outcomes.refused).toBe(1);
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
