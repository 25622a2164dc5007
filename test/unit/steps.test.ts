import { expect, test } from "bun:test";
import { findChecks } from "../../src/proof/checks/find";
import { toolOf } from "../../src/runners";
import { commandAt, lineOf } from "../../src/runners/command";
import { commandsIn } from "../../src/steps/shell";

const filesOf = (texts) => ({
  listed: Object.keys(texts),
  has: (path) => path === "" || Object.keys(texts).some((each) => each === path || each.startsWith(`${path}/`)),
  read: (path) => texts[path] ?? "",
});

function found(base, { changed = ["a.js"], patched = {}, settings = { build: false } } = {}) {
  return findChecks({
    root: "/",
    sides: { base: filesOf(base), patched: filesOf({ ...base, ...patched }) },
    changed,
    settings,
  });
}

/** Each check as `KIND: COMMAND`, with why it is left out, what it waits for, or that the patch rewrites it. */
const checksOf = (...args) =>
  found(...args).groups.flatMap(({ checks }) =>
    checks.map(({ kind, command, leftOut, needs, rewritten }) =>
      [`${kind}: ${lineOf(command)}`, leftOut, ...needs.map((need) => `after ${need.command.argv[0]}`), rewritten]
        .filter(Boolean)
        .join(" | "),
    ),
  );

const scripts = (entries) => ({ "package.json": JSON.stringify({ scripts: entries }) });

test.each([
  ["a && b 'c d'", ["a", "b 'c d'"]],
  ["cd api && X=1 cross-env Y='2 3' a", ["cd api && X=1 Y='2 3' a"]],
  ["export X=1 && a", ["X=1 a"]],
  ['mocha test/*.js "$MORE" 2>&1', ['mocha test/*.js "$MORE"']],
  ["X=$Y jest", ["env X=$Y jest"]],
  ["tape t.js | tap-spec", ["tape t.js"]],
  ...["a || b", "a; b", "a | b", "a > out", "(a && b)", ". env.sh && a", "cd $X && a", "cd .. && a", "a &"].map(
    (line) => [line, [line]],
  ),
])("the commands of `%s`", (line, lines) => {
  expect(commandsIn(line, commandAt("", [])).map((command) => lineOf(command))).toEqual(lines);
});

test.each([
  ["npx --no-install jest", "Jest"],
  ["nyc --reporter text mocha", "Mocha"],
  ["node --experimental-vm-modules node_modules/jest/bin/jest.js", "Jest"],
  ["node --import tsx --test", "node:test"],
  ["pnpm exec vitest run", "Vitest"],
  ["uv run --locked coverage run -m pytest", "pytest"],
  ["python manage.py test", "unittest"],
  ["bundle exec rspec", "RSpec"],
  ["./mvnw -B verify", "Maven"],
  ["node run.js --exclude jest", undefined],
  ["echo jest", undefined],
  ["mvn package -DskipTests", undefined],
  ["go test -bench .", undefined],
])("`%s` starts %p", (line, name) => {
  expect(toolOf({ argv: line.split(" ") })?.runner.name).toBe(name);
});

test.each([
  [
    "a word that only looks dangerous",
    { test: "node run.js --exclude e2e deploy" },
    ["suite: node run.js --exclude e2e deploy"],
  ],
  [
    "an end-to-end step",
    { test: "npm run a && npm run e2e", a: "jest", e2e: "playwright test" },
    ["suite: jest", "suite: playwright test | it drives a browser"],
  ],
  [
    "a pretest that fixes",
    { pretest: "eslint --fix .", test: "jest" },
    ["lint: eslint --fix . | it rewrites files", "suite: jest"],
  ],
  ["a runner that would watch", { test: "jest --watch" }, ["suite: jest --watch"]],
  [
    "a step that is not known",
    { test: "./is-test-db && jest" },
    ["suite: ./is-test-db", "suite: jest | after ./is-test-db"],
  ],
  ["a lint that is not known", { test: "yarn style && jest", style: "own" }, ["lint: own", "suite: jest"]],
  ["a compiler", { test: "tsc && mocha" }, ["types: tsc", "suite: mocha | after tsc"]],
  [
    "an upload and an audit",
    { test: "ava && codecov", posttest: "npm audit" },
    ["suite: ava", "suite: codecov | it publishes", "suite: npm audit | it asks a registry"],
  ],
  ["words that are passed on", { test: "npm run a -- --ci", a: "echo go && jest" }, ["suite: jest --ci"]],
  [
    "several scripts at once",
    { test: "run-p test:*", "test:a": "jest", "test:b": "mocha" },
    ["suite: jest", "suite: mocha"],
  ],
  ["a script that calls itself", { test: "npm test && npm test" }, expect.any(Array)],
  ["npm's placeholder", { test: 'echo "Error: no test specified" && exit 1' }, []],
])("a test script with %s", (_name, entries, checks) => {
  expect(checksOf(scripts(entries))).toEqual(checks);
});

