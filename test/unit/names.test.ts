import { expect, test } from "bun:test";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { namesInReports } from "../../src/instruments/check/names";
import { logOf, runOf } from "../support/runs";

test.each([
  ["node-tap", ["first item counts", "label of a bare item"], true],
  ["node-spec", ["first item counts", "label of a bare item"], true],
  ["vitest", ["first item counts", "label of a bare item"], true],
  ["go", ["TestFirstItemCounts", "TestBareItem"], true],
  ["cargo", ["tests::bare_item", "tests::first_item_counts"], true],
  ["gtest", ["Cart.FirstItemCounts", "Cart.BareItem"], true],
  ["ctest", ["first_item_counts", "bare_item", "Cart.BareItem"], true],
  ["jest", ["first item counts", "label of a bare item"], true],
])("the real output of %s names its failures once", (runner, failed, namesPasses) => {
  const { names } = runOf(logOf(runner));
  expect([names.failed, names.passed.length > 0]).toEqual([failed, namesPasses]);
});

test.each([
  ["ok 3 - later # SKIP", { skipped: ["later"] }],
  ["not ok 4 - someday # TODO", { skipped: ["someday"] }],
  [
    "    ✔ adds up (42ms)\n    1) rounds\n\n  1 passing\n  1 failing\n\n    1) rounds",
    { passed: ["adds up"], failed: ["rounds"] },
  ],
  [
    "  ✓ adds up (3 ms)\n  ✕ rounds (1 ms)\n  ○ skipped later",
    { passed: ["adds up"], failed: ["rounds"], skipped: ["later"] },
  ],
  [" ✓ test/cart.test.ts (1 test) 2ms", {}],
  [
    "(pass) adds up [0.10ms]\n(fail) rounds [1.00ms]\n1 tests failed:\n(fail) rounds [1.00ms]",
    { passed: ["adds up"], failed: ["rounds"] },
  ],
  ["--- SKIP: TestLater (0.00s)", { skipped: ["TestLater"] }],
  [
    "test src/lib.rs - total (line 7) ... ok\ntest later ... ignored",
    { passed: ["src/lib.rs - total"], skipped: ["later"] },
  ],
  [
    "FAIL: test_sums (t.T.test_sums) [[5]]\nFAIL: test_sums (t.T.test_sums) [[2, 3]]",
    { failed: ["test_sums (t.T.test_sums)"] },
  ],
  ["test_a (t.T) ... ok\ntest_b (t.T) ... skipped 'no'", { passed: ["test_a (t.T)"], skipped: ["test_b (t.T)"] }],
  ["Failure:\nCartTest#test_total [test/cart_test.rb:5]:", { failed: ["CartTest#test_total"] }],
  [
    "TAP version 13\n# order total\nok 1 should be equal\n# refund rate\nnot ok 2 should be equal",
    { passed: ["order total: should be equal"], failed: ["refund rate: should be equal"] },
  ],
  ["1..2\nnot ok 1 adds\n# (in test file a.bats)\nok 2 rounds", { passed: ["rounds"], failed: ["adds"] }],
  ["ERROR: t.m (unittest.loader._FailedTest.t.m)", { failed: ["t.m (unittest.loader._FailedTest.t.m)"] }],
  ["ok 1 - twin\nok 2 - twin", { passed: ["twin", "twin"] }],
])("%j", (log, names) => {
  expect(runOf(log).names).toEqual({ passed: [], failed: [], skipped: [], ...names });
});

test.each([
  [
    '<testsuites><testsuite><testcase classname="t" name="a"/><testcase classname="t" name="b"><failure/></testcase><testcase classname="t" name="c"><error/></testcase><testcase classname="t" name="d"><skipped/></testcase></testsuite></testsuites>',
    { passed: ["t::a"], failed: ["t::b", "t::c"], skipped: ["t::d"] },
  ],
  [
    '<testsuite><testcase classname="" name="test_cart"><error/></testcase></testsuite>',
    { passed: [], failed: [], skipped: [] },
  ],
  ["<testsuite><testcase", undefined],
])("JUnit XML: %s", (xml, names) => {
  const folder = mkdtempSync(join(tmpdir(), "junit-"));
  writeFileSync(join(folder, "a.xml"), xml);
  expect(namesInReports([join(folder, "a.xml")])).toEqual(names);
  rmSync(folder, { recursive: true });
});

test("with go test -v, each failure has its own messages, wherever they were printed", () => {
  const log = `=== RUN   TestFee
=== RUN   TestFee/one
    fee_test.go:9: got 0, want 1
=== RUN   TestFee/two
    fee_test.go:7: only logged
--- FAIL: TestFee (0.00s)
    --- FAIL: TestFee/one (0.00s)
    --- PASS: TestFee/two (0.00s)
FAIL\tshop\t0.002s
`;
  expect(runOf(log, 1).excerpt.map((line) => line.trim())).toEqual([
    "--- FAIL: TestFee (0.00s)",
    "--- FAIL: TestFee/one (0.00s)",
    "fee_test.go:9: got 0, want 1",
  ]);
});

test("tape's counts are read", () => {
  expect(runOf("1..3\n# tests 3\n# pass  2\n# fail  1\n").tests).toMatchObject({ passed: 2, failed: 1 });
});

test("an error at the end of a deep Python traceback stays in the assertion", () => {
  const frames = Array.from({ length: 30 }, (_each, at) => `shop/parser.py:${at + 1}: in parse`);
  const log = ["____ test_total ____", ">   total()", "tests/test_cart.py:9:", ...frames, "E   KeyError: 'price'"];
  expect(runOf([...log, "1 failed in 0.1s"].join("\n")).assertion.map((line) => line.trim())).toEqual([
    "FAILED test_total",
    ">   total()",
    "tests/test_cart.py:9:",
    "…",
    ...frames.slice(-2),
    "E   KeyError: 'price'",
  ]);
});
