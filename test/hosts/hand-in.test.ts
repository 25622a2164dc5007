import { expect, test } from "bun:test";
import { tryLock } from "../../src/core/lock";
import { shortHash } from "../../src/core/values";
import { createScratch, recordOf } from "../../src/scratch/records";
import { DIAGNOSIS, FIXED_CART, REGRESSION_TEST } from "../support/shop";
import { HOSTS, lab } from "./lab";
import { shell } from "./lab/script";

const EDIT = `away-team edit <<'EOF'\n@@@ src/cart.js\nat = 1\n@@@\nat = 0\n@@@ test/cart.test.js\n@@@\n${REGRESSION_TEST}EOF`;
const verifying = (expected, report = DIAGNOSIS) =>
  `away-team verify --repeat 1 --expect '${expected}' --report -- node --test <<'END'\n${report}\nEND`;

async function fixed(host, script) {
  const shop = await lab(host);
  shop.model.scenario = { find: script };
  const ending = Bun.JSONL.parse(await shop.ok(["fix", "--yes", "--json", "@@find The total is short."])).at(-1);
  expect([ending.verdict, shop.read("src/cart.js")]).toEqual(["Verified", FIXED_CART]);
  expect(shop.git("log", "-1", "--format=%b")).toContain("the loop starts at index 1");
  return { ending, ...shop.seen("find") };
}

test.each(HOSTS)("on %s, a report that comes with its proof needs no last message", async (host) => {
  const { all, ending } = await fixed(host, [shell(`${EDIT}\n${verifying("0 == 5")}`), "done"]);
  expect([all.length, ending.cost.total > 0]).toEqual([host === "claude" ? 1 : 2, true]);
});

test("the agent gets its turn after a failure that it did not foretell", async () => {
  const { results } = await fixed("claude", [shell(`${EDIT}\n${verifying("NaN")}`), "Done."]);
  expect(results[0]).toMatch(/0 == 5.*If that failure is the reported bug, answer: done/s);
});

test("a report is kept past a failed proof, and is sent back for a false citation", async () => {
  const untrue = DIAGNOSIS.replace("src/cart.js:3", "src/basket.js:3");
  const script = [
    shell(verifying("0 == 5", untrue)),
    shell(`${EDIT}\naway-team verify --repeat 1 -- node --test`),
    DIAGNOSIS,
  ];
  const { all, last } = await fixed("claude", script);
  expect([all.length, last.text]).toEqual([3, expect.stringContaining("src/basket.js")]);
});

test("an edit is made though the command after it is denied", async () => {
  const { results } = await fixed("claude", [
    shell(`${EDIT}\ngit push origin main`),
    shell(verifying("0 == 5")),
    "done",
  ]);
  expect(results[0]).toMatch(/Denied.*send only the rest again/s);
});

test("while another fix has the copy, the agent reports at once, and its patch is proven afterwards", async () => {
  const shop = await lab("claude");
  shop.put(".away-team/checks.yaml", "seconds: 1\n");
  const machine = { env: shop.env, home: shop.home, cwd: shop.repo, platform: process.platform };
  const copy = createScratch(machine, shop.repo, `prove-${shortHash(shop.repo)}`, shop.repo);
  const lock = tryLock(recordOf(copy, "lock"));
  const freeing = setInterval(() => shop.model.requests.length > 1 && lock.release(), 50);
  shop.model.scenario = { find: [shell(`${EDIT}\naway-team verify --repeat 1 -- node --test`), DIAGNOSIS] };
  const said = await shop
    .ok(["fix", "--yes", "--json", "@@find The total is short."])
    .finally(() => clearInterval(freeing));
  expect(shop.seen("find").results).toEqual([expect.stringContaining("Another fix is running its tests")]);
  expect([Bun.JSONL.parse(said).at(-1).verdict, shop.read("src/cart.js")]).toEqual(["Verified", FIXED_CART]);
});
