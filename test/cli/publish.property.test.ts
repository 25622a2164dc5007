import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { shopWithForge, subjectsIn } from "../support/forges";
import { EXECUTABLE, lacks } from "../support/world";

const ROUNDS = Number(process.env.AWAY_TEAM_ROUNDS ?? 1);
const OUR_NAME = "away-team/charge-the-fee";

const onTopic = (shop) => {
  shop.git("switch", "-qc", "topic");
  shop.commit({ "topic.txt": "mine" }, "My topic");
};
const onDevelop = (shop, forge) => {
  forge.pushAs("develop");
  shop.git("fetch", "-q");
  shop.git("switch", "-q", "develop");
};
const withPull = (shop, forge, by) => {
  onTopic(shop);
  shop.git("push", "-qu", "origin", "topic");
  forge.addPull({ branch: "topic", by });
};

/** Who has pushed what. Each returns the base, and the branch and the earlier commits if the push may go to one that exists. */
const HISTORIES = {
  "a stale clone": (_shop, forge) => forge.pushAs("main", { "news.txt": "new" }) && { base: "main" },
  "a private commit on main": (shop) => shop.commit({ "diary.txt": "private" }, "My diary") ?? { base: "main" },
  "a shared branch": (shop, forge) => onDevelop(shop, forge) ?? { base: "develop" },
  "a private commit on a shared branch that has moved"(shop, forge) {
    onDevelop(shop, forge);
    shop.commit({ "diary.txt": "private" }, "My diary");
    forge.pushAs("develop");
    return { base: "develop" };
  },
  "a branch that the remote lacks"(shop, forge) {
    onDevelop(shop, forge);
    onTopic(shop);
    return { base: "develop", branch: "topic", earlier: ["My topic"] };
  },
  "the user's own pull request": (shop, forge) =>
    withPull(shop, forge, "dev") ?? { base: "main", branch: "topic", earlier: ["My topic"] },
  "a colleague's pull request": (shop, forge) => withPull(shop, forge, "reviewer") ?? { base: "topic" },
  "the user's pull request with a colleague's commit"(shop, forge) {
    withPull(shop, forge, "dev");
    forge.pushAs("topic");
    return { base: "topic" };
  },
  "a taken name": (_shop, forge) => forge.pushAs(OUR_NAME) && { base: "main" },
  "a fork"(shop, forge) {
    shop.git("remote", "rename", "origin", "upstream");
    forge.addRemote("origin", forge.web ? "dev/team/shop" : "dev/shop");
    forge.mayPush = false;
    return { base: "main" };
  },
};

const faults = fc.record({
  where: fc.constantFrom("forge", "git"),
  step: fc.integer({ min: 1, max: 8 }),
  isAfter: fc.boolean(),
  kills: fc.boolean(),
  forgeName: fc.constantFrom("GitHub", "GitLab"),
});

/** Has one request to the forge, or one of git's calls to a remote, fail or be the last, before or after it has acted. */
function arm({ where, step, isAfter, kills }, shop, forge, running) {
  let count = 0;
  if (where === "forge")
    return forge.faults.push((_request, carryOut) => {
      if (++count !== step) return false;
      if (isAfter) carryOut();
      if (kills) running.child.kill("SIGKILL");
      return Response.json({ message: "Refused" }, { status: isAfter ? 502 : 400 });
    });
  const [steps, pid] = [shop.path("../steps"), shop.path("../pid")];
  const fault = `${isAfter ? '"$@"; ' : ""}${kills ? `kill -9 $(cat ${pid}); ` : ""}exit 1`;
  const script = shop.put(
    "../faulty",
    `#!/bin/sh\necho >>${steps}\n[ $(wc -l <${steps}) = ${step} ] || exec "$@"\n${fault}\n`,
    0o755,
  );
  for (const remote of shop.git("remote").split("\n"))
    for (const program of ["upload", "receive"])
      shop.git("config", `remote.${remote}.${program}pack`, `${script} git-${program}-pack`);
}

const branchesOf = (forge) =>
  Object.keys(forge.bares).flatMap((project) =>
    forge
      .gitIn(project, "for-each-ref", `--format=${project} %(refname:lstrip=2) %(objectname)`, "refs/heads")
      .split("\n"),
  );

const names = Object.keys(HISTORIES);
const samples = fc
  .sample(faults, { seed: 35, numRuns: names.length * ROUNDS })
  .map((fault, at) => [names[at % names.length], fault]);

