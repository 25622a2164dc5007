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
