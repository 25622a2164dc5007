import { describe, expect, test } from "bun:test";
import { gitHub, issue } from "../support/github";
import { BLOCKED, DIAGNOSIS, REGRESSION_TEST } from "../support/shop";
import { EXECUTABLE, lacks, until } from "../support/world";
import { lab } from "./lab";
import { shell } from "./lab/script";

const fixing = (edits) => [
  shell(
    `away-team edit <<'EOF'\n${edits}@@@ test/cart.test.js\n@@@\n${REGRESSION_TEST}EOF\naway-team verify --repeat 1 -- node --test`,
  ),
  DIAGNOSIS,
];
const startingAt = (start) => `@@@ src/cart.js\nat = 1\n@@@\nat = ${start}\n`;
const SCENARIO = {
  one: fixing(startingAt("0")),
  two: fixing(startingAt("+0")),
  three: fixing(startingAt("-0")),
  gated: fixing(`${startingAt("0 * 1")}@@@ .github/workflows/ci.yml\n@@@\non: push\n`),
  stuck: [BLOCKED],
};
const toFix = (number, script) => issue(number, ["away-team", "fix"], { body: `@@${script}` });
const from = (first, count, make) => Array.from({ length: count }, (_, at) => make(first + at));

describe.skipIf(lacks("gh"))("triage of a backlog", () => {
  test("twenty issues end in one draft for each distinct bug, with a kill on the way", async () => {
    const shop = await lab("claude");
    const hub = gitHub(shop, [
      ...["one", "one", "two", "gated", "stuck"].map((script, at) => toFix(at + 1, script)),
      ...from(6, 5, (number) => toFix(number, "one")),
      ...from(11, 5, (number) => issue(number, ["away-team", "feature"])),
      ...from(16, 5, (number) => issue(number, ["bug"])),
    ]);
    hub.addPull({ title: "Mine", body: "Fixes #6, fixes #7, closes #8. Resolves: #9 and fixed #10" });
    hub.addComment(3, "Only with a kumquat");
    shop.model.scenario = SCENARIO;
    const triage = ["triage", "--once", "--execute", "--pr", "--concurrency", "1"];
    const isCommenting = ({ method, path }) => method === "POST" && path.endsWith("/1/comments");
    hub.faults.push((request) => isCommenting(request) && new Promise(() => {}));
    const child = shop.start([EXECUTABLE, ...triage]);
    await until(() => hub.requests.some(isCommenting));
    child.kill("SIGKILL");
    await child.exited;

    const summary = shop.path("~/summary.md");
    await shop.ok(triage, { env: { GITHUB_STEP_SUMMARY: summary } });
    const outcomes = [...shop.read(summary).matchAll(/^\| #[1-6] \| (.*?) \|/gm)].map(([, outcome]) => outcome);
    expect(outcomes).toEqual(["pull request", "duplicate", "pull request", "gate", "blocked", "skipped"]);
    expect(hub.pulls.slice(1).map(({ branch, isDraft }) => [branch, isDraft])).toEqual([
      ["away-team/issue-1", true],
      ["away-team/issue-3", true],
    ]);
    const saidOn = (number) => hub.comments.filter((each) => each.issue === number).map(({ body }) => body);
    expect(saidOn(2)).toEqual([expect.stringContaining("/pull/101")]);
    expect(saidOn(4)).toEqual([expect.stringMatching(/```diff.*\+on: push.*stopped at a gate/s)]);
    expect([shop.seen("two").first.text.includes("kumquat"), shop.seen("one").all.length]).toEqual([true, 4]);

    shop.model.requests = [];
    await shop.ok(triage);
    expect(shop.model.requests).toEqual([]);
    hub.addComment(5, "It happens with one item.");
    shop.model.scenario = { stuck: SCENARIO.three };
    await shop.ok(triage);
    expect([hub.pulls.length, saidOn(5).length, saidOn(1).length]).toEqual([4, 3, 1]);
    expect(
      (await shop.json("log --fixes")).fixes
        .filter(({ state }) => state === "open")
        .map((fix) => fix.issue)
        .sort(),
    ).toEqual(["#1", "#3", "#5"]);
  });

  test("no run starts once the round's money is spent", async () => {
    const shop = await lab("claude");
    gitHub(
      shop,
      from(1, 3, (number) => toFix(number, "stuck")),
    );
    shop.put("~/.config/away-team/config.yaml", "prices:\n  claude: { input: 1000, output: 0 }\n");
    shop.model.scenario = SCENARIO;
    const results = Bun.JSONL.parse(await shop.ok("triage --once --execute --json --concurrency 1 --max-cost 1"));
    expect([results.map(({ action }) => action), shop.model.requests.length]).toEqual([
      ["posted", "waiting", "waiting"],
      1,
    ]);
  });

  test("the workflow's first job writes nothing, and its second runs none of the patch's code", async () => {
    const shop = await lab("claude");
    const hub = gitHub(shop, [toFix(7, "one")]);
    shop.lend("away-team", EXECUTABLE);
    shop.model.scenario = SCENARIO;
    await shop.ok("triage --init --target claude");
    const { jobs } = Bun.YAML.parse(shop.read(".github/workflows/away-team-triage.yml"));
    const runner = { RUNNER_TEMP: shop.temp, GITHUB_REPOSITORY: "acme/shop", ISSUE: "7" };
    const step = ({ steps }, options) => shop.run(["bash", "-ec", steps.findLast(({ run }) => run).run], options);
    expect(await step(jobs.triage, { env: runner })).toMatchObject({ code: 0 });
    expect([hub.requests.filter(({ method }) => method !== "GET"), hub.git("branch")]).toEqual([[], "* main"]);

    const cwd = `${shop.top}/second`;
    shop.git("clone", "-q", hub.bare, cwd);
    shop.git("-C", cwd, "remote", "set-url", "origin", "http://github.localhost/acme/shop.git");
    shop.git("-C", cwd, "config", `url.${hub.bare}.insteadOf`, "http://github.localhost/acme/shop.git");
    const tripwire = `#!/bin/sh\ntouch ${shop.top}/ran\n`;
    for (const hook of ["pre-commit", "pre-push"]) shop.put(`${cwd}/.git/hooks/${hook}`, tripwire, 0o755);
    shop.put(`${shop.top}/other-bin/node`, tripwire, 0o755);
    const env = { ...runner, HOME: shop.path("~/second"), PATH: `${shop.top}/other-bin:${shop.env.PATH}` };
    shop.put("~/second/.keep", "");
    for (const _try of [1, 2]) expect(await step(jobs.publish, { cwd, env })).toMatchObject({ code: 0 });
    expect([hub.pulls.length, hub.comments.length, shop.has(`${shop.top}/ran`)]).toEqual([1, 1, false]);
    expect(hub.git("show", "away-team/issue-7:src/cart.js")).toContain("at = 0");
  });
});
