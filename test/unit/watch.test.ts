import { expect, test } from "bun:test";
import { Pace } from "../../src/pipeline/pace";
import { nextMove } from "../../src/publish/next-move";

const check = (state, more) => ({ name: "test", state, log: async () => "1 failed", ...more });
const rerun = (hasRun) => ({ hasRunBefore: async () => hasRun });
const FLAKY = check("failed", { wasCutShort: true, rerun: rerun(false) });
const COMMENT = { id: "1", said: ["Why?"] };

async function moveOn({ onBase = [], merging, ...reading }, timing = {}) {
  const review = {
    pull: { commit: "abcdef12", base: "main", merging },
    forge: { checksOfBranch: async () => ({ checks: onBase }) },
  };
  const whole = { review, baseTip: "12345678", checks: [], remarks: [], answered: [], unread: [], ...reading };
  const move = await nextMove(whole, { age: 60, expectsChecks: false, comesBack: true, tried: [], ...timing });
  return move.left?.join(" ") || (move.left ? "green" : move.kind);
}

test.each([
  ["no CI", {}, {}, "green"],
  ["a passing check", { checks: [check("passed")] }, {}, "green"],
  ["a first check, just after the push", { checks: [check("passed")] }, { age: 5 }, "wait"],
  ["a CI that has not reported yet", {}, { expectsChecks: true }, "wait"],
  ["a CI that never reports", {}, { expectsChecks: true, age: 200 }, "No check has started"],
  [
    "the same, where the forge says that it can merge",
    { merging: "clear" },
    { expectsChecks: true, age: 200 },
    "No check has started",
  ],
  ["checks that cannot be read", { unread: ["its check runs"] }, {}, "could not be read"],
  ["a running check", { checks: [check("pending")] }, { age: 9000 }, "wait"],
  [
    "a running check, for one who does not come back",
    { checks: [check("pending")] },
    { comesBack: false },
    "have not ended",
  ],
  ["a check that waits for a person", { checks: [check("held")] }, {}, "wait for a person"],
  ["a red check beside a running one", { checks: [check("failed"), check("pending")] }, {}, "wait"],
  ["the same after ten minutes", { checks: [check("failed"), check("pending")] }, { age: 601 }, "work"],
  ["a comment while checks run", { checks: [check("pending")], remarks: [COMMENT] }, {}, "work"],
  [
    "a red check that was declined",
    { checks: [check("failed")], answered: ["checks-abcdef1"] },
    {},
    "These checks are red: test",
  ],
  ["a check that is red on the base", { checks: [check("failed")], onBase: [check("failed")] }, {}, "red on main too"],
  ["one that was only cancelled there", { checks: [check("failed")], onBase: [FLAKY] }, {}, "work"],
  ["a check that looks flaky", { checks: [FLAKY] }, {}, "rerun"],
  ["one that has been run again", { checks: [{ ...FLAKY, rerun: rerun(true) }] }, {}, "work"],
  ["one that may not be run again", { checks: [FLAKY] }, { tried: ["test"] }, "work"],
  ["a plain failure", { checks: [check("failed", { rerun: rerun(false) })] }, {}, "work"],
  ["a conflict", { merge: {}, checks: [check("pending")] }, {}, "merge"],
  ["a conflict that was declined", { merge: {}, answered: ["merge-abcdef1-1234567"] }, {}, "It conflicts with main"],
])("the move for %s", async (_what, reading, timing, wanted) =>
  expect(await moveOn(reading, timing)).toContain(wanted),
);

test.each([
  [6, Infinity],
  [7, 3],
  [12, Infinity],
])("a watch whose look takes %d requests, with news at every %dth, stays under 300 in any hour", (cost, every) => {
  const pace = new Pace();
  const times = [0];
  while (times.at(-1) < 6 * 3600) {
    if (times.length % every === 0) pace.quicken();
    times.push(times.at(-1) + pace.next(times.length * cost));
  }
  const inHourFrom = (start) => times.filter((time) => time >= start && time < start + 3600).length * cost;
  expect(Math.max(...times.map(inHourFrom))).toBeLessThan(300);
  expect(times.at(-1) - times.at(-2)).toBeGreaterThan(times[1]);
});
