import { rmSync } from "node:fs";
import { join } from "node:path";
import { lab } from "../test/hosts/lab";
import { proving } from "../test/hosts/lab/script";
import { DIAGNOSIS, SHOP } from "../test/support/shop";
import { show } from "./measure";

// A whole fix beside 1 GB of dependencies. The model is scripted and the tests are tiny, so nearly all the time is ours.
const FILES = 50_000;
const shop = await lab("claude", { files: { ...SHOP, ".gitignore": "node_modules/\n" } });
shop.lend("npm");
for (let at = 0; at < FILES; at++) shop.put(`node_modules/p${Math.floor(at / 20)}/f${at}.js`, `${at}`.padEnd(20_000));

async function secondsOf(job) {
  const start = performance.now();
  await job();
  return (performance.now() - start) / 1000;
}

async function copyOnce() {
  const copy = join(shop.top, "copy");
  const seconds = await secondsOf(() => Bun.spawn(["cp", "-a", shop.repo, copy]).exited);
  rmSync(copy, { recursive: true });
  return seconds;
}

/** The time of one fix, and how many copies of the dependencies it leaves for the next. */
async function fixOnce() {
  shop.model.requests = [];
  shop.model.scenario = { find: [...proving("away-team"), DIAGNOSIS] };
  const seconds = await secondsOf(() => shop.ok("fix --yes @@find", { timeout: 900_000 }));
  await shop.ok("undo");
  const found = Bun.spawnSync(["find", shop.temp, shop.path("~/"), "-name", "f0.js"]).stdout.toString();
  return [seconds, found.split("\n").filter(Boolean).length];
}

const before = await copyOnce();
const [first, next] = [await fixOnce(), await fixOnce()];
const copying = (before + (await copyOnce())) / 2;
const rows = { "`cp -a`": [copying, 1], "The first `fix`": first, "The next": next };
show(
  "One fix, beside 1 GB of dependencies",
  ["", "Time", "Ratio", "Copies"],
  Object.entries(rows).map(([name, [seconds, copies]]) => [
    name,
    `${seconds.toFixed(1)} s`,
    (seconds / copying).toFixed(2),
    copies,
  ]),
);
