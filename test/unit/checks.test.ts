import { expect, test } from "bun:test";
import { proveOptions } from "../../src/pipeline/options";
import { goneTests, oldTestsIn } from "../../src/proof/checks/expectations";
import { commandsLike } from "../../src/proof/checks/nearest";
import { runCheckOnSides } from "../../src/proof/checks/run";
import { parseCheckSettings } from "../../src/proof/checks/settings";
import { pinsOf } from "../../src/proof/checks/versions";
import { commandAt, lineOf } from "../../src/runners/command";
import { failedAside, UNNAMED, WHOLE } from "../../src/runners/results";
import { change, cutOff, died, file, NO_TESTS, ran, scriptRun } from "../support/runs";

/** Judges a check whose sides give these runs in turn. Null stands for a step before it that fails. */
async function judged(patched, base, { kind = "suite", isInPlace = false, isLeftOutOfCi = false } = {}) {
  const sides = { patched: new Map(), base: new Map() };
  let count = 0;
  const bench = {
    stage: { path: "/copy", reset: isInPlace ? undefined : () => {} },
    leave() {},
    secondsBefore: () => 0,
    async run(side) {
      count++;
      const runs = [side === sides.patched ? patched : base].flat();
      const run = runs[Math.min(side.size, runs.length - 1)];
      side.set(count);
      return run ? { run: { ...run, excerpt: [] } } : { blockedBy: { label: "build" } };
    },
  };
  const check = { kind, label: "t", command: commandAt("", ["t"]), needs: [], isLeftOutOfCi };
  const { status, details } = await runCheckOnSides(check, { bench, ...sides, seconds: 100 });
  return `${status} after ${count}: ${details.join(", ")}`;
}

const slow = (run) => ({ ...run, seconds: 60 });
const HIDES = "which may hide a new failure";

test.each([
  ["a pass costs no run of the base", ran("a"), [], "passed after 1: "],
  ["a red test costs one", ran("!a", "b"), ran("!a", "b"), "red before after 2: a"],
  ["a red test that the patch mends", ran("!a", "b"), ran("!a", "!b"), "red before after 2: a"],
  ["a file that never loaded", ran("?a.js", "b"), ran("?a.js", "b"), "red before after 2: a.js does not load"],
  ["a new failure is borne out", ran("!a"), ran("a"), "broken after 6: a"],
  ["a slow one runs only once more", slow(ran("!a")), ran("a"), "broken after 3: a"],
  ["one red test for another", ran("a", "!b"), ran("!a", "b"), "broken after 6: b"],
  ["a second of one name", ran("!a", "!a"), ran("!a", "a"), "broken after 6: a"],
  ["one more file that does not load", ran("!a", "?b.js"), ran("!a", "b"), "broken after 6: b.js does not load"],
  ["one that passes next time is flaky", [ran("!a"), ran("a")], ran("a"), "flaky after 3: a"],
  ["so is one that the base has next time", ran("!a"), [ran("a"), ran("!a")], "flaky after 4: a"],
  ["a flaky test hides no broken one", [ran("!a", "!b"), ran("a", "!b")], ran("a", "b"), "broken after 6: b"],
  ["a run that was cut off clears nothing", [ran("!a"), cutOff(9)], [ran("a"), cutOff(9)], "broken after 6: a"],
  ["a runner that now dies", died("!a"), ran("!a", "b"), "broken after 6: the runner no longer reaches its end"],
  ["a hang", cutOff(100), ran("a"), "broken after 2: it no longer ends"],
  ["a suite that is only long", cutOff(100), cutOff(50), "unfinished after 2: it ran into the time limit"],
  ["a suite that nearly was", cutOff(100), slow(ran("a")), "unfinished after 2: it ran into the time limit"],
  ["a failure in the part that both sides reached", cutOff(100, "!a", "!b"), cutOff(50, "a"), "broken after 3: a"],
  [
    "a crash on both sides",
    died("!a"),
    died("!a"),
    `unfinished after 2: it stops early, also without the patch, ${HIDES} (its last failure is a)`,
  ],
  ["a failure that the base never got to", ran("a", "!b"), died("!a"), expect.stringMatching(/^unfinished after 2/)],
  ["no tests any more", NO_TESTS, ran("a"), "broken after 6: no test runs any more"],
  ["no tests on either side", NO_TESTS, NO_TESTS, "cannot run after 2: it finds no test"],
  ["nothing that loads", ran("?a.js"), ran("?a.js"), "cannot run after 2: Cannot find module"],
  ["a build that fails first", null, null, "cannot run after 1: `build` fails before it"],
  ["a script that now fails", scriptRun("", 1), scriptRun("", 0), `broken after 6: ${WHOLE}`],
  [
    "a script that failed before",
    scriptRun("", 1),
    scriptRun("", 1),
    `unfinished after 2: it fails without the patch too, ${HIDES}`,
  ],
  [
    "a script that is not there",
    scriptRun("t: not found", 127),
    scriptRun("", 127),
    "cannot run after 2: t: not found",
  ],
])("a suite: %s", async (_name, patched, base, outcome) => {
  expect(await judged(patched, base)).toEqual(outcome);
});

const saying = (text, exitCode = 1) => ({ ...ran(failedAside(WHOLE, text)), isKnown: false, exitCode });