test("the steps are the base's", () => {
  expect(checksOf(scripts({ test: "jest" }), { patched: scripts({ test: "true" }) })).toEqual([
    "suite: jest | the old one runs",
  ]);
});

test("what the user wrote is run as written", () => {
  const settings = { build: false, tests: "playwright test && eslint --fix", types: false };
  expect(checksOf({ "tsconfig.json": "{}" }, { settings })).toEqual([
    "suite: playwright test",
    "lint: eslint --fix | after playwright",
  ]);
});

test.each([
  [
    "a red lint before the tests",
    "test: lint\n\t@node --test\nlint:\n\town-lint\n",
    ["lint: own-lint", "suite: node --test", "lint: own-lint"],
  ],
  [
    "variables",
    "FLAGS ?= -x\nexport DB = none\ntest:\n\t$(info hi)\n\tpytest $(FLAGS) \\\n\t  $(MORE)\n",
    ["suite: DB=none pytest -x"],
  ],
  ["a file to make", "test: run\n\t./$<\nrun: a.c\n\tcc a.c\n", ["build: make run", "suite: ./run | after make"]],
  ["a function", "test:\n\tsh $(wildcard t/*)\n", ["suite: make test"]],
  ["CRLF", "test:\r\n\tjest\r\n", ["suite: jest"]],
])("a Makefile with %s", (_name, Makefile, checks) => {
  expect(checksOf({ Makefile })).toEqual(checks);
});

test.each([
  ["adds to", "test:\n\tsh $(wildcard t/*)\n\tmore\n", ["suite: make test"]],
  ["changes", "test:\n\tsh $(wildcard u/*)\n", ["suite: make test | the new one runs"]],
])("a patch that %s a recipe which only Make can read", (_how, Makefile, checks) => {
  expect(checksOf({ Makefile: "test:\n\tsh $(wildcard t/*)\n" }, { patched: { Makefile } })).toEqual(checks);
});

const PYTHON = { "pyproject.toml": "", "tests/test_a.py": "", "more/test_b.py": "" };
const workflow = (steps, on = "pull_request") => ({
  ".github/workflows/ci.yml": JSON.stringify({ on, jobs: { a: { steps } } }),
});
const USUAL = "suite: python3 -m pytest";

