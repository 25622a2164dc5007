import { afterAll, describe, expect, test } from "bun:test";
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import { failuresIn, passesIn } from "../../src/runners/results";
import { runIn } from "../support/tiny-project";
import { lacks, SCRATCH } from "../support/world";

// Each real runner, on a project with the tests `first` and `later`. Where it can be, it is told to stop at a failure.

const GO_CACHE = mkdtempSync(join(SCRATCH, "away-team-go-"));
afterAll(() => rmSync(GO_CACHE, { recursive: true }));

const SCRIPT = {
  passes: "",
  fails: 'throw new Error("kumquat");',
  "does not load": "((",
  crashes: 'process.kill(process.pid, "SIGKILL");',
};
const script = (line, path, head, end = "") => ({
  line,
  bodies: SCRIPT,
  files: (body) => ({
    "package.json": "{}",
    [path]: `${head}\ntest("first", (t) => { ${body} ${end} });\ntest("later", (t) => { ${end} });\n`.replaceAll(
      "(t)",
      end ? "(t)" : "()",
    ),
  }),
});

const PYTHON = {
  passes: "pass",
  fails: 'assert False, "kumquat"',
  "does not load": "((",
  crashes: "import os; os.abort()",
};
const python = (line, more = {}) => ({
  line,
  bodies: PYTHON,
  files: (body) => ({
    ...more,
    "test_a.py": `import unittest\nclass T(unittest.TestCase):\n    def test_first(self):\n        ${body}\n    def test_later(self):\n        pass\n`,
  }),
});

const rust = (line) => ({
  line,
  bodies: { passes: "", fails: 'panic!("kumquat");', "does not load": "nothing();", crashes: "std::process::abort();" },
  env: { RUST_TEST_THREADS: "1" },
  files: (body) => ({
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": `#[test]\nfn first() { ${body} }\n`,
    "tests/b.rs": "#[test]\nfn later() {}\n",
  }),
});

const java = (line, build) => ({
  line,
  bodies: {
    passes: "",
    fails: 'org.junit.Assert.fail("kumquat");',
    "does not load": "nothing();",
    crashes: "Runtime.getRuntime().halt(9);",
  },
  files: (body) => ({
    ...build,
    "src/test/java/ATest.java": `public class ATest { @org.junit.Test public void first() { ${body} } @org.junit.Test public void later() {} }`,
  }),
});
const plugin = (name, version) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
const POM = `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
<build><plugins>${plugin("resources", "3.3.0")}${plugin("compiler", "3.10.1")}${plugin("surefire", "2.22.3")}</plugins></build></project>`;

const RUBY = { passes: "", fails: 'raise "kumquat"', "does not load": "((", crashes: 'Process.kill("KILL", $$)' };
const minitest = (line) => ({
  line,
  bodies: RUBY,
  files: (body) => ({
    Rakefile: 'require "rake/testtask"\nRake::TestTask.new { |t| t.pattern = "test/*_test.rb" }\n',
    "test/a_test.rb": `require "minitest/autorun"\nclass T < Minitest::Test\n  def test_first\n    puts "noise"\n    ${body}\n  end\n  def test_later\n  end\nend\n`,
  }),
});

const c = (line, build) => ({
  line,
  bodies: { passes: "", fails: 'puts("kumquat"); return 1;', "does not load": "((", crashes: "abort();" },
  files: (body) => ({
    ...build,
    "first.c": `#include <stdio.h>\n#include <stdlib.h>\nint main(void) { ${body} return 0; }\n`,
    "later.c": "int main(void) { return 0; }\n",
  }),
});
const forBoth = (line) => ["first", "later"].map((name) => line.replaceAll("NAME", name)).join("\n");