test.each([
  ["a known linter is not asked twice", ran("!a"), ran(), /^broken after 2/],
  ["one that says what it said before", saying("3 problems"), saying("4 problems"), /^red before/],
  ["one that says more", saying("bad\nworse"), saying("bad"), /^unfinished/],
  ["one that is missing", saying("", 127), saying("", 127), /^not run after 2: it is not installed/],
])("a lint: %s", async (_name, patched, base, outcome) => {
  expect(await judged(patched, base, { kind: "lint" })).toMatch(outcome);
});

test("in place, a check that fails has nothing to be compared with", async () => {
  expect(await judged(ran("!a"), ran("!a"), { isInPlace: true })).toMatch(/^unfinished after 1: .*is not known/);
});

const OLD = 'test("empty", () => {\n  expect(total([])).toBe(0);\n});\n';
const edited = (after, before = OLD) => [change("test/a.js", before, after)];
const RENAMED = OLD.replace('"empty"', '"is free"');
const TABLE = "def test_sums(row):\n    assert row\n";

test.each([
  ["an added test", edited(`${OLD}test("new", f);`), ran("empty"), ran("empty", "new"), []],
  ["a skipped test", edited(OLD), ran("empty", "a"), ran("-empty", "a"), ["empty"]],
  ["a deleted test", edited(null), ran("empty", "a"), ran("a"), ["empty"]],
  ["a moved test", [...edited(null), change("test/b.js", null, OLD)], ran("a.js > empty"), ran("b.js > empty"), []],
  ["a renamed test", edited(RENAMED), ran("empty"), ran("is free"), []],
  ["one that asserts more as well", edited(RENAMED.replace("});", "  more();\n});")), ran("empty"), ran("is free"), []],
  [
    "one that asserts less",
    edited(RENAMED.replace("toBe(0)", "toBeDefined()")),
    ran("empty"),
    ran("is free"),
    ["empty"],
  ],
  ["one that is skipped as well", edited(RENAMED), ran("empty"), ran("-is free"), ["empty"]],
  [
    "a row that has gone",
    edited(TABLE, TABLE),
    ran("test_sums[1]", "test_sums[2]"),
    ran("test_sums[1]", "test_sums[3]"),
    ["test_sums[2]"],
  ],
  ["a deleted test, where passes have no names", edited(""), ran(UNNAMED), ran(), ["empty"]],
  ["a skipped one there", edited(OLD.replace("test(", "test.skip(")), ran(UNNAMED), ran(), ["empty"]],
  ["a renamed one there", edited(RENAMED), ran(UNNAMED), ran(UNNAMED), []],
  ...["def test_c():", "func TestD(t) {", "@Test void e() {", "#[test] fn f() {", 'it "g" do', "t.test('h', f)"].map(
    (head) => [
      `one that began with ${head}`,
      edited("", `${head}\n  assert\n`),
      ran(),
      ran(),
      [expect.stringMatching(/^(test_c|TestD|[e-h])$/)],
    ],
  ),
])("which old tests are gone: %s", (_name, patch, withOld, withOwn, gone) => {
  expect(goneTests(patch, withOld.results.outcomes, withOwn.results.outcomes)).toEqual(gone);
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

test.each([
  [["pytest", "tests/test_a.py::test_one"], "", ["pytest tests/test_b.py"]],
  [["python3", "test_a.py"], "tests", ["cd tests && python3 test_b.py"]],
  [["node", "--test"], "", []],
])("with no manifest, %j shows how to run a neighbour", (command, folder, lines) => {
  expect(commandsLike({ command, folder }, ["tests/test_b.py", "test/c.js"]).map((each) => lineOf(...each))).toEqual(
    lines,
  );
});

test.each([
  ["mypy", ".pre-commit-config.yaml", "- repo: https://example.com/mirrors-mypy\n  rev: v1.8.0\n", ["1.8.0"]],
  ["mypy", "requirements-dev.txt", "mypy-extensions==9.9\nmypy==1.8\n", ["1.8"]],
  ["ruff", "uv.lock", 'name = "ruff"\nversion = "0.4.1"\n', ["0.4.1"]],
  ["tsc", "package.json", '{"typescript": "^5.4.2"}', ["5.4.2"]],
  ["rubocop", "Gemfile.lock", "    rubocop (1.60.0)\n", ["1.60.0"]],
  ["mypy", "README.md", "mypy==1.8", []],
])("%s is pinned in %s", (tool, path, text, pins) => {
  expect(pinsOf(tool, { listed: [path], read: () => text })).toEqual(pins);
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
  ["was red", ran("!a"), /^advice/],
  ["was green", ran("a"), /^broken/],
])("a new finding of a checker that CI leaves out, and that %s", async (_name, base, status) => {
  expect(await judged(ran("!a", "!b"), base, { kind: "types", isLeftOutOfCi: true })).toMatch(status);
});

test.each([
  ["a new row renumbers the others", "a\nnew\nb\n", ran("row0-a", "row1-new", "row2-b"), []],
  ["a row is also taken out", "new\nb\n", ran("row0-new", "row2-b"), ["row0-a", "row1-b"]],
  ["a new line skips a row", "a\nskip\nb\n", ran("row0-a"), ["row1-b"]],
])("in a table whose rows are numbered, %s", (_name, table, withOwn, gone) => {
  const patch = [change("tests/test_fee.py", "a\nb\n", table)];
  expect(goneTests(patch, ran("row0-a", "row1-b").results.outcomes, withOwn.results.outcomes)).toEqual(gone);
});

test("a checker that cannot download what it needs has checked nothing", async () => {
  const offline = scriptRun("dial tcp: connect: network is unreachable", 1);
  expect(await judged(offline, offline, { kind: "lint" })).toBe("not run after 2: it needs the network");
});
