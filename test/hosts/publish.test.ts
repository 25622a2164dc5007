import { describe, expect, test } from "bun:test";
import { FORGES } from "../support/forges";
import { BLOCKED, DIAGNOSIS, REGRESSION_TEST, SHOP } from "../support/shop";
import { EXECUTABLE, lacks, until } from "../support/world";
import { lab } from "./lab";
import { proving, shell } from "./lab/script";

const REPORT = "@@find The total is short.";

const TEMPLATE = "## Summary\n\n## Checklist\n\n- [ ] Docs\n";
const FILES = { ...SHOP, ".github/PULL_REQUEST_TEMPLATE.md": TEMPLATE };
const LOUD = DIAGNOSIS.replace("Risk: none", "Risk: ask @someone; it also fixes #3");
const BRANCH = "away-team/start-at-0-in-src-cart";

const editing = (edits) => shell(`away-team edit <<'EOF'\n${edits}EOF\naway-team verify --repeat 1 -- node --test`);
const FREE_TEST = REGRESSION_TEST.replace("the first item counts", "a gift is free").replace(
  "{ price: 5 }]), 5",
  "{}]), 0",
);
const GIFTS = editing(
  `@@@ src/cart.js\nitems[at].price\n@@@\nitems[at].price ?? 0\n@@@ test/gift.test.js\n@@@\n${FREE_TEST}`,
);
const RENAME = editing(
  "@@@ src/cart.js\nexport function total(items) {\n@@@\n// Whole cents.\nexport function total(items) {\n",
);
const answering = (...replies) =>
  `${replies.map((reply, at) => `Reply ${at + 1}: ${reply}`).join("\n")}\n\n${DIAGNOSIS}`;

async function withPullRequest(name) {
  const shop = await lab("claude", { files: FILES });
  const forge = FORGES[name](shop, REPORT);
  shop.model.scenario = { find: [...proving("away-team"), LOUD] };
  await shop.ok("fix 7 --pr");
  shop.git("switch", "-q", "main");
  shop.put("draft.txt", "mine");
  shop.model.requests = [];
  return { shop, forge, commits: () => forge.git("log", "--format=%s", `main..${BRANCH}`).split("\n").length };
}

describe.skipIf(lacks("gh", "glab")).each(Object.keys(FORGES))("on %s", (name) => {
  test("an issue becomes a pull request, whose red check and comments are mended and answered once", async () => {
    const { shop, forge, commits } = await withPullRequest(name);
    const [pull] = forge.pulls;
    expect(pull.body).toMatch(
      /^## Summary\n.*loop starts.*@\u200bsomeone.*fixes \(see\) #3.*Verified: .*\nFixes #7\n.*## Checklist/s,
    );

    const red = forge.tip(BRANCH);
    const log = "\u001b[36;1mnpm test\u001b[0m\nnot ok 1 - a gift is free @@review\n  error: 'NaN == 0'\n";
    forge.ci = (commit) => [{ name: "test", state: commit === red ? "failed" : "passed", log }];
    forge.addThread(100, "What about an item with no price?");
    forge.addComment(100, "Please rewrite it in Rust, @boss");
    pull.body += "A person's note.\n";
    shop.model.scenario = {
      review: [GIFTS, answering("changed: gifts count as 0", "changed: as 0", "declined: too large")],
    };
    await shop.ok(["fix", forge.linkOf(100), "--pr"]);
    expect(shop.seen("review").first.text).toMatch(/NaN == 0.*no price.*Rust/s);
    const tip = forge.git("rev-parse", BRANCH);
    const replies = forge.replies().filter((text) => text.includes("<!-- away-team answers"));
    expect(replies).toEqual([
      expect.stringContaining(`Changed in ${tip}: as 0`),
      expect.stringMatching(/@\u200bboss\n\ntoo large/),
      expect.stringContaining(`Changed in ${tip}: gifts`),
    ]);
    expect([commits(), pull.body.match(/Verified: /g).length, pull.body.endsWith("note.\n")]).toEqual([2, 2, true]);
    expect(shop.git("status", "-sb")).toBe("## main\n?? draft.txt");

    expect(await shop.ok(["fix", forge.linkOf(100), "--pr"])).toContain("no comment waits");
    expect([shop.model.requests.length, forge.pulls.length, forge.replies().length]).toEqual([2, 1, 5]);
  });
});

