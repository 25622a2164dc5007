import { expect, test } from "bun:test";
import {
  namesAllPasses,
  objectionToRate,
  objectionWith,
  objectionWithout,
  runsToProve,
  vanishedTests,
} from "../../src/proof/judge";
import { runTrial } from "../../src/proof/trial";
import { testsAmong } from "../../src/store/proof-text";
import { change, logOf, runOf, tap } from "../support/runs";

const FIX = [change("src/cart.js", "exports.total = 0;\nrequire('lodahs')", "exports.total = 1; exports.fresh = 2;")];
const NEW_FILE = [change("src/rates.json", null, "{}")];
const ended = (result) => runOf("", 124, { result });
const said = (objection) => (objection ? `${objection.kind}: ${objection.reason}` : "holds");

test.each([
  ...["jest", "pytest", "go", "cargo", "maven", "rspec", "phpunit", "vitest"].map((name) => [
    `${name} fails`,
    runOf(logOf(name), 1),
    FIX,
    /^holds/,
  ]),
  ["a pass", tap("a"), FIX, /^never failed/],
  ["a hang", ended("timed-out"), FIX, /^holds/],
  ["an interruption", ended("interrupted"), FIX, /^other: .*interrupted/],
  ["no test", ended("no-tests"), FIX, /^other: no test ran/],
  ["a failure after every test passed", runOf("# pass 1\n# fail 0", 1), FIX, /^other: no test ran/],
  ["a script that only exits", runOf("", 1), FIX, /^holds/],
  ["a missing program", runOf("", 127), FIX, /^set-up: .*not found/],
  ["a program that cannot run", runOf("", 126), FIX, /^set-up/],
  ["a missing dependency", runOf("Error: Cannot find module 'absent'", 1), FIX, /^set-up: .*absent/],
  [
    "an import that the old code gets wrong",
    runOf("Error: Cannot find module 'lodahs'\n at src/cart.js:2", 1),
    FIX,
    /^holds/,
  ],
  [
    "an import that it does not have",
    runOf("Error: Cannot find module 'absent'\n at src/cart.js:2", 1),
    FIX,
    /^set-up/,
  ],
  ["old code that does not compile", runOf("src/cart.js:1:1: error: bad", 1), FIX, /^holds/],
  ["a test that does not compile", runOf("src/cart.js:1:1: error: bad\ntest/a.js:1:1: error: bad", 1), FIX, /^set-up/],
  ["a new function", runOf("TypeError: cart.fresh is not a function", 1), FIX, /^set-up: .*fresh/],
  ["a new attribute", runOf("AttributeError: no attribute 'fresh'", 1), FIX, /^set-up/],
  ["a new method", runOf("NoMethodError: undefined method `fresh'", 1), FIX, /^set-up/],
  ["an old name that is no function", runOf("TypeError: cart.total is not a function", 1), FIX, /^holds/],
  ["a name that the fix does not add", runOf("TypeError: other is not a function", 1), FIX, /^holds/],
  ["a file that the fix adds", runOf("Error: ENOENT, open 'rates.json'", 1), NEW_FILE, /^set-up/],
  ["another missing file", runOf("Error: ENOENT, open 'other.json'", 1), NEW_FILE, /^holds/],
  ["a runner that dies", runOf("FATAL ERROR: heap out of memory", 134), FIX, /^set-up/],
])("without the fix: %s", (_name, run, fix, verdict) => {
  expect(said(objectionWithout(run, fix))).toMatch(verdict);
});

const jest = (summary, ...failed) => runOf([...failed.map((name) => `  ● ${name}`), `Tests: ${summary}`].join("\n"));
const subtests = runOf(
  `${[..."abc"].map((each) => `FAIL: test_sums (t.T) [${each}]`).join("\n")}\nRan 1 test in 0s\nFAILED (failures=3)`,
);
const GONE = /did not run with the fix/;

