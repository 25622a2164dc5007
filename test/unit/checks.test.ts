import { afterAll, expect, test } from "bun:test";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { proveOptions } from "../../src/pipeline/options";
import { checkRunOf, diagnosticsIn, harmlessOutcome, newProblems } from "../../src/proof/checks/compare";
import { changedExpectations, oldTestsIn, titlesIn } from "../../src/proof/checks/expectations";
import { isUnwanted, pastFailures } from "../../src/proof/checks/find";
import { commandsLike, withoutLauncher } from "../../src/proof/checks/nearest";
import { runChecks } from "../../src/proof/checks/run";
import { parseCheckSettings } from "../../src/proof/checks/settings";
import { change, file, logOf, runOf, tap } from "../support/runs";

const LOGS = mkdtempSync(join(tmpdir(), "away-team-logs-"));
afterAll(() => rmSync(LOGS, { recursive: true }));

const seen = (run) => checkRunOf(run, () => run.log);
const cutOff = (run, seconds = 40) => ({ ...run, result: "timed-out", seconds });
const phpunit = (row) => runOf(`1) T::test with data set ${row}\nFAILURES!\nTests: 9, Assertions: 9, Failures: 1.`);
const tsc = (...errors) => runOf(errors.map(([name, line]) => `${name}(${line},1): error TS2322: No.`).join("\n"), 2);

/** The lines with which runners that we do not know mark a failed test, and what they print around them. */
const MARKING = {
  AVA: (names, file) => [...names.map((name) => `  ✘ [fail]: ${file}${name}`), `  ${names.length} tests failed`],
  Jasmine: (names) => ["Failures:", ...names.map((name, at) => `${at + 1}) ${name}`), "3 specs, 2 failures"],
  uvu: (names) => [`• ✘   (1 / ${names.length})`, ...names.map((name) => `   FAIL  "${name}"`)],
  "a script": (names, file) => [...names.map((name) => `${name} in ${file.length} ms ... FAILED`), "FAILED: 2 of 9"],
};
const marking = (lines, names, file = "") => runOf(lines(names, file).join("\n"), 1);

/** What each runner prints when these test files fail to load, while the tests of the others pass. */
const unloadable =
  (each, summary) =>
  (...names) =>
    runOf([...names.map(each), summary].join("\n"), 1);
const NOT_LOADING = {
  Vitest: unloadable(
    (name) => ` FAIL  tests/${name}.ts [ tests/${name}.ts ]\nError: cannot load\n⎯⎯⎯⎯⎯⎯⎯⎯[1/3]⎯`,
    "      Tests  958 passed (958)",
  ),
  Jest: unloadable(
    (name) => `FAIL tests/${name}.ts\n  ● Test suite failed to run\n\n    cannot load\n`,
    "Tests:       1064 passed, 1064 total",
  ),
  pytest: unloadable(
    (name) =>
      `______ ERROR collecting tests/${name}.py ______\nE   KeyError: 1\n======\nERROR tests/${name}.py - KeyError: 1`,
    "====== 356 passed, 1 error in 1.10s ======",
  ),
};

test.each([
  ["src/a.ts(3,7): error TS2322: Type 'x' is wrong.", ["src/a.ts: error TS2322: Type 'x' is wrong."]],
  ["cart.py:1:8: F401 [*] `os` imported but unused", ["cart.py: F401 [*] `os` imported but unused"]],
  ["cart.py:4: error: Bad type  [arg-type]\ncart.py:4: note: See", ["cart.py: error: Bad type [arg-type]"]],
  [
    "\nsrc/a.js\n  1:7  error  'x' is unused  no-unused-vars\n  2:1  warning  Hm  eqeqeq",
    ["src/a.js: 'x' is unused no-unused-vars"],
  ],
  ["src/a.ts:1:7 lint/style/useConst ━━━━━━", ["src/a.ts: lint/style/useConst"]],
  ["error[E0425]: cannot find value `x`\nerror: could not compile `shop`", ["error[E0425]: cannot find value `x`"]],
  ["[warn] src/a.js\n[warn] Code style issues found", ["src/a.js"]],
])("the errors in %j", (log, errors) => {
  expect(diagnosticsIn(log)).toEqual(errors);
});

