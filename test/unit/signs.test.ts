import { expect, test } from "bun:test";
import { checkRunOf, harmlessOutcome, newProblems } from "../../src/proof/checks/compare";
import { CRASH } from "../../src/proof/checks/signs";
import { runOf } from "../support/runs";

// Runs of a suite that was red already, in which the same names fail with the patch and without it.

const red = (...lines) => {
  const run = runOf(lines.join("\n"), 1);
  return checkRunOf(run, () => run.log);
};

const goRed = (name) => `--- FAIL: TestWorks (0.00s)\n    shop_test.go:5: no\nFAIL\nFAIL\tshop/${name}\t0.002s`;
const GO_PANIC = "panic: no rate\n\ngoroutine 1 [running]:";
const CARGO_RED = [
  "test old_red ... FAILED",
  "test result: FAILED. 0 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s",
  "error: test failed, to rerun pass `--test a`",
];
const mocha = (...files) =>
  red(
    "  orders\n    1) works\n\n  1 passing (4ms)\n  1 failing\n\n  1) orders\n       works:\n     Error: no",
    ...files.map((file) => `      at Context.<anonymous> (${file}:2:60)`),
  );
const VITEST_RED = "     × old red 3ms\n FAIL  test/a.test.js > old red\nError: no\n⎯⎯⎯⎯⎯⎯⎯[1/1]⎯";
const VITEST_COUNT = "      Tests  1 failed | 2 passed (3)";
const subtests = (count) =>
  red(
    ...Array.from({ length: count }, (_each, at) => `FAIL: test_rates (t.T.test_rates) (i=${at})`),
    `Ran 3 tests in 0.001s\n\nFAILED (failures=${count})`,
  );
const PYTEST_RED = "FAILED tests/test_a.py::test_red - assert 0\n1 failed, 1 passed in 0.02s";

test.each([
  [
    "a Go package that now exits",
    red(goRed("a"), "FAIL\tshop/m\t0.002s"),
    red(goRed("a"), "ok  \tshop/m\t0.002s"),
    ["the package shop/m"],
  ],
  ["a namesake in another package", red(goRed("m")), red(goRed("a")), ["the package shop/m"]],
  ["a panic in the package that was red", red(GO_PANIC, goRed("a")), red(goRed("a")), [CRASH]],
  ["a panic that the base has too", red(GO_PANIC, goRed("a")), red(GO_PANIC, goRed("a")), []],
  [
    "a Cargo target that dies",
    red(...CARGO_RED, "error: test failed, to rerun pass `--test m`"),
    red(...CARGO_RED),
    ["the target --test m"],
  ],
  ["a namesake in another file", mocha("test/refunds.js"), mocha("test/orders.js"), ["a test in test/refunds.js"]],
  ["the old failure, now inside a helper", mocha("test/helper.js", "test/orders.js"), mocha("test/orders.js"), []],
  ["the old failure, now in other code", mocha("src/tax.js", "test/orders.js"), mocha("test/orders.js"), []],
  ["the old failure, which named no file", mocha("test/orders.js"), mocha(), []],
  [
    "a rejection that nothing handles",
    red(VITEST_RED, "⎯⎯⎯⎯ Unhandled Rejection ⎯⎯⎯⎯⎯\nError: late\n⎯⎯⎯⎯⎯⎯⎯", VITEST_COUNT),
    red(VITEST_RED, VITEST_COUNT),
    [CRASH],
  ],
  [
    "a runner that exits after the red test",
    red("ok 1 - a\nnot ok 2 - old red"),
    red("ok 1 - a\nnot ok 2 - old red\nok 3 - b\n# pass 2\n# fail 1"),
    ["the runner no longer reaches its end"],
  ],
  ["pytest.exit", red("!!!! _pytest.outcomes.Exit: no !!!!", PYTEST_RED), red(PYTEST_RED), [CRASH]],
  ["a subtest beside a red one", subtests(2), subtests(1), ["1 more failed"]],
  ["a subtest fewer", subtests(1), subtests(2), []],
])("what is new with %s", (_what, patched, base, wanted) => {
  expect(newProblems(patched, base)).toEqual(wanted);
});

test("a crash that was there before is said to hide the tests after it", () => {
  const { details } = harmlessOutcome(red(GO_PANIC, goRed("a")), [], false);
  expect(details).toEqual([expect.stringContaining("may hide later tests"), "TestWorks"]);
});