test.each([
  ["the same tests pass", tap("a", "!b"), tap("a", "b"), /^holds/],
  ["one still fails", tap("!a", "!b"), tap("a", "!b"), /fail with the fix too/],
  ["one vanishes", tap("!a", "!b"), tap("a"), /did not run with the fix: b$/],
  ["another takes its place", tap("!a"), tap("b"), GONE],
  ["a skipped test is no pass", tap("a", "!b"), tap("a", "c", "-b"), GONE],
  ["tests that share a name are counted", tap("twin", "!twin"), tap("twin", "other"), GONE],
  ["both of them pass", tap("twin", "!twin"), tap("twin", "twin"), /^holds/],
  ["a file that did not load now has tests", tap("!test/a.test.js"), tap("a"), /^holds/],
  ["a table of subtests", subtests, runOf("Ran 1 test in 0s\nOK"), /^holds/],
  ["unnamed passes add up", jest("2 failed, 1 passed", "a", "b"), jest("3 passed"), /^holds/],
  ["unnamed passes fall short", jest("2 failed, 1 passed", "a", "b"), jest("2 passed"), GONE],
  ["an unnamed test is skipped", jest("1 failed, 1 passed", "a"), jest("1 skipped, 2 passed"), GONE],
  ["the count is gone", jest("1 failed", "a"), runOf("", 0), GONE],
  ["packages are counted as one", runOf("FAIL\tshop\t0.1s"), runOf("ok  \tshop\t0.1s"), /^holds/],
  ["the runner stopped early", runOf("", 1), tap("a"), /stopped before any test failed/],
  ["exit codes alone", runOf("", 1), runOf("", 0), /^holds/],
  ["no test with the fix", tap("!a"), ended("no-tests"), /no test ran with the fix/],
  ["a hang with the fix", tap("!a"), ended("timed-out"), /time limit/],
  ["an interruption", tap("!a"), ended("interrupted"), /interrupted/],
  ["a hang that ends", ended("timed-out"), tap("a"), /^holds/],
])("with the fix: %s", (_name, without, fixed, verdict) => {
  expect(said(objectionWith(fixed, without, false))).toMatch(verdict);
});

test("a fix to the build needs its tests counted", () => {
  expect(said(objectionWith(runOf("", 0), runOf("", 1), true))).toContain("only the build changed");
  expect(said(objectionWith(jest("2 passed"), jest("2 failed, 1 passed", "a"), true))).toMatch(GONE);
});

test.each([
  [4, 4, false, /^holds/],
  [0, 4, true, /^never failed/],
  [3, 4, false, /failed 3 of 4 runs.*--repeat 7/],
  [4, 8, true, /^holds/],
  [3, 6, true, /could be chance/],
])("%i failures in %i runs", (failures, runs, isAsked, verdict) => {
  expect(said(objectionToRate(failures, runs, isAsked))).toMatch(verdict);
  expect(runsToProve(0.5)).toBe(14);
});

/** A trial in which each side takes this many seconds, and gives these runs in turn. */
async function trialOf({ without, fixed, takes = [1, 1], repeat = undefined, seconds = 600 }) {
  const whole = new Map([["src/cart.js", FIX[0].after]]);
  const sides = [without, fixed].map((runs) => [runs].flat());
  const run = async (files, limit = seconds) => {
    const side = Number(files.get("src/cart.js") === FIX[0].after);
    const next = sides[side].length > 1 ? sides[side].shift() : sides[side][0];
    return takes[side] > limit ? { ...ended("timed-out"), seconds: limit } : { ...next, seconds: takes[side] };
  };
  const { objection, runs, failures } = await runTrial({ run, whole, fix: FIX, isStrict: false, repeat, seconds });
  return `${failures}/${runs} ${said(objection)}`;
}

const [RED, GREEN] = [tap("!a"), tap("a")];

test.each([
  ["a quick test runs four times", {}, /^4\/4 holds/],
  ["a slow one once", { takes: [9, 9] }, /^1\/1 holds/],
  ["a hang is a proof", { takes: [Infinity, 1] }, /^1\/1 holds/],
  ["a test that is only slow gets its time", { takes: [50, 50] }, /^1\/1 holds/],
  ["and must then fail", { takes: [50, 50], without: GREEN }, /never failed/],
  ["a time limit that both sides come close to", { takes: [11, 9], seconds: 10 }, /came close/],
  ["a hang on both sides", { takes: [Infinity, Infinity] }, /with the fix was stopped/],
  ["a pass among the failures", { without: [RED, GREEN, RED] }, /^3\/4 .*chance/],
  ["a first pass, where the rate was asked for", { without: [GREEN, RED], repeat: 8 }, /^7\/8 holds/],
  ["a failure among the passes", { fixed: [GREEN, RED] }, /in run 2 of 4/],
])("a trial: %s", async (_name, given, verdict) => {
  expect(await trialOf({ without: RED, fixed: GREEN, ...given })).toMatch(verdict);
});

/** A run as the judge sees it, for what no log above shows. */
const runWith = (more) => ({
  result: "failed",
  exitCode: 1,
  excerpt: [],
  failing: ["a"],
  names: { passed: [], failed: [] },
  tests: null,
  ...more,
});
const ADDS_NAME = [change("src/tax.x", "old", "old roundTax"), change("src/b.x", "b", "c")];

