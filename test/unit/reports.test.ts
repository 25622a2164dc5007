import { expect, test } from "bun:test";
import { describeFailures } from "../../src/proof/failures";
import { resultsOf, toolOf } from "../../src/runners";
import { failuresIn } from "../../src/runners/results";
import { world } from "../support/world";

// Reports in the shapes that a tiny project does not give, and of the tools that cannot be installed for the tests.

function read(line, log, { exitCode = 1, files = {} } = {}) {
  const place = world();
  for (const [name, text] of Object.entries(files)) place.put(name, text);
  const argv = line.split(" ");
  const ran = { file: place.path("report"), log, exitCode, cwd: place.repo, began: 0, argv };
  const { outcomes, isComplete } = resultsOf(toolOf({ argv })?.runner, ran);
  return [...outcomes.map(({ id, status }) => `${status} ${id}`), ...(isComplete ? [] : ["…"])];
}

const go = (...events) =>
  events
    .map((event) =>
      event.join ? JSON.stringify({ Package: event[0], Test: event[1], Action: event[2], Output: event[3] }) : event,
    )
    .join("\n");
const RULE = "=".repeat(70);
const subtest = (row) => `${RULE}\nFAIL: test_a (t.T) (i=${row})\n${"-".repeat(70)}\nno\n`;

test.each([
  [
    "tape a.js",
    "TAP version 13\n# total\nok 1 equal\n# tax\nnot ok 2 equal\nok 3 - later # SKIP\n1..3\n",
    ["passed total: equal", "failed tax: equal", "skipped later"],
  ],
  ["tape a.js", "1..3\nnot ok 1 - a\n", ["failed a", "…"]],
  ["own-script", "1..1\nnot ok 1 - a\n", ["failed a", "…"]],
  [
    "python -m unittest",
    `${subtest(1)}${subtest(2)}${"-".repeat(70)}\nRan 2 tests in 0s\n\nFAILED (failures=2)\n`,
    ["failed test_a (t.T)", "failed test_a (t.T) (i=1)", "failed test_a (t.T) (i=2)", "passed a test"],
  ],
  [
    "go test",
    go(["a", "TestA", "pass"], ["a", undefined, "pass"], ["b", undefined, "fail"]),
    ["passed a::TestA", "failed the package b", "…"],
  ],
  [
    "go test",
    go("b/b.go:1:1: undefined: x", "FAIL\tb [build failed]", ["a", undefined, "skip"]),
    ["not loaded b does not load"],
  ],
  [
    "cargo test",
    "   Doc-tests shop\nrunning 2 tests\ntest src/lib.rs - a (line 7) ... FAILED\ntest b ... ignored, slow\ntest result: FAILED.",
    ["failed shop::src/lib.rs - a", "skipped shop::b"],
  ],
  [
    "phpstan analyse",
    "/shop/src/Cart.php:12:Method total() should return int.\n",
    ["failed /shop/src/Cart.php: Method total() should return int."],
  ],
  ["mypy .", "a.py:4: error: Bad  [arg-type]\na.py:4: note: See\n", ["failed a.py: error: Bad [arg-type]"]],
])("`%s` that prints %j", (line, log, outcomes) => {
  expect(read(line, log)).toEqual(outcomes);
});

const TRX = `<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
<UnitTestResult testName="Cart.First" outcome="Failed"><Output><ErrorInfo><Message>no</Message></ErrorInfo></Output></UnitTestResult>
<UnitTestResult testName="Cart.Later" outcome="Passed"/><UnitTestResult testName="Cart.Off" outcome="NotExecuted"/></Results></TestRun>`;
const TESTS = ["failed Cart.First", "passed Cart.Later", "skipped Cart.Off"];

test.each([
  ["fails", "", { "report.trx/a.trx": TRX }, TESTS],
  ["crashes", "Test Run Aborted.", { "report.trx/a.trx": TRX }, [...TESTS, "…"]],
  ["does not build", "A.cs(1,1): error CS1002: ; expected", {}, ["not loaded the command as a whole", "…"]],
])("dotnet test that %s", (_how, log, files, outcomes) => {
  expect(read("dotnet test", log, { files })).toEqual(outcomes);
});

test("a report that its writer did not finish is none", () => {
  expect(read("pytest", "", { exitCode: 0, files: { report: "<testsuite><testcase" } })).toEqual(["…"]);
});

test("an error at the end of a deep Python traceback stays in the assertion", () => {
  const frames = Array.from({ length: 30 }, (_each, at) => `shop/parser.py:${at + 1}: in parse`);
  const message = [">   total()", "tests/test_cart.py:9:", ...frames, "E   KeyError: 'price'"].join("\n");
  const failures = failuresIn({ outcomes: [{ id: "test_total", status: "failed", message }] });
  expect(describeFailures(failures, "").assertion.map((line) => line.trim())).toEqual([
    "FAILED test_total",
    ">   total()",
    "tests/test_cart.py:9:",
    "…",
    ...frames.slice(-2),
    "E   KeyError: 'price'",
  ]);
});
