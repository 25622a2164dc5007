import { expect, test } from "bun:test";
import { allowanceFor } from "../../src/proof/allowance";
import { objectionToRate, objectionWith, objectionWithout, runsToProve } from "../../src/proof/judge";
import { runsAgain, runTrial } from "../../src/proof/trial";
import { failedAside, notLoaded, UNNAMED, WHOLE } from "../../src/runners/results";
import { testsAmong } from "../../src/store/proof-text";
import { change, cutOff, died, NO_TESTS, ran, scriptRun } from "../support/runs";

const FIX = [change("src/cart.js", "exports.total = 0;\nrequire('lodahs')", "exports.total = 1; exports.fresh = 2;")];
const NEW_FILE = [change("src/rates.json", null, "{}")];
const NEW_MODULE = [change("shop/tax.py", null, "")];
const said = (objection) => (objection ? `${objection.kind}: ${objection.reason}` : "holds");
const failing = (message) => ({ id: "a", status: "failed", message });
const unloaded = (message) => ran(notLoaded("test/a.js", message));

test.each([
  ["a failure", ran("!a"), FIX, /^holds/],
  ["a pass", ran("a"), FIX, /^never failed/],
  ["a hang", cutOff(30), FIX, /^holds/],
  ["no test", NO_TESTS, FIX, /^other: no test ran/],
  ["a failure after every test passed", ran("a", failedAside(WHOLE, "")), FIX, /^other: no test ran/],
  ["a crash", died("a", failedAside(WHOLE, "Segmentation fault")), FIX, /^holds/],
  ["a script that only exits", scriptRun("", 1), FIX, /^holds/],
  ["a missing program", scriptRun("", 127), FIX, /^set-up: .*not found/],
  ["a program that cannot run", scriptRun("", 126), FIX, /^set-up/],
  ["a script that lacks a dependency", scriptRun("Error: Cannot find module 'absent'", 1), FIX, /^set-up: .*absent/],
  ["a script whose passing test speaks of one", scriptRun("ok 1 - says command not found\nno", 1), FIX, /^holds/],
  ["an assertion that speaks of one", ran(failing("expected 'command not found'")), FIX, /^holds/],
  ["an import that the old code gets wrong", unloaded("Cannot find module 'lodahs'\n at src/cart.js:2"), FIX, /^holds/],
  ["an import that it does not have", unloaded("Cannot find module 'absent'\n at src/cart.js:2"), FIX, /^set-up/],
  ["old code that does not compile", unloaded("src/cart.js:1:1: error: bad"), FIX, /^holds/],
  ["a test that does not compile", unloaded("src/cart.js:1:1: error: bad\ntest/a.js:1:1: error: bad"), FIX, /^set-up/],
  [
    "a test that does not parse",
    unloaded("at a.js\nSyntaxError: Unexpected end\nmore"),
    FIX,
    /^set-up: .*\(SyntaxError/,
  ],
  ["a file that says only its last words", unloaded("first\nlast\n"), FIX, /^set-up: .*\(last\)/],
  ["an assertion outside any test", unloaded("AssertionError: 0 == 5"), FIX, /^holds/],
  ["a real failure beside a file that does not load", ran("?b.js", "!a"), FIX, /^holds/],
  ["a new function", ran(failing("TypeError: cart.fresh is not a function")), FIX, /^set-up: .*fresh/],
  ["the same in a subtest", ran(failing(" "), failing("fresh is not defined")), FIX, /^set-up: .*fresh/],
  ["a new attribute", ran(failing("AttributeError: no attribute 'fresh'")), FIX, /^set-up/],
  ["a new method", ran(failing("NoMethodError: undefined method `fresh'")), FIX, /^set-up/],
  ["an old name that is no function", ran(failing("TypeError: cart.total is not a function")), FIX, /^holds/],
  ["a name that the fix does not add", ran(failing("TypeError: other is not a function")), FIX, /^holds/],
  ["a file that the fix adds", ran(failing("Error: ENOENT, open 'rates.json'")), NEW_FILE, /^set-up/],
  ["a module that the fix adds", ran(failing("No module named 'shop.tax'")), NEW_MODULE, /^set-up/],
  ["another missing file", ran(failing("Error: ENOENT, open 'other.json'")), NEW_FILE, /^holds/],
  ["a runner that dies", scriptRun("FATAL ERROR: heap out of memory", 134), FIX, /^set-up/],
])("without the fix: %s", (_name, run, fix, verdict) => {
  expect(said(objectionWithout(run, fix))).toMatch(verdict);
});

const GONE = /did not run with the fix/;

test.each([
  ["the same tests pass", ran("a", "!b"), ran("a", "b"), /^holds/],
  ["one still fails", ran("!a", "!b"), ran("a", "!b"), /fail with the fix too/],
  ["one vanishes", ran("!a", "!b"), ran("a"), /did not run with the fix: b$/],
  ["another takes its place", ran("!a"), ran("b"), GONE],
  ["a skipped test is no pass", ran("a", "!b"), ran("a", "c", "-b"), GONE],
  ["tests that share a name are counted", ran("twin", "!twin"), ran("twin", "other"), GONE],
  ["both of them pass", ran("twin", "!twin"), ran("twin", "twin"), /^holds/],
  ["a test that passed has another name", ran("old", "!a"), ran("new", "a"), /^holds/],
  ["a file that did not load now has tests", ran("?a.js"), ran("a"), /^holds/],
  ["a hook that failed", ran(failedAside("before all", "")), ran("a"), /^holds/],
  ["unnamed passes add up", ran("!a", "!b", UNNAMED), ran(UNNAMED, UNNAMED, UNNAMED), /^holds/],
  ["unnamed passes fall short", ran("!a", "!b", UNNAMED), ran(UNNAMED, UNNAMED), GONE],
  ["the runner exits early", ran("!a"), died(), /stopped before its end/],
  ["exit codes alone", scriptRun("", 1), scriptRun("", 0), /^holds/],
  ["no test with the fix", ran("!a"), NO_TESTS, /no test ran with the fix/],
  ["a hang with the fix", ran("!a"), cutOff(30), /time limit/],
  ["a hang that ends", cutOff(30, "!b"), ran("a"), /^holds/],
])("with the fix: %s", (_name, without, fixed, verdict) => {
  expect(said(objectionWith(fixed, without, false))).toMatch(verdict);
});

test("a fix to the build needs its tests counted", () => {
  expect(said(objectionWith(scriptRun("", 0), scriptRun("", 1), true))).toContain("only the build changed");
  expect(said(objectionWith(ran("a"), ran("!a"), true))).toBe("holds");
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

/** A trial in which each side takes this many seconds, and gives these runs in turn. It may then run `more` times. */
async function trialOf({ without, fixed, takes = [1, 1], repeat = undefined, seconds = 600, more = 0 }) {
  const whole = new Map([["src/cart.js", FIX[0].after]]);
  const sides = [without, fixed].map((runs) => [runs].flat());
  const run = async (files, limit = seconds) => {
    const side = Number(files.get("src/cart.js") === FIX[0].after);
    const next = sides[side].length > 1 ? sides[side].shift() : sides[side][0];
    return takes[side] > limit ? cutOff(limit) : { ...next, seconds: takes[side] };
  };
  const plan = { run, whole, fix: FIX, isStrict: false, repeat, seconds };
  const { objection, runs, failures, passes } = await runsAgain(await runTrial(plan), plan, () => more-- > 0);
  return `${failures}/${runs}, ${passes}: ${said(objection)}`;
}

const [RED, GREEN] = [ran("!a"), ran("a")];

test.each([
  ["a quick test fails twice and passes once", {}, /^2\/2, 1: holds/],
  ["with time to spare, each side runs four times", { more: 99 }, /^4\/4, 4: holds/],
  ["a slow one runs once", { takes: [9, 9] }, /^1\/1, 1: holds/],
  ["--repeat is all that runs", { repeat: 3, more: 99 }, /^3\/3, 3: holds/],
  ["a hang is a proof", { takes: [Infinity, 1], more: 99 }, /^1\/1, 1: holds/],
  ["a test that is only slow gets its time", { takes: [50, 50] }, /^1\/1, 1: holds/],
  ["and must then fail", { takes: [50, 50], without: GREEN }, /never failed/],
  ["a time limit that both sides come close to", { takes: [11, 9], seconds: 10 }, /came close/],
  ["a hang on both sides", { takes: [Infinity, Infinity] }, /with the fix was stopped/],
  ["a pass after the first failure", { without: [RED, GREEN] }, /^1\/2, 0: .*chance/],
  ["a pass among the later failures", { without: [RED, RED, GREEN], more: 99 }, /^2\/3, 2: .*chance/],
  ["a first pass, where the rate was asked for", { without: [GREEN, RED], repeat: 8 }, /^7\/8, 8: holds/],
  ["a failure among the passes", { fixed: [GREEN, RED], more: 99 }, /in run 2 of 2/],
])("a trial: %s", async (_name, given, verdict) => {
  expect(await trialOf({ without: RED, fixed: GREEN, ...given })).toMatch(verdict);
});

test.each([
  ["a tiny project", 0.25, 0.5, 4],
  ["a test that is most of its suite", 5, 6, 0],
  ["a long suite", 2, 13, 4],
  ["a very long one", 2, 900, 10],
])("how often the test may run again in %s", (_name, seconds, checks, count) => {
  const mayRun = allowanceFor({ with: { seconds }, runs: 2, passes: 1 }, { checks, oldTests: 0 });
  expect(Array.from({ length: 50 }, mayRun).filter(Boolean)).toHaveLength(count);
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
  expect(objectionWithout(ran(failing(line)), ADDS_NAME)?.kind).toBe(kind);
});

test("a name that another mended file had already is not the fix's own", () => {
  const fix = [...ADDS_NAME, change("src/c.x", "roundTax", "roundTax!")];
  expect(objectionWithout(ran(failing("roundTax is not defined")), fix)).toBeUndefined();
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
    "could not compile",
    "src/cart.c:3",
    [kept("src/cart.c", ""), kept("b.c", "")],
    undefined,
  ],
  [
    "new tests in that file do not compile",
    "could not compile",
    "src/cart.c:3",
    [{ ...kept("src/cart.c", ""), without: change("", "tests", "").before }],
    "set-up",
  ],
])("when %s", (_when, setupProblem, line, fix, kind) => {
  expect(objectionWithout(unloaded(`${setupProblem}\n${line}`), fix)?.kind).toBe(kind);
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
