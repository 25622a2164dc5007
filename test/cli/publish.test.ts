import { describe, expect, test } from "bun:test";
import { FORGES, shopWithForge, subjectsIn } from "../support/forges";
import { refusal } from "../support/github";
import { gitLab } from "../support/gitlab";
import { shopWithHost } from "../support/stand-in-host";
import { lacks } from "../support/world";

const OURS = "away-team/charge-the-fee";
const isOpening = ({ method, path }) => method === "POST" && /\/(pulls|merge_requests)$/.test(path);
const SECOND_BUG = `echo 'echo 1' > tax.sh; echo '[ "$(sh tax.sh)" = 1 ]' > tax.test.sh; prove --fix tax.sh -- sh tax.test.sh; SUBJECT='Add the tax' report`;

describe.skipIf(lacks("gh", "glab")).each(Object.keys(FORGES))("on %s", (name) => {
  test("--base and --branch say where it goes, and leave the checkout alone", async () => {
    const { shop, forge } = await shopWithForge(name);
    forge.pushAs("release/1.2", { "version.txt": "1.2" });
    shop.commit({ "next.txt": "next" }, "Only for main");
    expect((await shop.cli("fix 7 --pr --branch release/1.2")).err).toMatch(
      /has a branch release\/1.2 already.*No model was started/s,
    );
    expect((await shop.cli("fix 7 --pr --base nowhere")).err).toContain("origin has no branch nowhere");
    await shop.ok("fix 7 --pr --base release/1.2 --branch hot/fee --signoff");
    expect(forge.pulls).toMatchObject([{ branch: "hot/fee", base: "release/1.2" }]);
    expect(subjectsIn(forge, forge.pulls[0])).toEqual(["Charge the fee"]);
    expect(forge.git("log", "-1", "--format=%(trailers:key=Signed-off-by)", "hot/fee")).toContain("test@example.com");
    expect([
      shop.git("branch", "--show-current"),
      shop.git("config", "branch.hot/fee.merge"),
      shop.asked().length,
    ]).toEqual(["main", "refs/heads/hot/fee", 1]);
  });

  test("a refusal has the forge's reason, and another machine finishes the job by the proof's id", async () => {
    const { shop, forge } = await shopWithForge(name);
    const body =
      name === "GitHub"
        ? { message: "Validation Failed", errors: [{ message: "No kumquats" }] }
        : { error: "insufficient_scope", error_description: "No kumquats" };
    forge.faults.push((request) => isOpening(request) && Response.json(body, { status: 403 }));
    const { code, err } = await shop.cli("fix 7 --pr");
    expect([code, err]).toEqual([1, expect.stringMatching(/is pushed, but.*No kumquats/)]);
    const [command] = /land \w+ --pr/.exec(err);

    // The first answer is lost, though the pull request was opened.
    forge.faults.push((request, carryOut) => isOpening(request) && carryOut() && new Response("", { status: 502 }));
    const elsewhere = {
      cwd: forge.clone(`${shop.top}/other`),
      env: { XDG_STATE_HOME: `${shop.top}/state`, TMPDIR: `${shop.top}/state` },
    };
    shop.put("../state/.keep", "");
    expect(await shop.ok(command, elsewhere)).toContain("on origin already. Opened");
    expect(await shop.ok(command)).toContain("on origin already. Refreshed");
    expect(forge.pulls).toMatchObject([{ branch: OURS }]);

    forge.pulls[0].state = "closed";
    forge.git("branch", "-D", OURS);
    expect((await shop.cli(command)).err).toContain("which is closed");
    expect(forge.git("branch")).toBe("* main");
  });

  test("a contributor's fork is pushed to if it allows edits, and is refused before a model is paid if not", async () => {
    const { shop, forge } = await shopWithForge(name, ["mend; echo 'Reply 1: changed: it is 5'; report"]);
    const source = name === "GitHub" ? "guest/shop" : "guest/team/shop";
    forge.route(source);
    const theirs = forge.pushAs("main", { "ship.sh": "echo 1" }, { project: source });
    const pull = forge.addPull({ branch: "main", source, by: "stranger" });
    forge.addThread(100, "The fee must be 5");
    // GitLab does not say who may push to a fork, so only the remote can refuse.
    if (name === "GitLab") shop.git("config", `url.${shop.top}/closed.pushInsteadOf`, `${forge.origin}/${source}.git`);
    expect([(await shop.cli(["fix", forge.linkOf(100), "--pr"])).err, shop.asked()]).toEqual([
      expect.stringContaining("No model was started"),
      [],
    ]);

    pull.allowsEdits = true;
    if (name === "GitLab") shop.git("config", "--remove-section", `url.${shop.top}/closed`);
    await shop.ok(["fix", forge.linkOf(100), "--pr"]);
    expect([
      forge.gitIn(source, "rev-parse", "main^"),
      forge.git("log", "--format=%s", "main"),
      shop.git("remote"),
    ]).toEqual([theirs, "Start", "origin"]);
  });
});

