import { expect, test } from "bun:test";
import { withFewerFrames } from "../../src/instruments/check/excerpt";

const code = (count) => Array.from({ length: count }, (_, at) => `    step(${at})`);

test.each([
  ["pytest's code before its assertion", [...code(30), "E   assert 0 == 5"], "E   assert 0 == 5"],
  ["a long traceback", ['  File "a.py", line 1, in a', ...code(30), "KeyError: 'fee'"], "KeyError: 'fee'"],
  ["a source listing before the values", [...code(30), "  expected: 5", "  actual: 0"], "  actual: 0"],
])("the assertion outlasts %s", (_what, body, assertion) => {
  const kept = withFewerFrames(body, 8);
  expect(kept).toContain(assertion);
  expect(kept.length).toBeLessThanOrEqual(8);
});

test("a failure that opens with its error is only cut short", () => {
  const body = ["TypeError: no fee", ...code(30)];
  expect(withFewerFrames(body, 8)).toEqual(body.slice(0, 8));
});