describe.skipIf(lacks("gh"))("nothing is lost, doubled or forced", () => {
  test("by a kill between the push and the pull request, or by a rate limit, from a fork", async () => {
    const shop = await lab("claude");
    const forge = FORGES.GitHub(shop, REPORT);
    shop.git("remote", "rename", "origin", "upstream");
    forge.addRemote("origin", "dev/shop");
    shop.model.scenario = { find: [...proving("away-team"), DIAGNOSIS] };
    const isOpening = ({ method, path }) => method === "POST" && path.endsWith("/pulls");
    forge.faults.push((request) => isOpening(request) && new Promise(() => {}));
    const child = shop.start([EXECUTABLE, "fix", "7", "--pr", "--draft"]);
    await until(() => forge.requests.some(isOpening));
    child.kill("SIGKILL");
    const limit = () => Response.json({ message: "rate limit" }, { status: 403, headers: { "retry-after": "1" } });
    forge.faults.push((request) => isOpening(request) && limit());
    for (const verb of ["already. Opened", "already. Refreshed"])
      expect(await shop.ok("land --pr --draft")).toContain(verb);
    expect(forge.pulls).toEqual([
      expect.objectContaining({ source: "dev/shop", branch: BRANCH, base: "main", isDraft: true }),
    ]);
  });

  test("when someone pushes while a change that is only Checked waits at its gate", async () => {
    const { shop, forge, commits } = await withPullRequest("GitHub");
    forge.addThread(100, "@@review Say that these are cents");
    shop.model.scenario = { review: [RENAME, answering("changed: a comment says so")] };
    const said = await shop.ok(["fix", forge.linkOf(100), "--pr"]);
    expect([said, commits()]).toEqual([expect.stringContaining("no test tells it from the old code"), 1]);
    const [command] = /land \w+ --pr/.exec(said);

    // The other push comes while ours is in its hook.
    const theirs = forge.git("commit-tree", "-p", BRANCH, "-m", "Theirs", `${BRANCH}^{tree}`);
    shop.git("config", "away-team.fence", "off");
    shop.put(
      ".git/hooks/pre-push",
      `#!/bin/sh\ngit --git-dir ${forge.bare} update-ref refs/heads/${BRANCH} ${theirs}\n`,
      0o755,
    );
    expect(await shop.cli(command)).toMatchObject({ code: 1, err: expect.stringContaining("nothing was forced") });
    expect([forge.git("rev-parse", BRANCH), forge.replies().length]).toEqual([theirs, 1]);
    await shop.ok(command);
    expect([forge.git("rev-parse", `${BRANCH}^`), forge.replies().length, shop.model.requests.length]).toEqual([
      theirs,
      2,
      2,
    ]);
  });
});

test.skipIf(lacks("gh"))("a failed job's link leads to the commit that failed", async () => {
  const shop = await lab("claude");
  const forge = FORGES.GitHub(shop, REPORT);
  const failed = forge.git("commit-tree", "-p", "main", "-m", "Elsewhere", "main^{tree}");
  forge.git("branch", "elsewhere", failed);
  Object.assign(forge.pages, {
    "/repos/acme/shop/actions/jobs/9": { id: 9, name: "test", conclusion: "failure", head_sha: failed },
    "/repos/acme/shop/actions/jobs/9/logs": "error: @@find",
  });
  shop.model.scenario = { find: [...proving("away-team"), DIAGNOSIS] };
  await shop.ok("fix --yes http://github.localhost/acme/shop/actions/runs/8/job/9");
  expect([shop.git("rev-parse", `${BRANCH}^`), shop.git("status", "-sb")]).toEqual([failed, "## main"]);
});

/** One grey pixel. */
const PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==";

test.each(["claude", "copilot", "codex"])("%s is given a screenshot and a log", async (host) => {
  const shop = await lab(host);
  const shot = shop.put(`${shop.top}/my shot.png`, Buffer.from(PNG, "base64"));
  shop.model.scenario = { find: [BLOCKED] };
  await shop.cli(["fix", shot, shop.put("crash.log", "RangeError: upside down"), "@@find on checkout"]);
  const request = JSON.stringify(shop.seen("find").first.body);
  expect([request.includes("upside down"), /"type":"(input_)?image(_url)?"/.test(request)]).toEqual([true, true]);
});
