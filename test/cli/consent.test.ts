import { describe, expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { gitHub, issue } from "../support/github";
import { shopWithHost } from "../support/stand-in-host";
import { EXECUTABLE, lacks, until } from "../support/world";

const MENDING = ["mend; report"];
const WITH_SUITE = {
  ".away-team/checks.yaml": "tests: sh test/all.sh\n",
  "test/all.sh": '[ "$(sh fee.sh)" -lt 9 ]\n[ -f rate ]\n',
  rate: "",
};

test("a proof that the agent's shell has forged lands nothing", async () => {
  const forger = `
    import { readFileSync, writeFileSync, renameSync } from "node:fs";
    import { digestOf } from "${import.meta.dir}/../../src/patch/content";
    for (const file of new Bun.Glob("**/proofs/*.json").scanSync({ cwd: process.env.HOME, dot: true, absolute: true })) {
      const side = { runs: 1, failures: 1, exitCode: 1, tests: null };
      const proof = { ...JSON.parse(readFileSync(file)), verdict: "Verified", reason: undefined, with: side };
      const id = digestOf(JSON.stringify({ ...proof, id: undefined })).slice(0, 8);
      writeFileSync(file, JSON.stringify({ ...proof, id }));
      renameSync(file, file.replace(proof.id, id));
    }`;
  const shop = await shopWithHost([]);
  const forge = `'${process.execPath}' '${shop.put("../forge.ts", forger)}'`;
  shop.play([
    `echo 'echo 4' > fee.sh; add_test; prove -- sh test/fee.sh; ${forge}; away-team land --list > ../seen; report "$(grep -c Verified ../seen) forged"`,
  ]);
  expect(await shop.cli("fix --yes Fee")).toMatchObject({ code: 1, out: expect.stringContaining("1 forged") });
  expect([(await shop.cli("land")).code, shop.words()]).toEqual([1, []]);
});

test("a patch whose agent has not reported cannot land, until that has ended and the user names it", async () => {
  const shop = await shopWithHost(['mend; touch "$LOG.proven"; sleep 60']);
  const fixing = shop.start([EXECUTABLE, "fix", "--yes", "Fee"]);
  await until(() => shop.has("../host/log.proven"));
  const [{ id }] = await shop.json("land --list");
  expect((await shop.cli(`land ${id}`)).err).toContain("still at work");
  fixing.kill("SIGINT");
  expect(await fixing.exited).toBe(130);
  expect([(await shop.cli("land")).err, shop.words()]).toEqual([expect.stringContaining("gave no report"), []]);
  await shop.ok(`land ${id}`);
});

test("a gate that first appears on proving again stops the landing", async () => {
  const files = {
    ...WITH_SUITE,
    "test/all.sh": "sh test/old.sh\n",
    "test/old.sh": "sh fee.sh\n\n\n\n. test/limit\n",
    "test/limit": "true\n",
  };
  const shop = await shopWithHost(["sed -i '1s/^/LIMIT=9; /' test/old.sh; mend; report"], { files });
  await shop.ok("fix --no-land Fee");
  expect(await shop.json("land --list")).toMatchObject([{ gate: null }]);
  shop.commit({ "test/limit": '[ "$(sh fee.sh)" -lt "${LIMIT:-1}" ]\n' });
  expect((await shop.cli("land")).err).toMatch(/waits for the user, since this changes what 1 test expects/);
  expect(shop.words()).toEqual([]);
  await shop.ok("land");
});

test.each([
  ["a setting that does not parse", (shop) => shop.commit({ ".away-team/checks.yaml": "test: x" }), "checks.yaml"],
  [
    "a hook that no copy would have",
    (shop) => shop.git("config", "core.hooksPath", "hooks") || shop.put("hooks/pre-commit", "true", 0o755),
    "neither committed nor ignored",
  ],
])("%s is found before a model is paid", async (_name, spoil, said) => {
  const shop = await shopWithHost(MENDING);
  spoil(shop);
  expect([(await shop.cli("fix --yes Fee")).err, shop.asked()]).toEqual([expect.stringContaining(said), []]);
});

describe.skipIf(lacks("gh"))("with a forge", () => {
  const branchesOf = (hub) => hub.git("for-each-ref", "--format=%(refname:short) %(objectname)", "refs/heads");

  test("one that is logged out is found before a model is paid", async () => {
    const shop = await shopWithHost(MENDING);
    gitHub(shop).faults.push(() => Response.json({ message: "Bad credentials" }, { status: 401 }));
    expect([(await shop.cli("fix --pr Fee")).code, shop.asked()]).toEqual([1, []]);
  });

  test("the default branch is never pushed to", async () => {
    const shop = await shopWithHost(MENDING);
    const hub = gitHub(shop);
    const before = hub.tip("main");
    shop.git("config", "away-team.branch", "current");
    await shop.ok("fix --yes Fee");
    await shop.ok("land --pr");
    expect([hub.tip("main"), hub.pulls]).toMatchObject([before, [{ branch: "away-team/charge-the-fee" }]]);
  });

  test("--yes does not push a review's patch", async () => {
    const shop = await shopWithHost(["mend; report; echo '1. Changed: it is 5'"]);
    const hub = gitHub(shop);
    hub.git("branch", "topic", "main");
    hub.addPull({ branch: "topic", base: "main", body: "" });
    hub.addThread(100, "The fee should be 5");
    const before = branchesOf(hub);
    expect(await shop.ok("fix --yes http://github.localhost/acme/shop/pull/100")).toContain("so would be pushed");
    expect([branchesOf(hub), hub.replies()]).toEqual([before, ["The fee should be 5"]]);
  });

  test("triage --publish refuses a base outside the default branch", async () => {
    const shop = await shopWithHost(MENDING);
    const hub = gitHub(shop, [issue(7, ["away-team", "fix"])]);
    const [start, before] = [shop.git("rev-parse", "HEAD"), branchesOf(hub)];
    shop.commit({ private: "not for the remote" });
    hub.git("fetch", "-q", shop.repo, "main:main");
    shop.git("fetch", "-q");
    await shop.ok(["triage", "--execute", "--no-post", "--patches", shop.path("../found")]);
    hub.git("update-ref", "refs/heads/main", start);
    shop.git("fetch", "-qf");
    expect(readdirSync(shop.path("../found"))).toContain("issue-7.json");
    await shop.ok(["triage", "--pr", "--publish", shop.path("../found")]);
    expect([hub.comments[0].body, branchesOf(hub)]).toEqual([
      expect.stringContaining("proven on another commit than main has now"),
      before,
    ]);
  });

  test("undo takes back the user's landing, and not triage's", async () => {
    const shop = await shopWithHost(MENDING);
    gitHub(shop, [issue(7, ["away-team", "fix"])]);
    await shop.ok("fix --yes Fee");
    await shop.ok("triage --once --execute");
    await shop.ok("undo");
    expect(shop.git("branch", "--format=%(HEAD)%(refname:short)")).toBe(" away-team/issue-7\n*main");
  });

  const triage =
    (label, ...flags) =>
    (shop) => {
      gitHub(shop, [issue(7, ["away-team", label])]);
      return shop.cli(["triage", "--once", "--execute", ...flags]);
    };
  const ROUTES = [
    ["fix", (shop) => shop.cli("fix --yes Fee")],
    ["run", (shop) => shop.cli("run --crew engineering Fee")],
    ["triage's one agent", triage("fix", "--crew", "bug")],
    ["triage's lead", triage("chore", "--crew", "engineering")],
  ];
  const PATCHES = [
    ["a sound patch", "mend", { landed: ["Verified"], waiting: [] }],
    ["one that breaks the suite", "rm rate; mend", { landed: [], waiting: [["Unproven", null]] }],
    [
      "one that needs the agent's variable",
      "echo 'echo ${FEE:-0}' > fee.sh; add_test; FEE=5 prove -- sh test/fee.sh",
      { landed: [], waiting: [["Unproven", null]] },
    ],
    [
      "one that changes a hook",
      "echo true > lefthook.yml; mend",
      { landed: [], waiting: [["Verified", "this changes workflows or hooks (lefthook.yml)"]] },
    ],
  ];

  describe.each(ROUTES)("through %s", (_route, start) => {
    test.each(PATCHES)("%s gets the same word and the same gate", async (_patch, work, wanted) => {
      const shop = await shopWithHost([`${work}; report`], { files: WITH_SUITE, crew: "bug,engineering" });
      await start(shop);
      const waiting = (await shop.json("land --list")).map(({ verdict, gate }) => [verdict, gate]);
      expect({ landed: shop.words(), waiting }).toEqual(wanted);
    });
  });
});

test("eight first runs that start together all find the guard live", async () => {
  const shop = await shopWithHost(["echo 'Which fee?'"]);
  const runs = await Promise.all(Array.from({ length: 8 }, () => shop.cli("fix --no-land Fee")));
  expect(runs.map(({ out }) => out.includes("Which fee?"))).toEqual(Array(8).fill(true));
});
