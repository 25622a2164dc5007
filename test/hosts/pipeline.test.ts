import { describe, expect, test } from "bun:test";
import { gitHub, issue } from "../support/github";
import { BLOCKED, DIAGNOSIS, REGRESSION_TEST, SHOP } from "../support/shop";
import { EXECUTABLE, lacks } from "../support/world";
import { HOSTS, lab } from "./lab";
import { delegate, inFlag, shell } from "./lab/script";

/** A shop whose suite has a test that listens on a port, and one that has long been red. */
const FILES = {
  ...SHOP,
  "src/page.js":
    'import { total } from "./cart.js";\nexport const page = () => `${total([{ price: 0 }, { price: 0.5 }])}`;\n',
  "test/server.test.js": `import assert from "node:assert";
import { once } from "node:events";
import { createServer } from "node:http";
import test from "node:test";
import { page } from "../src/page.js";

test("the page shows cents", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  server.close();
  assert.equal(page(), "0.5");
});
`,
  "test/red.test.js": 'import test from "node:test";\ntest("long red", () => { throw new Error("no"); });\n',
};

const GOOD = `@@@ src/cart.js\nat = 1\n@@@\nat = 0\n@@@ test/cart.test.js\n@@@\n${REGRESSION_TEST}`;
const BREAKING = `${GOOD}@@@ src/cart.js\nreturn sum;\n@@@\nreturn Math.round(sum);\n`;
const LOOSENING = `${BREAKING}@@@ test/server.test.js\n"0.5"\n@@@\n"1"\n`;

function investigating(shop, edits) {
  const own = (verb, seen) => `${shop.installed} ${verb} ${inFlag(seen)}`;
  const work = (seen) =>
    shell(
      `${own("edit", seen)} <<'EOF'\n${edits}EOF\n${own("verify", seen)} --repeat 1 -- node --test test/cart.test.js`,
    );
  return [work, DIAGNOSIS, BLOCKED];
}

/** The three ways to start the pipeline. Each returns what the user is told. */
const WAYS = {
  async fix(shop, find) {
    shop.model.scenario = { find };
    const { out, err } = await shop.cli("fix --yes @@find");
    return out + err;
  },
  async lead(shop, find) {
    await shop.play({
      main: [delegate("away-team-investigator", "find"), shell(`${shop.installed} land`), "Done."],
      find,
    });
    return shop.seen("main").text + shop.seen("find").text;
  },
  async triage(shop, find) {
    const hub = gitHub(shop, [issue(7, ["away-team", "fix"], { body: "@@find" })]);
    shop.model.scenario = { find };
    shop.git("switch", "-qc", "draft");
    shop.commit({ "src/cart.js": "not yet" });
    await shop.ok("triage --once --execute");
    return hub.comments[0].body;
  },
};

const hasLanded = (shop) => shop.git("branch", "--list", "away-team/*") !== "";

describe.skipIf(lacks("gh")).each(HOSTS.flatMap((host) => Object.keys(WAYS).map((way) => [host, way])))(
  "on %s, through %s",
  (host, way) => {
    test.each([
      ["a breaking patch does not land", BREAKING, /breaks the suite: the page shows cents/, false],
      ["a changed expectation waits", LOOSENING, /changes what 1 test expects \(the page shows cents\)/, false],
      ["a test that was red does not block", GOOD, /Already failing: long red/, true],
    ])("%s", async (_name, edits, said, lands) => {
      const shop = await lab(host, { files: FILES });
      shop.lend("npm");
      expect(await WAYS[way](shop, investigating(shop, edits))).toMatch(said);
      expect(hasLanded(shop)).toBe(lands);
    });
  },
);

describe.each(HOSTS)("on %s, a suite that outlasts verify", (host) => {
  /** The suite cannot end before the agent has reported. */
  async function slowShop(edits) {
    const wait = `sh -c 'until [ -e "$HOME/reported" ]; do sleep 0.1; done'`;
    const shop = await lab(host, {
      files: { ...FILES, ".away-team/checks.yaml": `seconds: 1\ntests: ${wait} && node --test\n` },
    });
    const [work, report, givingUp] = investigating(shop, edits);
    shop.model.scenario = { find: [work, () => shop.put("~/reported", "") && report, givingUp] };
    await shop.cli("fix --yes @@find");
    return shop;
  }

  test("lets a good patch land as Verified, for no further call", async () => {
    const shop = await slowShop(GOOD);
    expect([shop.seen("find").results[0], shop.seen("find").all.length]).toEqual([
      expect.stringContaining("Partial: "),
      2,
    ]);
    expect(shop.git("log", "-1", "--format=%b")).toContain("Away-Team-Proof: Verified");
  });

  test("still stops a breaking one, and tells the agent", async () => {
    const shop = await slowShop(BREAKING);
    expect([shop.seen("find").text, hasLanded(shop)]).toEqual([
      expect.stringContaining("breaks the suite: the page shows cents"),
      false,
    ]);
  });
});

test("a patch that needs the agent's variable goes back to it", async () => {
  const shop = await lab("claude");
  const edits = GOOD.replace("at = 0", "at = process.env.ALL ? 0 : 1");
  const [work] = investigating(shop, edits);
  shop.model.scenario = { find: [(seen) => shell(`export ALL=1\n${work(seen).command}`), DIAGNOSIS, BLOCKED] };
  expect((await shop.cli("fix --yes @@find")).code).toBe(1);
  expect([shop.seen("find").text, hasLanded(shop)]).toEqual([
    expect.stringContaining("the patch breaks the suite"),
    false,
  ]);
});

test.each([
  ["a suite that listens is a gate", FILES, /sandbox stopped `npm test`/, false],
  ["one that passes is none", SHOP, /Verified: /, true],
])("for a lead whose Codex denies `listen`, %s", async (_name, files, said, isLetThrough) => {
  const shop = await lab("codex", { files, install: "--scope project" });
  shop.lend("npm");
  shop.lend("away-team", EXECUTABLE);
  const own = { ...shop, installed: "away-team" };
  const told = await WAYS.lead(own, investigating(own, GOOD));
  expect([told, told.includes("the user has not answered")]).toEqual([expect.stringMatching(said), !isLetThrough]);
});
