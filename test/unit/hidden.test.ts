import { expect, test } from "bun:test";
import { hiddenLines } from "../../src/proof/checks/hidden";

test.each([
  ["one runner", { test: "mocha" }, []],
  ["a runner after a build", { test: "tsc && mocha" }, []],
  ["a linter after the runner", { test: "mocha && eslint ." }, []],
  ["a runner after a linter", { test: "xo && ava" }, ["ava"]],
  ["a runner after another", { test: "mocha a && nyc mocha b" }, ["nyc mocha b"]],
  ["test files run one by one", { test: "node a.test.js && node test.js" }, ["node test.js"]],
  ["a linter in pretest", { pretest: "npm run lint", lint: "own-lint", test: "tape 't/*.js'" }, ["tape 't/*.js'"]],
  ["a script of linters", { test: "yarn style && jest", style: "eslint . && tsc --noEmit" }, ["jest"]],
  ["scripts that call scripts", { test: "npm run a && npm run b", a: "jest a", b: "X=1 jest b" }, ["X=1 jest b"]],
  ["a step that is not known", { test: "xo && ./is-test-db && jest" }, ["./is-test-db && jest"]],
  [
    "a script that lints and builds",
    { test: "npm run p && jest a && jest b", p: "xo && tsc" },
    ["npm run p && jest b"],
  ],
  ["a step after the tests", { test: "xo && jest && codecov" }, ["jest"]],
  [
    "a script with its own folder",
    { test: "npm run a && npm run b", a: "cd a && ava", b: "cd b && ava" },
    ["npm run b"],
  ],
  ["&& inside quotes", { test: `xo && mocha -g "a && b"` }, [`mocha -g "a && b"`]],
  ["a line that is no plain chain", { test: "xo && mocha || true" }, []],
  ["a script that calls itself", { test: "npm test" }, []],
  ["Mocha's --bail", { test: "mocha --bail test/" }, ["mocha test/ --no-bail"]],
  ["Jest's -b", { test: "jest -b" }, ["jest --bail=0"]],
  ["Vitest's --bail, which may be given only once", { test: "vitest run --bail 1" }, ["vitest run --bail=0"]],
  ["AVA's --fail-fast", { test: "ava --fail-fast" }, ["ava --no-fail-fast"]],
])("what a red suite can hide, with %s", (_name, scripts, hidden) => {
  expect(hiddenLines("npm test", scripts, false)).toEqual(hidden);
});

test("a runner whose settings stop it is told to go on, if it has a flag for that", () => {
  expect(hiddenLines("npm test", { test: "mocha" }, true)).toEqual(["mocha --no-bail"]);
  expect(hiddenLines("npm test", { test: "node --test" }, true)).toEqual([]);
});
