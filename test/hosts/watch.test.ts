import { describe, expect, test } from "bun:test";
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { FORGES } from "../support/forges";
import { DIAGNOSIS, FIXED_CART, REGRESSION_TEST, SHOP } from "../support/shop";
import { EXECUTABLE, lacks } from "../support/world";
import { lab } from "./lab";
import { proving, shell } from "./lab/script";

const BRANCH = "away-team/start-at-0-in-src-cart";
const LONG_AGO = { GIT_COMMITTER_DATE: new Date(Date.now() - 3600_000).toISOString() };

const testOf = (name, item, total) =>
  `@@@ test/${name}.test.js\n@@@\n${REGRESSION_TEST.replace("the first item counts", name).replace("{ price: 5 }]), 5", `${item}]), ${total}`)}`;
const turn = (script, reply) => [
  shell(`${script}\naway-team verify --repeat 1 -- node --test`),
  `Reply 1: changed: ${reply}\n\n${DIAGNOSIS}`,
];
const editing = (edits) => `away-team edit <<'EOF'\n${edits}EOF`;

const SCENARIO = {
  find: turn(editing(`@@@ src/cart.js\nat = 1\n@@@\nat = 0\n${testOf("cart", "{ price: 5 }", 5)}`), "it counts"),
  red: turn(
    editing(`@@@ src/cart.js\nitems[at].price\n@@@\n(items[at].price ?? 0)\n${testOf("gift", "{}", 0)}`),
    "a gift is free",
  ),
  review: turn(
    editing(
      `@@@ src/cart.js\n?? 0)\n@@@\n?? 0) * (items[at].count ?? 1)\n${testOf("count", "{ price: 2, count: 3 }", 6)}`,
    ),
    "it counts",
  ),
  merge: turn(
    "sed -i -e '/^=======/,/^>>>>>>>/d' -e '/^<<<<<<</d' -e 's/items\\[at\\].price/items.at(at).price/' src/cart.js",
    "both are kept",
  ),
};

/** CI is red until a gift is free. A review comes with the mend, and a conflicting commit on the base with its answer. */
async function story(name, onChange = () => {}) {
  const shop = await lab("claude");
  const forge = FORGES[name](shop, "@@find The total is short.");
  Object.assign(shop.env, LONG_AGO);
  shop.model.scenario = SCENARIO;
  const holds = (commit, file) => forge.git("ls-tree", "-r", "--name-only", commit).includes(file);
  const isRed = (commit) => holds(commit, "cart.test.js") && !holds(commit, "gift.test.js");
  forge.ci = (commit) => [{ name: "test", state: isRed(commit) ? "failed" : "passed", log: "not ok 1 - gift @@red" }];
  const stateOf = () =>
    JSON.stringify([
      forge.tip(BRANCH),
      forge.pulls.map(({ body }) => body),
      forge.replies().filter((text) => text.includes("<!--")),
    ]);
  let known = stateOf();
  forge.afterRequest = () => {
    if (forge.pulls[0] && forge.threads.length === 0 && holds(BRANCH, "gift.test.js"))
      forge.addThread(100, "@@review What about a count?");
    if (forge.threads[0]?.said.length === 2 && forge.pulls[0].title !== "@@merge") {
      forge.pushAs("main", { "src/cart.js": SHOP["src/cart.js"].replace("items[at]", "items.at(at)") });
      forge.pulls[0].title = "@@merge";
    }
    if (stateOf() !== known) onChange();
    known = stateOf();
  };
  return { shop, forge };
}

function expectGreen({ shop, forge }) {
  const line = "sum += (items.at(at).price ?? 0) * (items[at].count ?? 1);";
  expect(forge.git("show", `${BRANCH}:src/cart.js`)).toBe(FIXED_CART.replace("sum += items[at].price;", line).trim());
  expect([forge.git("rev-parse", `${BRANCH}^2`), forge.git("rev-list", "--count", `main..${BRANCH}`)]).toEqual([
    forge.tip("main"),
    "4",
  ]);
  expect([forge.pulls.length, forge.threads[0].said.length]).toEqual([1, 2]);
  // Two calls for the fix, and two for each of the three rounds.
  expect(shop.model.requests.map(({ script }) => script)).toEqual(
    Object.keys(SCENARIO).flatMap((script) => [script, script]),
  );
}

describe.skipIf(lacks("gh", "glab")).each(Object.keys(FORGES))(
  "from an issue to a green pull request on %s",
  (name) => {
    test("waiting costs no call of the model", async () => {
      const { shop, forge } = await story(name);
      const { ci } = forge;
      const hasLooked = () => forge.requests.some(({ path }) => /graphql|discussions/.test(path));
      forge.ci = (commit) => (hasLooked() ? ci(commit) : [{ name: "test", state: "pending" }]);
      const { code, out, err } = await shop.cli("fix 7 --pr --watch");
      expect([code, out, err]).toEqual([
        0,
        expect.stringContaining("is green"),
        expect.stringMatching(/Waiting for (test|pipeline)/),
      ]);
      expectGreen({ shop, forge });
      expect(forge.requests.length).toBeLessThan(140);
    });

    test("a fresh clone and home go on after a kill at each step", async () => {
      let child = null;
      const { shop, forge } = await story(name, () => child.kill("SIGKILL"));
      const fresh = join(shop.top, "fresh");
      cpSync(shop.home, fresh, { recursive: true, verbatimSymlinks: true });
      let kills = 0;
      for (; kills < 20; kills++) {
        rmSync(shop.home, { recursive: true, maxRetries: 5 });
        cpSync(fresh, shop.home, { recursive: true, verbatimSymlinks: true });
        child = shop.start([EXECUTABLE, "fix", "7", "--pr", "--watch"], {
          cwd: forge.clone(join(shop.top, `clone-${kills}`)),
        });
        if ((await child.exited) !== 137) break;
      }
      expect([child.exitCode, await child.stdout.text(), kills > 4]).toEqual([
        0,
        expect.stringContaining("is green"),
        true,
      ]);
      expectGreen({ shop, forge });
    });
  },
);

test("commitlint's conventional preset takes our commit, whatever the agent's subject and however long its lines", async () => {
  const shop = await lab("claude");
  const modules = join(import.meta.dir, "node_modules");
  shop.git("commit", "-q", "--amend", "-m", "feat: add the cart");
  shop.git("config", "--add", "away-team.fenceAllow", modules);
  const preset = `${modules}/@commitlint/config-conventional/lib/index.js`;
  shop.put(
    ".git/hooks/commit-msg",
    `#!/bin/sh\nexec node ${modules}/@commitlint/cli/cli.js --config ${preset} <"$1"\n`,
    0o755,
  );
  expect((await shop.run(["git", "commit", "--allow-empty", "-m", "Not conventional"])).code).toBe(1);
  shop.model.scenario = {
    find: [
      ...proving("away-team"),
      DIAGNOSIS.replace("Risk: none", `Risk: see https://example.com/${"long/".repeat(40)}`),
    ],
  };
  await shop.ok(["fix", "--yes", "--signoff", "@@find The total is short."]);
  expect(shop.git("log", "-1", "--format=%s")).toBe("fix: start at 0, in src/cart.js");
  expect((await shop.json("log --fixes")).fixes).toMatchObject([{ state: "landed" }]);
});