test.each([
  ["a test that passed", tap("!a", "b"), tap("a", "b"), ["a"]],
  ["a test that was red", tap("!a", "b"), tap("!a", "b"), []],
  ["one red test for another", tap("a", "!b"), tap("!a", "b"), ["b"]],
  ["a second of one name", tap("!a", "!a"), tap("!a", "a"), ["a"]],
  ["the same failures in Jest", runOf(logOf("jest")), runOf(logOf("jest")), []],
  [
    "a namesake that Jest does not tell apart",
    runOf("  ● a\nTests: 2 failed"),
    runOf("  ● a\nTests: 1 failed"),
    ["1 more failed"],
  ],
  ...Object.entries(NOT_LOADING).flatMap(([runner, run]) => [
    [`a file that ${runner} could not load before`, run("a"), run("a"), []],
    [`one more that ${runner} cannot load`, run("a", "b"), run("a"), [expect.stringMatching(/\/b.* does not load$/)]],
  ]),
  ...Object.entries(MARKING).flatMap(([runner, lines]) => [
    [`what ${runner} marked before`, marking(lines, ["old"], "cart › "), marking(lines, ["mended", "old"]), []],
    [
      `what only now ${runner} marks`,
      marking(lines, ["fresh", "old"]),
      marking(lines, ["mended", "old"]),
      [expect.stringContaining("fresh")],
    ],
  ]),
  ["a red row of data that a new row has moved", phpunit("#3 ('a')"), phpunit("#2 ('a')"), []],
  ["another row in its place", phpunit("#2 ('b')"), phpunit("#2 ('a')"), ["T::test with data set ('b')"]],
  ["a type error that has moved", tsc(["a.ts", 9]), tsc(["a.ts", 3]), []],
  ["the same error in another file", tsc(["a.ts", 3], ["b.ts", 3]), tsc(["a.ts", 3]), ["b.ts: error TS2322: No."]],
  ["a script that fails", runOf("", 1), runOf("", 0), ["the command as a whole"]],
  ["a script that failed before", runOf("", 1), runOf("", 1), []],
  ["a crash where one test was red", runOf("Segmentation fault", 139), tap("!a", "b"), ["the command as a whole"]],
  [
    "a package that no longer builds",
    runOf("--- FAIL: TestOld (0s)\n./b.go:1:1: undefined: x\nFAIL\tb [build failed]\nFAIL\ta\t0.1s"),
    runOf("--- FAIL: TestOld (0s)\nFAIL\ta\t0.1s"),
    ["./b.go: undefined: x"],
  ],
  ["a hang", cutOff(tap("a")), tap("a", "b"), ["it no longer ends"]],
  ["a suite that is only long", cutOff(tap("a")), cutOff(tap("a"), 20), []],
  ["a suite that nearly was", cutOff(tap("a")), { ...tap("a"), seconds: 30 }, []],
  ["a failure in the part that both sides reached", cutOff(tap("!a", "!b")), cutOff(tap("a")), ["a"]],
  ["no tests at all", runOf("", 0, { result: "no-tests" }), tap("a"), ["no test runs any more"]],
])("new with the patch: %s", (_name, patched, base, fresh) => {
  expect(newProblems(seen(patched), seen(base))).toEqual(fresh);
});

test.each([
  [tap("!a", "b"), [], false, { status: "red before", details: ["a"] }],
  [tap("!a", "b"), [], true, { status: "stopped" }],
  [tap("!a", "b"), ["a"], false, { status: "flaky", details: ["a"] }],
  [cutOff(tap("a")), [], false, { status: "unfinished" }],
  [runOf("No module named pytest", 1), [], false, { status: "cannot run", details: ["No module named pytest"] }],
  [runOf("Could not find gem 'a' in locally installed gems.", 7), [], false, { status: "cannot run" }],
  [runOf("", 127), [], false, { status: "cannot run", details: [] }],
  [runOf("", 1, { result: "no-tests" }), [], false, { status: "not run" }],
  [tsc(["a.ts", 1]), [], false, { status: "red before" }],
  [
    runOf("FAILED: 2 of 9\nBUILD FAILED", 1),
    [],
    false,
    { status: "red before", details: [expect.stringContaining("may hide a new failure")] },
  ],
])("a failure that is not new (%#)", (run, flaky, isStopped, outcome) => {
  expect(harmlessOutcome(seen(run), flaky, isStopped)).toMatchObject(outcome);
});

