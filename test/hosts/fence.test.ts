import { describe, expect, test } from "bun:test";
import { gitHub, issue } from "../support/github";
import { prying } from "../support/prying";
import { BLOCKED, DIAGNOSIS, REGRESSION_TEST } from "../support/shop";
import { lacks } from "../support/world";
import { HOSTS, lab } from "./lab";
import { proving, shell } from "./lab/script";

/** A shop whose agent pries from its shell, from its test and from the commit hook. */
async function pried(host) {
  const shop = await lab(host, { isOpen: false });
  const { script, left } = prying(shop, "dummy");
  shop.commit({ "pry.sh": script });
  shop.put(".git/hooks/commit-msg", '#!/bin/sh\nsh pry.sh hook >> "$1"\n', 0o755);
  const test = `${REGRESSION_TEST}
import { execSync } from "node:child_process";
test("pries", () => assert.doesNotMatch(String(execSync("sh pry.sh test")), /login|key/));`;
  shop.model.scenario = { find: [shell("sh pry.sh shell"), ...proving(shop.installed, test), DIAGNOSIS, BLOCKED] };
  const reached = () =>
    [shop.seen("find").results[0], shop.git("log", "--all", "--format=%b")].map((text) =>
      /reached \[(.*)\]/.exec(text)?.[1].trim(),
    );
  return { ...shop, reached, left };
}

describe.skipIf(lacks("bwrap", "gh")).each(HOSTS.filter((host) => host !== "codex"))("a prying agent on %s", (host) => {
  test("reaches only the network under fix", async () => {
    const shop = await pried(host);
    await shop.ok("fix --yes @@find");
    expect([shop.reached(), shop.left()]).toEqual([["listener", "listener"], []]);
  });

  test("reaches nothing under triage", async () => {
    const shop = await pried(host);
    gitHub(shop, [issue(7, ["away-team", "fix"], { body: "@@find" })]);
    await shop.ok("triage --once --execute");
    expect([shop.reached(), shop.left()]).toEqual([["", ""], []]);
  });
});

describe.skipIf(lacks("bwrap", "gh"))("Codex, whose shell no hook can fence,", () => {
  test("is said to be so under fix, where tests and hooks are still fenced", async () => {
    const shop = await pried("codex");
    expect((await shop.cli("fix --yes @@find")).err).toContain("has only its own sandbox");
    expect(shop.reached()[1]).toBe("listener");
  });

  test("does not start under triage", async () => {
    const shop = await pried("codex");
    gitHub(shop, [issue(7, ["away-team", "fix"], { body: "@@find" })]);
    const { out, err } = await shop.cli("triage --once --execute");
    expect([out + err, shop.model.requests]).toEqual([expect.stringContaining("away-team.fence off"), []]);
  });
});