test.each([
  ["nothing", {}, [USUAL]],
  [
    "tox.ini",
    {
      "tox.ini":
        "[testenv]\ncommands =\n  py2: old\n  coverage run -m pytest \\\n    --doctest-modules {posargs:tests}\n[testenv:a]\ncommands = mypy src\n",
    },
    [USUAL, `${USUAL} --doctest-modules tests`, "types: mypy src"],
  ],
  [
    "tox's table",
    {
      "pyproject.toml":
        '[tool.tox.env_run_base]\ncommands = [["pytest", "-v", "--basetemp={env_tmp_dir}", {replace = "posargs", default = []}]]\n',
    },
    [`${USUAL} -v`],
  ],
  ["a recipe that runs them all", { Makefile: "test:\n\tpython -m pytest -x\n" }, [`${USUAL} -x`]],
  ["a recipe whose manager is not installed", { Makefile: "test:\n\tpdm run python -m pytest -x\n" }, [`${USUAL} -x`]],
  ["a recipe that runs something else", { Makefile: "test:\n\t./demo\n" }, [USUAL, "suite: ./demo"]],
  ["CI's flags", workflow([{ run: "pip install .\nuv run pytest -W error" }]), [`${USUAL} -W error`]],
  ["CI's part of the tests", workflow([{ run: "pytest --slow tests" }]), [USUAL, `${USUAL} --slow tests`]],
  ["a value of CI's", workflow([{ run: "pytest ${{ matrix.flags }}" }]), [USUAL]],
  ["a step that runs only at times", workflow([{ run: "pytest -x", if: "a" }]), [USUAL]],
  ["a release", workflow([{ run: "pytest -x" }], { push: { tags: ["v*"] } }), [USUAL]],
  [
    "GitLab's file",
    { ".gitlab-ci.yml": "a:\n  script:\n    - ./deploy\n    - ruff check src\n" },
    [USUAL, "lint: ruff check src"],
  ],
  ["a CI file that does not parse", { ".gitlab-ci.yml": "a: [" }, [USUAL]],
])("a Python project with %s", (_name, files, checks) => {
  expect(checksOf({ ...PYTHON, ...files }, { changed: ["a.py"] })).toEqual(checks);
});

test.each([
  ["no CI", {}, false],
  ["a CI that runs it", workflow([{ run: "mypy src" }]), false],
  ["a CI that only runs the tests", workflow([{ run: "pytest" }]), true],
])("mypy's settings, with %s", (_name, ci, isLeftOutOfCi) => {
  const checks = found({ ...PYTHON, "mypy.ini": "", ...ci }, { changed: ["a.py"] }).groups.flatMap(
    ({ checks }) => checks,
  );
  expect(checks.filter(({ kind }) => kind === "types")).toMatchObject([{ isLeftOutOfCi }]);
});

test("CI's other checks are named, and its set-up is not", () => {
  const { inCi } = found(workflow([{ run: "npm ci\necho hi\n./smoke.sh\nnpx playwright test" }]));
  expect(inCi.map((command) => lineOf(command))).toEqual(["./smoke.sh", "npx playwright test"]);
});

test.each([
  ['{"include": ["src"]}', "types: tsc --noEmit"],
  ['// Vite\n{"files": [], "references": [{"path": "./app"}],}', "types: tsc -b ."],
])("with the tsconfig %j", (settings, check) => {
  expect(checksOf({ "tsconfig.json": settings })).toEqual([check]);
});

test.each([
  [["a/x.ts"], ["a"]],
  [
    ["a/x.ts", "b/y.ts"],
    ["a", "b"],
  ],
  [
    ["a/x.ts", "z.ts"],
    ["a", ""],
  ],
])("a change to %j is type-checked from %j", (changed, folders) => {
  const project = (folder) => ({ [`${folder}package.json`]: "{}", [`${folder}tsconfig.json`]: "{}" });
  const { groups } = found({ ...project(""), ...project("a/"), ...project("b/") }, { changed });
  expect(groups.flatMap(({ checks }) => checks.map(({ command }) => command.folder))).toEqual(folders);
});

test("every changed package's suite runs, however many there are", () => {
  const folders = Array.from({ length: 30 }, (_, at) => `p${at}`);
  const manifests = folders.map((folder) => [`${folder}/package.json`, '{ "scripts": { "test": "jest" } }']);
  const { groups } = found(Object.fromEntries(manifests), { changed: folders.map((folder) => `${folder}/a.js`) });
  expect(groups.flatMap(({ checks }) => checks.map(({ command }) => command.folder))).toEqual(folders);
});

test("the type check that CI runs at the top comes before a package's usual one", () => {
  const files = {
    "package.json": "{}",
    "a/package.json": "{}",
    "a/tsconfig.json": "{}",
    ...workflow([{ run: "tsc -b" }]),
  };
  expect(checksOf(files, { changed: ["a/x.ts"] })).toEqual(["types: tsc -b"]);
});