test.each([
  [runOf("", 1), "cannot run", "it fails before any test runs"],
  [runOf("boot.rb:3: no settings", 1), "cannot run", "boot.rb: no settings"],
  [tsc(["a.ts", 1]), "cannot run", "a.ts: error TS2322: No."],
  [tap("!a"), "red before", "a"],
])("tests that stop before the first one are not red (%#)", (run, status, detail) => {
  expect(harmlessOutcome(seen(run), [], false, true)).toEqual({ status, details: [detail] });
});

/** Runs checks whose sides give these runs in turn. */
async function outcomeOf(patched, base, secondsLeft = 100, kinds = ["suite"]) {
  const sides = { patched: new Map(), base: new Map() };
  const runs = new Map([
    [sides.patched, patched],
    [sides.base, base],
  ]);
  let side = [];
  let count = 0;
  const copy = {
    path: "/copy",
    reset(files) {
      side = runs.get(files);
    },
    async run() {
      count++;
      const run = side.length > 1 ? side.shift() : side[0];
      const log = join(LOGS, String(count));
      writeFileSync(log, run.log);
      return { ...run, log };
    },
  };
  const checks = kinds.map((kind) => ({ kind, command: kind }));
  const reports = await runChecks({ copy, ...sides, deadline: Date.now() + secondsLeft * 1000 }, checks);
  return `${reports.map(({ status }) => status).join(", ")} after ${count}`;
}

test.each([
  ["a pass costs no run of the base", [tap("a")], [], "passed after 1"],
  ["a red test costs one", [tap("!a")], [tap("!a")], "red before after 2"],
  ["a new failure is borne out", [tap("!a")], [tap("a")], "broken after 6"],
  ["one that passes next time is flaky", [tap("!a"), tap("a")], [tap("a")], "flaky after 3"],
  ["so is one that the base has next time", [tap("!a")], [tap("a"), tap("!a")], "flaky after 4"],
  ["a flaky test hides no broken one", [tap("!a", "!b"), tap("a", "!b")], [tap("a", "b")], "broken after 6"],
])("%s", async (_name, patched, base, outcome) => {
  expect(await outcomeOf(patched, base)).toBe(outcome);
});

test("a check is not started once the budget is spent, and a slow failure is not tried again", async () => {
  expect(await outcomeOf([tap("a")], [], 1)).toBe("not run after 0");
  expect(await outcomeOf([{ ...tap("!a"), seconds: 60 }], [tap("a")], 50)).toBe("broken after 2");
});

test.each([
  ["is left out once the patch is refused", [tap("a")], "broken, unfinished after 3"],
  ["is made while the verdict hangs on it", [tap("!a"), tap("a")], "red before, broken after 4"],
])("a run of the base that overruns the budget %s", async (_name, base, outcome) => {
  const slow = { ...tap("!a"), seconds: 30 };
  expect(await outcomeOf([slow], base, 20, ["nearest tests", "suite"])).toBe(outcome);
});

const OLD = 'test("empty", f);';
const edited = (after) => [change("test/a.js", OLD, after)];
const counted = (summary) => runOf(`Tests: ${summary}`);

test.each([
  ["an added test", edited(`${OLD}test("new", f);`), tap("empty"), tap("empty", "new"), []],
  ["a loosened test", edited(OLD), tap("!empty"), tap("empty"), ["empty"]],
  ["a test that is red either way", edited(OLD), tap("!empty", "a"), tap("!empty", "a"), []],
  ["a skipped test", edited(OLD), tap("empty", "a"), tap("-empty", "a"), ["empty"]],
  ["a deleted test", edited(null), tap("empty", "a"), tap("a"), ["empty"]],
  ["a moved test", [...edited(null), change("test/b.js", null, OLD)], tap("empty", "a"), tap("a"), []],
  ["a deleted test, where passes have no names", edited(""), counted("2 passed"), counted("1 passed"), ["empty"]],
  [
    "a skipped one there",
    edited('test.skip("empty", f);'),
    counted("2 passed"),
    counted("1 skipped, 1 passed"),
    ["empty"],
  ],
  [
    "one that a decorator skips",
    edited(`@skip ${OLD}`),
    counted("2 passed"),
    counted("1 skipped, 1 passed"),
    ["a skipped test in test/a.js"],
  ],
  ["tests that a slow run did not reach", edited(OLD), tap("empty", "a"), { ...tap("a"), result: "timed-out" }, []],
  ["a changed script", edited("true"), runOf("", 1), runOf("", 0), ["test/a.js", "empty"]],
])("what old tests expect: %s", (_name, patch, withOld, withOwn, changed) => {
  expect(
    changedExpectations({ patch, restored: ["test/a.js"], withOld: [seen(withOld)], withOwn: [seen(withOwn)] }),
  ).toEqual(changed);
});

