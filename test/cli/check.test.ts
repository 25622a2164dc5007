import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { SHOP } from "../support/shop";
import { isAlive, ROOT, world } from "../support/world";

const LOGS = join(ROOT, "test/fixtures/logs");
const logsLike = (pattern) => readdirSync(LOGS).filter((name) => pattern.test(name));
const replay = (name, code) => ["check", "--", "sh", "-c", `cat "$0"; exit ${code}`, join(LOGS, name)];

test.each(logsLike(/^[\w-]+\.log$/))("check keeps both failures of %s, and the exit code", async (name) => {
  const { out, code } = await world().cli(replay(name, 3));
  expect(code).toBe(3);
  for (const part of [/first.?item.?counts/i, /bare.?item/i, /\b7\b/, /\b12\b/]) expect(out).toMatch(part);
});

test.each(logsLike(/\.(none|fatal)\.log$/))("%s is not shown as a pass", async (name) => {
  const { out } = await world().cli(replay(name, name.includes("fatal") ? 1 : 0));
  expect(out.split("\n")[0]).not.toMatch(/^pass/i);
  expect(out).toMatch(name.includes("fatal") ? /fatal|error/i : /no test/i);
});

test.each([
  ["pnpm", "packages/cart test: "],
  ["Turborepo", "@shop/cart:test: "],
  ["Compose", "api-1  | "],
  ["GitHub Actions", "test\tRun tests\t2026-01-05T10:00:00.1234567Z "],
])("check reads output that %s labels, between another task's lines", async (_name, label) => {
  const place = world();
  const log = place.read(join(LOGS, "vitest.log"));
  const other = label.includes("\t") ? "" : "[web] compiling\n";
  place.put("plain.log", log);
  place.put("labelled.log", Buffer.from(`\uFEFF${log.replace(/^.*\n/gm, (line) => label + line + other)}`, "utf16le"));
  const [plain, labelled] = await Promise.all(
    ["plain", "labelled"].map((name) => place.cli(`check --json -- cat ${name}.log`)),
  );
  const { excerpt, tests } = JSON.parse(plain.out);
  // The exit code is 0, and the log outranks it.
  expect(JSON.parse(labelled.out)).toMatchObject({ result: "failed", excerpt, tests });
});

test("a compiler's warning fails nothing", async () => {
  expect(await world().ok(["check", "--", "echo", "./zip.go:4:31: warning: unused"])).toStartWith("ok: ");
});

test("a long log shrinks to under a tenth, and is saved whole", async () => {
  const place = world();
  const { out } = await place.cli([
    "check",
    "--",
    "sh",
    "-c",
    "seq 1 20000; echo 'error: the disk melted, token=abcdef123456'; seq 1 20000; exit 1",
  ]);
  expect(out).toContain("error: the disk melted, token=[redacted]");
  const saved = place.read(new RegExp(`${place.temp}\\S+\\.log`).exec(out)[0]);
  expect([saved.split("\n").length, out.length * 10 < saved.length]).toEqual([40_002, true]);
});

test("a command may open its own standard error, and leave a daemon behind", async () => {
  const { out } = await world().cli(["check", "--", "echo one; echo two > /dev/stderr; setsid sleep 4 & exit 1"]);
  expect(out).toStartWith("one\ntwo\nFAILED");
});

test("a pass is one line, and the time limit ends the whole tree", async () => {
  const place = world({ files: SHOP });
  place.lend("node");
  expect((await place.ok("check -- node --test")).trimEnd().split("\n")).toHaveLength(1);
  expect((await place.cli(["check", "--timeout", "1", "--", "sh", "-c", "sleep 300 & echo $! > pid; wait"])).code).toBe(
    124,
  );
  expect(isAlive(Number(place.read("pid")))).toBe(false);
});

test("redact hides secrets wherever the chunks fall, and keeps the rest", async () => {
  const key = `-----BEGIN PRIVATE KEY-----\n${`${"QUJD".repeat(16)}\n`.repeat(20)}-----END PRIVATE KEY-----`;
  const block = `plain text\r\nghp_${"a1B2".repeat(9)} postgres://shop:s3cretpw@localhost/db\n${key}\n`;
  const out = await world().ok("redact", { input: block.repeat(3000) });
  expect(out).not.toMatch(/a1B2|s3cretpw|QUJD/);
  expect(out.split("plain text\r\n")).toHaveLength(3001);
});

test("redact takes the whole of a labelled value, and leaves code alone", async () => {
  const secrets = [
    'DB_PASSWORD: "my hunter2 phrase"',
    "export PASSWORD='two hunter2'",
    '{\\"password\\":\\"hunter2x\\"}',
    "mysql --password hunter2x",
    "Server=x;Pwd=hunter2x;",
    "<password>hunter2x</password>",
    "Cookie: a=hunter2hunter2",
    "postgres://me:p@hunter2@db/x",
  ];
  const code = 'const token = readToken(path);\npassword = "${PASSWORD}"\ntool --token $TOKEN\n';
  const out = await world().ok("redact", { input: `${secrets.join("\n")}\n${code}` });
  expect([out.includes("hunter2"), out.endsWith(code)]).toEqual([false, true]);
});