describe.skipIf(lacks("gh", "glab"))("whoever has pushed what, and whatever fails", () => {
  test.each(samples)("%s, with %j", async (history, fault) => {
    const { shop, forge } = await shopWithForge(fault.forgeName);
    const wanted = HISTORIES[history](shop, forge);
    const [before, pullsBefore] = [branchesOf(forge), forge.pulls.length];
    const moved = () => branchesOf(forge).filter((line) => !before.includes(line));
    const running = {};
    arm(fault, shop, forge, running);

    running.child = shop.start([EXECUTABLE, "fix", "7", "--pr"]);
    shop.put("../pid", String(running.child.pid));
    const said = await running.child.stdout.text();
    if (said.includes("Pushed")) expect(moved()).toHaveLength(1);
    // A fault that the first try did not reach may stop the second.
    if ((await running.child.exited) !== 0 && (await shop.cli("fix 7 --pr")).code !== 0) await shop.ok("fix 7 --pr");

    const pull = forge.pulls.at(-1);
    expect(moved().map((line) => line.split(" ")[1])).toEqual([wanted.branch ?? expect.stringMatching(/^away-team\//)]);
    expect(branchesOf(forge).length - before.length).toBe(
      before.some((line) => line.includes(` ${pull.branch} `)) && wanted.branch ? 0 : 1,
    );
    expect(forge.pulls.length).toBe(wanted.branch && pullsBefore ? pullsBefore : pullsBefore + 1);
    expect([pull.base, subjectsIn(forge, pull)]).toEqual([wanted.base, [...(wanted.earlier ?? []), "Charge the fee"]]);
    expect(shop.asked()).toHaveLength(1);
  });
});

const secret = fc.oneof(
  fc.stringMatching(/^[a-z]{12,16}$/),
  fc.stringMatching(/^[A-Za-z0-9+/]{24,60}$/),
  fc.stringMatching(/^[a-z]{5} [a-z]{5} [a-z]{6}$/),
  fc.stringMatching(/^[A-Z]{4}[!%&*()+,.:;<=>?@^_{|}~-]{3}[0-9]{5}$/),
);
const plantings = fc.record({
  values: fc.uniqueArray(secret, { minLength: 3, maxLength: 3 }),
  isInPatch: fc.boolean(),
});

describe.skipIf(lacks("gh"))("a secret of any shape stays on the machine", () => {
  const ways = ["fix 7 --pr", "triage --once --execute --pr", "triage --once --execute"];
  const cases = fc
    .sample(plantings, { seed: 35, numRuns: 6 * ROUNDS })
    .map((each, at) => [ways[at % 3], { ...each, isInPatch: at % 2 === 0 }]);
  test.each(cases)("in %s, with %j", async (way, { values, isInPatch }) => {
    const [inDotenv, inJson, inVariable] = values;
    const all = `'${values.join(" and ")}'`;
    const reading = `{ cat .env settings.local.json; echo "$SHOP_TOKEN"; }`;
    const turn = [
      "echo 'echo 5' > fee.sh; mkdir -p test",
      `echo '[ "$(sh fee.sh)" = 5 ] || { ${reading} | sed "s/^/AssertionError: /"; exit 1; }' > test/fee.sh`,
      `printf '%s\\n' 'password = hashed  # Fixes #7, @ada' > test/login.py`,
      isInPatch ? `echo '${values[values[0].length % 3]}' > test/recorded.txt` : "",
      "prove -- sh test/fee.sh",
      `report ${all}`,
    ];
    const { shop, forge } = await shopWithForge("GitHub", [turn.join("\n")], {
      files: { ".gitignore": ".env\n*.local.json\n" },
    });
    forge.issues[0].labels = [{ name: "away-team" }, { name: "fix" }];
    shop.put(".env", `# Keys\r\nexport PAY_KEY='${inDotenv}'\r\n`);
    shop.put("settings.local.json", { mail: { password: inJson } });
    await shop.ok(way, { env: { SHOP_TOKEN: inVariable } });

    const sent = forge.requests.flatMap(({ body }) => Object.values(body ?? {}));
    const left = [...sent, forge.git("log", "--all", "--patch")].join("\n");
    expect(values.filter((value) => left.replace(/\s+/g, " ").includes(value))).toEqual([]);
    expect(forge.pulls).toHaveLength(way.includes("--pr") && !isInPatch ? 1 : 0);
    if (!way.includes("--pr") && !isInPatch) {
      const posted = /^```diff\n(.*?)^```$/ms.exec(forge.comments[0].body)[1];
      expect(await shop.run(["git", "apply", "--cached"], { input: posted })).toMatchObject({ code: 0 });
      expect(shop.git("diff", "--cached", "away-team/issue-7")).toBe("");
    }
  });
});