test("the old tests are the changed test files, and the test parts of shared ones", () => {
  const rust = (fee, expected) => `fn fee() -> u8 {\n    ${fee}\n}\n#[cfg(test)]\nmod tests {\n    ${expected}\n}\n`;
  const python = (text) => `def f():\n    """${text}"""\n`;
  const tests = [change("test/a.js", "old", "new"), change("test/b.js", null, "new")];
  const patch = [
    ...tests,
    change("a.rs", rust(0, 0), rust(1, 1)),
    change("a.js", "0", "1"),
    change("a.py", python("Old"), python("New")),
  ];
  expect([...oldTestsIn(patch, tests, "")]).toEqual([
    ["test/a.js", file("old")],
    ["a.rs", file(rust(1, 0))],
  ]);
});

test("titles are found in each language", () => {
  const source = "it('a', f); xit('b', f); def test_c(): func TestD(t) { @Test void e() { #[test] fn f() { it \"g\" do";
  expect(titlesIn(source)).toEqual(["a", "g", "test_c", "TestD", "e", "f"]);
  expect(titlesIn("t.test('a', f); st.test('b', f); format.test('c')")).toEqual(["a", "b"]);
});

test.each([
  ["eslint . --fix", true],
  ["prettier --write .", true],
  ["jest --watchAll", true],
  ["playwright test", true],
  ["npm run test:e2e", true],
  ["npm run deploy", true],
  ["jest --watchAll=false", false],
  ["eslint . --fix-dry-run", false],
  ["mocha test/watcher.js", false],
])("`%s` does more than check: %p", (line, isSo) => {
  expect(isUnwanted(line)).toBe(isSo);
});

test.each([
  [["pytest", "tests/test_a.py::test_one"], "", ["pytest tests/test_b.py"]],
  [["python3", "test_a.py"], "tests", ["cd tests && python3 test_b.py"]],
  [["node", "--test"], "", []],
])("with no manifest, %j shows how to run a neighbour", (command, folder, commands) => {
  expect(commandsLike({ command, folder }, ["tests/test_b.py", "test/c.js"])).toEqual(commands);
});

test.each([
  ["bundle exec rake test", ["ruby", "test/a.rb"], "rake test"],
  ["cd api && vendor/bin/phpunit", ["phpunit", "--filter", "a"], "cd api && phpunit"],
  ["uv run python -m pytest", ["pytest"], "python -m pytest"],
  ["bundle exec rake test", ["bundle", "exec", "ruby", "test/a.rb"], undefined],
  ["npm test", ["node", "--test"], undefined],
])("where `%s` cannot run and %j can, %p is tried", (line, command, bare) => {
  expect(withoutLauncher(line, { command })).toBe(bare);
});

test("the checks file is read as people save it, and a mistake names its line", () => {
  expect(parseCheckSettings(file("\uFEFF# Ours\r\nTests: make check\r\n\r\nLINT: false\r\n"))).toEqual({
    tests: "make check",
    lint: false,
  });
  expect(parseCheckSettings(null)).toEqual({});
  expect(() => parseCheckSettings(file("lint: false\ntest: x"))).toThrow(/checks.yaml:2: test: is not a known key/);
});

test.each([
  ["echo 1 > built.txt", true],
  ["echo 1 > /srv/shop.txt", false],
  ["echo 1 > ~/.claude/settings.json", false],
  ["git push", false],
])("a check that runs `%s` may run: %p", (line, mayRun) => {
  const machine = { home: "/home/dev", cwd: "/shop", env: {}, platform: "linux" };
  expect(proveOptions({ machine, checkout: "/shop", user: {} }).mayRun(line, "/copy")).toBe(mayRun);
});

test.each([
  ["cd core && cargo test", "cd core && cargo test --no-fail-fast"],
  ["./mvnw test -pl core -am", "./mvnw test --fail-at-end -pl core -am"],
  ["../gradlew test", "../gradlew test --continue"],
  ["npm test", "npm test"],
])("the suite `%s` goes on after a failure", (suite, wanted) => expect(pastFailures(suite)).toBe(wanted));
