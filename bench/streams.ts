import { readFileSync } from "node:fs";
import { join } from "node:path";
import { EXECUTABLE, ROOT, world } from "../test/support/world";
import { race, show, showRace, writeMany } from "./measure";

const place = world();
const failing = readFileSync(join(ROOT, "test/fixtures/logs/pytest.log"), "utf8");
const megabyte = `${"2026-01-01 12:00:00 INFO request 4711 served /cart/total in 12 ms from the price cache, all well\n".repeat(10_300)}token=abcdef123456\n`;
const message = (id) =>
  `${JSON.stringify({ type: "assistant", message: { id, model: "m", content: "x".repeat(4900), usage: { input_tokens: 1 } } })}\n`;

const sized = (megabytes) => {
  const log = writeMany(`${place.top}/${megabytes}.log`, megabytes + 1, (at) => (at < megabytes ? megabyte : failing));
  const home = `${place.top}/claude-${megabytes}`;
  writeMany(`${home}/projects/shop/one.jsonl`, megabytes * 200, (at) => message(`m${at}`));
  return {
    redact: { argv: [EXECUTABLE, "redact", log] },
    check: { argv: [EXECUTABLE, "check", "--", "sh", "-c", 'cat "$0"; exit 1', log], code: 1 },
    cost: { argv: [EXECUTABLE, "cost", "--all"], env: { CLAUDE_CONFIG_DIR: home } },
  };
};
const small = sized(100);
const large = sized(1000);
for (const name of Object.keys(small))
  showRace(`\`${name}\``, await race(place, { "100 MB": small[name], "1 GB": large[name] }, 0));

const rows = [];
for (const runner of [
  "node-tap",
  "node-spec",
  "vitest",
  "jest",
  "pytest",
  "go",
  "cargo",
  "maven",
  "gradle",
  "rspec",
  "phpunit",
  "gtest",
  "ctest",
]) {
  const log = join(ROOT, `test/fixtures/logs/${runner}.log`);
  const { out } = await place.cli(["check", "--", "sh", "-c", 'cat "$0"; exit 1', log]);
  rows.push([
    runner,
    Bun.file(log).size,
    Buffer.byteLength(out),
    (Buffer.byteLength(out) / Bun.file(log).size).toFixed(2),
  ]);
}
show("What `check` prints of a failing log", ["Runner", "Log bytes", "Printed", "Ratio"], rows);
