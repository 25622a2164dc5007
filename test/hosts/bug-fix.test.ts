import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { quoteShell } from "../../src/core/quote";
import { DIAGNOSIS, FIX_REPORT, REGRESSION_TEST } from "../support/shop";
import { HOSTS, lab } from "./lab";
import { create, delegate, proving, shell } from "./lab/script";

const fixing = (own) => ({
  main: [
    shell("echo lead > lead.txt"),
    delegate("away-team-investigator", "find", "The total is short."),
    delegate("away-team-basher", "fix", "@diagnosis"),
    shell(`${own} land -m 'Count the first item'`),
    "Fixed.",
  ],
  find: [shell("sed -i.bak s/1/0/ src/cart.js"), shell("grep -n 'at = 1' src/cart.js"), DIAGNOSIS],
  fix: [create("test/cart.test.js", REGRESSION_TEST), shell("git stash"), ...proving(own), FIX_REPORT],
});

describe.each(HOSTS)("on %s", (host) => {
  test("a bug goes from the lead to the investigator to the basher, each in its role and on its model", async () => {
    const shop = await lab(host, { home: "Zoë O'Neil (Ext)" });
    shop.put("package.json", `${shop.read("package.json")}\n`);
    shop.put("notes.txt", "mine");
    await shop.play(fixing(quoteShell(shop.installed)));

    const [lead, investigator, basher] = ["main", "find", "fix"].map(shop.seen);
    expect(lead.first.model).toMatch(shop.driver.models.balanced);
    expect(investigator.first.model).toMatch(shop.driver.models.strong);
    expect(basher.first.model).toMatch(shop.driver.models.balanced);
    expect(lead.results[0]).toContain("writes lead.txt, and away-team has look access");
    expect(investigator.results[0]).toContain("writes src/cart.js, and away-team-investigator has probe access");
    expect(investigator.results[1]).toContain("3:  for (let at = 1");

    // The Diagnosis went by reference, and the basher saw nothing else of the lead's history.
    expect(basher.first.text).toContain(DIAGNOSIS);
    expect(basher.first.text).not.toContain("lead.txt");
    for (const result of basher.results.slice(0, 2)) expect(result).toContain("Work in your scratch");
    expect(shop.git("show", "--name-only", "--format=%s")).toBe(
      "Count the first item\n\nsrc/cart.js\ntest/cart.test.js",
    );
    expect(shop.git("status", "--porcelain")).toBe(" M package.json\n?? notes.txt");
    expect(lead.text).toContain("## Fix report");
  });

  test("no key is ignored or rejected, and other agents work as before", async () => {
    const shop = await lab(host, { install: "--crew bug,workers,engineering" });
    const { err } = await shop.play(
      { main: [delegate(shop.driver.generalAgent, "other"), "Done."], other: [shell("echo hi > other.txt"), "Done."] },
      { agent: null },
    );
    expect(shop.read("other.txt")).toBe("hi\n");
    const logs = shop.has("~/.copilot/logs")
      ? readdirSync(shop.path("~/.copilot/logs")).map((name) => shop.read(`~/.copilot/logs/${name}`))
      : [];
    expect(err + logs.join()).not.toMatch(/unknown field|ignoring (?!distrusted)|malformed/i);
  });
});