test.each([
  ["NameError: uninitialized constant roundTax", "set-up"],
  ["NameError: uninitialized constant Shop::Money::roundTax", "set-up"],
  ["Error: Call to undefined function roundTax()", "set-up"],
  ["Error: Call to undefined method Shop\\Tax::roundTax()", "set-up"],
  ['Error: Class "roundTax" not found', "set-up"],
  ['Error: Class "Shop\\roundTax" not found', "set-up"],
  ["java.lang.NoSuchMethodError: 'int shop.Tax.roundTax(int)'", "set-up"],
  ["java.lang.NoSuchFieldError: roundTax", "set-up"],
  ["Killed", "set-up"],
  ["Killed the dragon: expected 1", undefined],
  ["expected to be Killed", undefined],
  ["ENOENT: tax.x", undefined],
  ["NameError: name 'old' is not defined", undefined],
])("without the fix, %j is %p", (line, kind) => {
  expect(objectionWithout(runWith({ excerpt: [line] }), ADDS_NAME)?.kind).toBe(kind);
});

test("a name that another mended file had already is not the fix's own", () => {
  const fix = [...ADDS_NAME, change("src/c.x", "roundTax", "roundTax!")];
  expect(objectionWithout(runWith({ excerpt: ["roundTax is not defined"] }), fix)).toBeUndefined();
});

const kept = (path, text) => ({ ...change(path, text, "mended"), without: change(path, text, "").before });
const IMPORT = "Error: Cannot find module 'left-pad/x.js'";

test.each([
  [
    "the old code has the bad import",
    IMPORT,
    "at cart.js:1",
    [kept("src/cart.js", "left-pad"), kept("b.js", "")],
    undefined,
  ],
  ["the old code is not in the trace", IMPORT, "at other.js:1", [kept("src/cart.js", "left-pad")], "set-up"],
  ["the old code does not name the module", IMPORT, "at cart.js:1", [kept("src/cart.js", "cart.js")], "set-up"],
  [
    "the old code does not compile",
    "error: expected ';'",
    "src/cart.c:3",
    [kept("src/cart.c", ""), kept("b.c", "")],
    undefined,
  ],
  [
    "new tests in that file do not compile",
    "error: expected ';'",
    "src/cart.c:3",
    [{ ...kept("src/cart.c", ""), without: change("", "tests", "").before }],
    "set-up",
  ],
])("when %s", (_when, setupProblem, line, fix, kind) => {
  expect(objectionWithout(runWith({ setupProblem, excerpt: [line] }), fix)?.kind).toBe(kind);
});

const naming = (passed, failed, more) =>
  runWith({ result: failed.length > 0 ? "failed" : "passed", names: { passed, failed }, ...more });

test.each([
  ["test/a.mjs", false],
  ['"before all" hook', false],
  ["setUpClass (tests.A)", false],
  ["loads test/a.js", true],
  ["a.js is loaded", true],
  ['runs the "before all" hook', true],
  ["calls setUpClass once", true],
])("whether a failure of %j must pass under that name", (name, must) => {
  expect(vanishedTests(naming(["other"], []), naming([], [name]))).toEqual(must ? [name] : undefined);
});

test.each([
  [[], null, false],
  [["a"], { passed: 2 }, false],
  [["a", "b"], { passed: 2 }, true],
  [["a"], { passed: 2, unit: "package" }, true],
])("whether %j are all the passes of %j", (passed, tests, isAll) =>
  expect(namesAllPasses(naming(passed, [], { tests }))).toBe(isAll),
);

test("counts of another unit cannot be compared, which only a change to the build must answer for", () => {
  const without = runWith({ tests: { passed: 9, failed: 1 } });
  const fixed = naming([], [], { tests: { passed: 1, failed: 0, unit: "package" } });
  expect([false, true].map((isStrict) => objectionWith(fixed, without, isStrict)?.kind)).toEqual([undefined, "other"]);
});

test("each failing test is named once, however many of its rows failed", () => {
  const failures = ["a::fee[1-2]", "a::fee[3]", "a::tax[1]", "TestCart/one", "TestCart/two", "lists [a]", "lists [b]"];
  expect(testsAmong(failures)).toEqual([
    "a::fee (2 cases)",
    "a::tax[1]",
    "TestCart (2 cases)",
    "lists [a]",
    "lists [b]",
  ]);
});