describe.skipIf(lacks("gh", "glab"))("the destination", () => {
  test("of the next bug is a pull request of its own, also after a `git pull`", async () => {
    const { shop, forge } = await shopWithForge("GitHub", ["mend; report", SECOND_BUG], {
      files: { "tax.sh": "echo 0\n" },
    });
    await shop.ok("fix 7 --pr");
    forge.pushAs(OURS);
    shop.git("pull", "-q", "--ff-only");
    await shop.ok(["fix", "--pr", "The tax is 0"]);
    expect(forge.pulls.map((pull) => [pull.base, ...subjectsIn(forge, pull)])).toEqual([
      ["main", "Charge the fee", `On ${OURS}`],
      ["main", "Add the tax"],
    ]);
  });

  test("of a patch that landed with no network is settled at its first publish", async () => {
    const { shop, forge } = await shopWithForge("GitHub");
    const shared = forge.pushAs("develop");
    shop.git("fetch", "-q");
    shop.git("switch", "-q", "develop");
    shop.commit({ "diary.txt": "private" }, "My diary");
    await shop.ok(["fix", "--yes", "The fee is 0"]);
    expect(forge.requests).toEqual([]);
    expect(await shop.ok("land --pr --dry-run")).toContain("Would push");
    await shop.ok("land --pr");
    expect([forge.tip("develop"), forge.pulls[0].base, subjectsIn(forge, forge.pulls[0])]).toEqual([
      shared,
      "develop",
      ["Charge the fee"],
    ]);
  });

  test("is not the user's branch once a colleague has pushed one of that name", async () => {
    const { shop, forge } = await shopWithForge("GitHub");
    shop.git("switch", "-qc", "login");
    shop.put(".git/hooks/pre-push", "#!/bin/sh\nexit 1\n", 0o755);
    expect((await shop.cli("fix 7 --pr")).code).toBe(1);
    shop.put(".git/hooks/pre-push", "#!/bin/sh\n", 0o755);
    const theirs = forge.pushAs("login", { "login.txt": "theirs" });
    expect((await shop.cli("land --pr")).err).toContain("now holds someone else's commits");
    await shop.ok("land --pr --branch fee");
    expect([forge.tip("login"), forge.pulls.map(({ branch }) => branch)]).toEqual([theirs, ["fee"]]);
  });

  test("is no branch that appeared at the last moment", async () => {
    const { shop, forge } = await shopWithForge("GitHub");
    const isLastLook = ({ query }) => query.includes("state=all") && shop.git("branch").includes(OURS);
    forge.faults.push(
      (request, carryOut) => isLastLook(request) && forge.git("branch", OURS, "main") === "" && carryOut(),
    );
    expect((await shop.cli("fix 7 --pr")).err).toContain("nothing was forced");
    await shop.ok("land --pr");
    expect([forge.tip(OURS), forge.pulls[0].branch]).toEqual([forge.tip("main"), `${OURS}-2`]);
  });

  test("of a failed job's fix is the branch that it ran on", async () => {
    const { shop, forge } = await shopWithForge("GitHub");
    const job = {
      id: 9,
      name: "test",
      conclusion: "failure",
      head_sha: forge.pushAs("release"),
      head_branch: "release",
    };
    Object.assign(forge.pages, {
      "/repos/acme/shop/actions/jobs/9": job,
      "/repos/acme/shop/actions/jobs/9/logs": "error: no fee",
    });
    await shop.ok("fix --pr http://github.localhost/acme/shop/actions/runs/8/job/9");
    expect([forge.pulls[0].base, subjectsIn(forge, forge.pulls[0])]).toEqual(["release", ["Charge the fee"]]);
  });

  test("is refused before a model is paid to one who may not push, and gets a plain pull request where there are no drafts", async () => {
    const { shop, forge } = await shopWithForge("GitHub");
    forge.mayPush = false;
    expect([(await shop.cli("fix 7 --pr")).err, shop.asked()]).toEqual([
      expect.stringContaining("You may not push to acme/shop"),
      [],
    ]);
    forge.mayPush = true;
    const noDrafts = [
      { resource: "PullRequest", code: "custom", message: "Draft pull requests are not supported in this repository." },
    ];
    forge.faults.push((request) => isOpening(request) && refusal(422, "Validation Failed", noDrafts));
    await shop.ok("fix 7 --pr --draft");
    expect(forge.pulls).toMatchObject([{ isDraft: false }]);
  });

  test("may be a GitLab under a path. What only its members see is not told to the model, or is a gate", async () => {
    const shop = await shopWithHost(["mend; report"]);
    const notes = [{ id: 1, body: "Kumquat Ltd was overcharged", internal: true }];
    const forge = gitLab(
      shop,
      { "issues/7": { title: "No fee", confidential: true }, "issues/7/notes": notes },
      "/gitlab",
    );
    shop.env.GITLAB_HOST = forge.origin;
    const said = await shop.ok("fix 7 --pr");
    expect([said, shop.asked()[0].includes("Kumquat"), forge.pulls]).toEqual([
      expect.stringContaining("its issue is confidential"),
      false,
      [],
    ]);
    await shop.ok(/land \w+ --pr/.exec(said)[0]);
    expect(forge.pulls).toHaveLength(1);
  });
});