const RUNNERS = {
  node: script("node --test --test-reporter=dot", "a.test.js", 'const test = require("node:test");'),
  jest: script("jest --bail --watchAll", "a.test.js", ""),
  vitest: script("vitest --bail 1 --globals --reporter=dot", "a.test.js", ""),
  mocha: script("mocha -b -R dot", "test/a.js", "const test = it;"),
  jasmine: script("jasmine --fail-fast --random=false a.spec.js", "a.spec.js", "const test = it;"),
  bun: script("bun test --bail", "a.test.js", ""),
  ava: script("ava --fail-fast --serial", "a.test.js", 'const test = require("ava");', "t.pass();"),
  tape: {
    ...script("tape a.test.js | cat", "a.test.js", 'const test = require("tape");', "t.pass(); t.end();"),
    bodies: { ...SCRIPT, fails: 't.fail("kumquat");' },
  },
  bats: {
    line: "bats a.bats",
    bodies: { passes: ":", fails: "echo kumquat; false", crashes: "kill -9 $$ $PPID" },
    files: (body) => ({ "a.bats": `@test "first" {\n${body}\n}\n@test "later" {\n:\n}\n` }),
  },
  "pytest-3": python("python3 -m pytest -x -q"),
  python3: python("python3 -m unittest -f"),
  "django-admin": python("python3 -m django test --failfast --settings=own --pythonpath=.", {
    "own.py": 'SECRET_KEY = "a"',
  }),
  go: {
    line: "go test -failfast ./...",
    env: { GOCACHE: GO_CACHE },
    bodies: { passes: "", fails: 't.Error("kumquat")', "does not load": "nothing()", crashes: 'panic("no")' },
    files: (body) => ({
      "go.mod": "module shop\n",
      "a_test.go": `package shop\nimport "testing"\nfunc Test_first(t *testing.T) { ${body} }\nfunc Test_later(t *testing.T) {}\n`,
    }),
  },
  cargo: rust("cargo test -q"),
  "cargo-nextest": { ...rust("cargo nextest run"), hasNoMessages: true },
  mvn: java("mvn -o -Dmaven.repo.local=/usr/share/maven-repo test", { "pom.xml": POM }),
  gradle: java("gradle --offline --no-daemon test", {
    "build.gradle":
      "apply plugin: 'java'\ndependencies { testCompile files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }\n",
  }),
  rspec: {
    line: "rspec --fail-fast",
    bodies: RUBY,
    files: (body) => ({
      "spec/a_spec.rb": `RSpec.describe "a" do\n  it("first") { ${body} }\n  it("later") {}\nend\n`,
    }),
  },
  ruby: minitest("ruby -Itest test/a_test.rb"),
  rake: minitest("rake test"),
  phpunit: {
    line: "phpunit --stop-on-failure tests",
    bodies: { passes: "", fails: '$this->fail("kumquat");', "does not load": "((", crashes: "exit(0);" },
    files: (body) => ({
      "tests/ATest.php": `<?php class ATest extends PHPUnit\\Framework\\TestCase {
        function test_first() { ${body} $this->assertTrue(true); } function test_later() { $this->assertTrue(true); } }`,
    }),
  },
  mix: {
    line: "mix test --max-failures 1",
    bodies: { passes: "", fails: 'flunk("kumquat")', "does not load": "((", crashes: "System.halt(0)" },
    files: (body) => ({
      "mix.exs": 'defmodule A.MixProject do\nuse Mix.Project\ndef project, do: [app: :a, version: "0.1.0"]\nend\n',
      "test/test_helper.exs": "ExUnit.start()",
      "test/a_test.exs": `defmodule ATest do\nuse ExUnit.Case\ntest "first" do\n${body}\nend\ntest "later" do\nend\nend\n`,
    }),
  },
  ctest: c("cmake -S . -B build && cmake --build build && ctest --test-dir build --stop-on-failure", {
    "CMakeLists.txt":
      `project(a C)\nenable_testing()\n${forBoth("add_executable(NAME NAME.c)\nadd_test(NAME NAME)")}\n`.replaceAll(
        /add_test\((\w+) /g,
        "add_test(NAME $1 COMMAND ",
      ),
  }),
  meson: c("meson setup build && meson test -C build", {
    "meson.build": `project('a', 'c')\n${forBoth("test('NAME', executable('NAME', 'NAME.c'))")}\n`,
  }),
};

const FROM_NPM = ["node", "jest", "vitest", "mocha", "jasmine", "bun", "ava", "tape"];

for (const [program, { line, files, bodies, env, hasNoMessages }] of Object.entries(RUNNERS))
  describe.skipIf(!FROM_NPM.includes(program) && lacks(program))(line, () => {
    const run = (variant) => runIn(files(bodies[variant]), line, env);
    const hasRunLater = ({ results }) => passesIn(results).some(({ id }) => /later|^a test$/.test(id));

    test("passes", async () => {
      expect(await run("passes")).toMatchObject({ result: "passed", isKnown: true, tests: { passed: 2, failed: 0 } });
    });

    test("fails, and goes on", async () => {
      const ran = await run("fails");
      const failures = failuresIn(ran.results).map(({ id, status }) => [id, status]);
      expect([failures, ran.results.isComplete, hasRunLater(ran)]).toEqual([
        [[expect.stringContaining("first"), "failed"]],
        true,
        true,
      ]);
      expect((hasNoMessages ? ran.excerpt : ran.assertion).join("\n")).toContain("kumquat");
    });

    test.if("does not load" in bodies)("does not load", async () => {
      const { result, results } = await run("does not load");
      expect([result, ...new Set(failuresIn(results).map(({ status }) => status))]).toEqual(["failed", "not loaded"]);
    });

    test("crashes, and is not taken for whole unless the later test ran", async () => {
      const ran = await run("crashes");
      expect([ran.result, ran.results.isComplete && !hasRunLater(ran)]).toEqual(["failed", false]);
    });
  });

test.skipIf(lacks("pytest-3"))("a threshold on coverage does not fail a run of one test", async () => {
  const files = { "cart.py": "def unused():\n    return 1\n", "test_a.py": "import cart\ndef test_a(): pass\n" };
  expect(await runIn(files, "python3 -m pytest --cov=cart --cov-fail-under=100")).toMatchObject({
    result: "passed",
    exitCode: 1,
  });
});

test.each([
  ["jest", { "package.json": "{}" }],
  ["vitest run", { "package.json": "{}" }],
  ["node --test", {}],
])("`%s` with no test has not passed", async (line, files) => {
  expect((await runIn(files, line)).result).toBe("no-tests");
});
