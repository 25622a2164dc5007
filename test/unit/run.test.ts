import { expect, test } from "bun:test";
import { CostCap } from "../../src/run/cost-cap";
import { causeOf, failureText } from "../../src/run/failure";
import { doingOf } from "../../src/run/steps";

const HOST = { title: "Host", headless: { login: "host login" } };
const failed = (said, more) => failureText(HOST, { code: 1, ending: "exited", seconds: 9, said, ...more });

test.each([
  ["You've hit your 5-hour limit · resets 3pm", true],
  ["402 You have no quota", true],
  ["exceeded retry limit, last status: 429 Too Many Requests", true],
  ["Credit balance is too low", true],
  ["Not logged in · Please run /login", true],
  ["API Error: 529 overloaded", false],
  ["cannot read line 429 of the file", false],
])("whether %j stops all other work too", (said, isFatal) =>
  expect(causeOf({ ending: "exited", said })).toBe(isFatal ? "account" : "other"),
);

test("a time limit that ran out while the host waited names what it waited for", () => {
  expect(failed("", { ending: "timed-out", waitedFor: "error 429 rate_limit" })).toContain("limit of your account");
  expect(failed("", { ending: "timed-out", waitedFor: "error 529" })).toBe(
    "The time limit of 9 s ran out, while Host waited: error 529",
  );
});

test.each([
  ["away-team edit <<'E' && away-team verify -- npm t\n@@@ src/cart.js\na\n@@@\nb\nE", "editing src/cart.js, proving"],
  ["/home/a/bin/away-team show --in 3f2a src/a.js:total", "reading src/a.js:total"],
  ["away-team find total; away-team check -- npm test", "searching for total, running npm test"],
  ["away-team verify --compare 'node try.js'", "comparing before and after"],
  ["git log -3", "running git log -3"],
])("the step of %j", (command, doing) => expect(doingOf("Bash", { command })).toBe(doing));

test("a cap counts what each conversation has cost since it was first seen", () => {
  const cap = new CostCap(10);
  for (const [id, total] of [
    ["old", 50],
    ["old", 53],
    ["new", 0],
    ["new", 1],
    ["new", 2],
    // A log that cannot be read gives no money back.
    ["new", 0],
  ])
    cap.record(id, total);
  expect(cap.left).toBe(5);
});
