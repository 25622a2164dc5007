import { expect, test } from "bun:test";
import { mistakeIn, wordsOfRule } from "../../src/config/command-rule";
import { redact } from "../../src/core/redact";
import { toolPartOf } from "../../src/hook/mcp-name";
import { movesOf, withApprovalsMoved } from "../../src/hosts/codex/approvals";
import { isSameButForHome, pathFromStored, storedPath } from "../../src/install/places";
import { reconcileShared } from "../../src/install/shared-file";
import { upgradeAdviceFor } from "../../src/release/self-update";

test.each([
  ["make seed", ["make", "seed"]],
  ["make  seed *", ["make", "seed"]],
  ["make seed:*", ["make", "seed"]],
  ["make seed*", ["make", "seed*"]],
  ["Bash(npm run db:reset:*)", ["npm", "run", "db:reset"]],
  ["shell(git push)", ["git", "push"]],
])("the rule %s is these words", (rule, words) => {
  expect([mistakeIn(rule), wordsOfRule(rule)]).toEqual([undefined, words]);
});

test.each(["make a, make b", "make a\nmake b", "-make a", "“make a”", "make a && make b", "DB=prod make", "Bash( )"])(
  "the rule %j is a mistake, and the message shows a right one",
  (rule) => expect(mistakeIn(rule)).toContain("[make seed, npm run deploy*]"),
);

test.each([
  "The staging password is Tr0ub4dor&3",
  "The password for the admin user is `hunter22`.",
  "**API key**: 9c2b7e1a8d4c6f9b",
  "deploy token = a8Kd02mZq, see the wiki",
  "Docs are at https://docs.example/mcp?key=6f9c2b7e1a8d4c6f9b3e",
])("the secret goes from: %s", (sentence) => expect(redact(sentence)).toContain("[redacted]"));

test.each([
  "The password is hashed with argon2id.",
  "The cache key is sha256 of the path.",
  "The primary key is order_id, and the sort key is created_at.",
  "The token is base64url, and expires after 3600 seconds.",
  "The secret is in 1Password.",
  "The key is /etc/ssl/site2024.pem",
])("prose stays: %s", (sentence) => expect(redact(sentence)).toBe(sentence));

test.each([
  ["shop-search-delete-index", ["shop", "shop-search"], "delete-index"],
  ["my_docs_get_page", ["my.docs"], "get_page"],
  ["shopping-list", ["shop"], undefined],
])("of %s, the tool's own part", (name, servers, part) => expect(toolPartOf(name, servers)).toBe(part));

test.each([
  ["/home/a/.local/share/mise/installs/away-team/latest/away-team", "mise"],
  ["/home/a/.asdf/installs/away-team/1.2.0/bin/away-team", "there"],
  ["/opt/tools/1.2.0/away-team", "there"],
  ["/usr/lib/node_modules/away-team/bin/away-team", "tarball"],
  ["/home/a/.local/bin/away-team", undefined],
])("who upgrades %s", (path, word) => {
  expect(upgradeAdviceFor(path)).toEqual(word && expect.stringContaining(word));
});

test.skipIf(process.platform === "win32")("a stored path follows the home, and one outside it stays", () => {
  const there = (path) => pathFromStored({ home: "/new" }, storedPath({ home: "/old" }, path));
  expect(["/old/.claude/x", "/older/x"].map(there)).toEqual(["/new/.claude/x", "/older/x"]);
});

test("only the home may differ between two machines' files", () => {
  const hook = (path, agent) => `command: ${path} guard --agent ${agent}`;
  const mine = hook("/home/a/.local/share/away-team/bin/away-team", "x");
  const theirs = "'/Users/a b/.local/share/away-team/bin/away-team'";
  expect([hook(theirs, "x"), hook(theirs, "y")].map((text) => isSameButForHome(mine, text))).toEqual([true, false]);
});

const OURS = { command: "away-team guard --shared" };
const THEIRS = { command: "notify" };
const settings = (...groups) => JSON.stringify({ hooks: { Stop: groups } });
const entry = (value) => ({ kind: "item", at: ["hooks", "Stop"], value, mark: "--shared" });
const NEWER = { command: "away-team guard --shared 2" };

test.each([
  ["removed", [], [{ hooks: [THEIRS] }]],
  ["updated", [entry({ hooks: [NEWER] })], [{ hooks: [NEWER, THEIRS] }]],
  ["narrowed", [entry({ matcher: "x", hooks: [OURS] })], [{ hooks: [THEIRS] }, { matcher: "x", hooks: [OURS] }]],
])("a user's hook in our group stays as it is when ours is %s", (_how, wanted, groups) => {
  const record = { entries: [entry({ hooks: [OURS] })], containers: [], created: false };
  const { text, edited } = reconcileShared("s.json", settings({ hooks: [OURS, THEIRS] }), wanted, record, false);
  expect([JSON.parse(text).hooks.Stop, edited]).toEqual([groups, false]);
});

test("an approval follows its hook, and takes the place of ours", () => {
  const before = settings({ hooks: [OURS] }, { hooks: [THEIRS] });
  const moves = movesOf({ before, after: settings({ hooks: [THEIRS] }) });
  const table = (key, hash) => `[hooks.state."${key}"]\ntrusted_hash = "${hash}"\n`;
  const elsewhere = table("/other.json:stop:1:0", "other");
  const config = `# mine\n${table("/h.json:stop:0:0", "ours")}${table("/h.json:stop:1:0", "theirs")}${elsewhere}`;
  expect(withApprovalsMoved(config, "/h.json", moves)).toBe(
    `# mine\n${table("/h.json:stop:0:0", "theirs")}${elsewhere}`,
  );
});
