import { expect, test } from "bun:test";
import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { hookAnswer } from "../support/hook";
import { FIXED_CART, REGRESSION_TEST, SHOP } from "../support/shop";
import { EXECUTABLE, lacks, world } from "../support/world";

const FIX = { "src/cart.js": FIXED_CART, "test/cart.test.js": REGRESSION_TEST };
const COMMENT = { "src/cart.js": `// Adds up.\n${SHOP["src/cart.js"]}` };
const FS = 'import fs from "node:fs";\n';
const scripts = (entries) => JSON.stringify({ name: "shop", type: "module", scripts: entries });
const testOf = (body, head = "") =>
  `import assert from "node:assert";\nimport test from "node:test";\n${FS}${head}\ntest("it", () => { ${body} });\n`;

function shop(base = {}) {
  const place = world({ files: { ...SHOP, ".gitignore": "node_modules\ndata\nlib\n/run\n", ...base } });
  for (const name of ["node", "npm"]) place.lend(name);
  return place;
}

async function verified({ base, changes, prepare, args = "-- node --test" }) {
  const place = shop(base);
  for (const [path, content] of Object.entries(changes)) place.put(path, content);
  await prepare?.(place);
  const before = place.snapshot(place.repo);
  const result = await place.cli(typeof args === "string" ? `verify ${args}` : ["verify", ...args]);
  expect(place.snapshot(place.repo)).toEqual(before);
  return { code: result.code, said: result.out + result.err };
}

const C = {
  "cart.c": "int total(const int *p, int n) { int s = 0; for (int i = 1; i < n; i++) s += p[i]; return s; }\n",
  Makefile: "check:\n\tcc -o run cart.c tests/cart.c\n\t./run\n",
};
const C_TEST = "int total(const int *, int);\nint main(void) { int p[] = {2, 3}; return total(p, 2) != 5; }\n";
const pyCart = (doc, body) => `def total(prices):\n${doc}    return ${body}\n`;
const doctest = (prices, sum) => `    """Adds up.\n\n    >>> total(${prices})\n    ${sum}\n    """\n`;

const TRUE = {
  "an uncommitted fix, with its assertion shown": {
    changes: FIX,
    says: /fix: src\/cart.js\n.*cart.test.js\n[\s\S]*0 == 5/,
  },
  "a committed fix beside a staged edit of the README": {
    base: { "README.md": "A shop\n" },
    changes: FIX,
    prepare(place) {
      place.commit({});
      place.put("README.md", "More\n");
      place.git("add", "README.md");
    },
  },
  "a test that needs ignored files, and destroys them": {
    changes: {
      ...FIX,
      "node_modules/dep/index.js": "",
      "data/dev.db": "orders",
      "test/cart.test.js": `import "dep";\n${FS}fs.rmSync("data/dev.db"); fs.writeFileSync("node_modules/dep/index.js", "!");\n${REGRESSION_TEST}`,
    },
  },
  "a build into an ignored folder": {
    changes: { ...FIX, "lib/cart.js": FIXED_CART, "test/cart.test.js": REGRESSION_TEST.replace("../src", "../lib") },
    args: ["--", "cp src/cart.js lib/ && node --test"],
  },
  "a workspace package that is linked by its absolute path": {
    changes: { ...FIX, "test/cart.test.js": REGRESSION_TEST.replace("../src", "cart") },
    prepare(place) {
      mkdirSync(place.path("node_modules"));
      symlinkSync(place.path("src"), place.path("node_modules/cart"));
    },
  },
  "a fix in a submodule": {
    changes: { "test/cart.test.js": REGRESSION_TEST.replace("../src", "../money/src") },
    prepare(place) {
      place.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", shop().repo, "money");
      place.git("commit", "-qm", "Add money");
      place.put("money/src/cart.js", FIXED_CART);
    },
  },
  "a partial clone": {
    changes: FIX,
    prepare(place) {
      place.commit({});
      place.git("config", "uploadpack.allowFilter", "true");
      const origin = join(place.top, "origin");
      Bun.spawnSync(["mv", place.repo, origin]);
      mkdirSync(place.repo);
      place.git("clone", "-q", "--filter=blob:none", `file://${origin}`, ".");
    },
  },
  "a folder that becomes a file": {
    base: { "rates/default": "0", "fee.sh": "cat rates/default" },
    changes: { "fee.sh": "cat rates", "test/fee.sh": '[ "$(sh fee.sh)" = 5 ]' },
    prepare(place) {
      rmSync(place.path("rates"), { recursive: true });
      place.put("rates", "5");
    },
    args: "-- sh test/fee.sh",
  },
  "code that is only named like a test": {
    base: { "src/run/test.js": "export const code = 0;", "src/cli.js": 'export * from "./run/test.js";' },
    changes: {
      "src/run/test.js": "export const code = 1;",
      "test/cli.test.js": testOf("assert.equal(code, 1)", 'import { code } from "../src/cli.js";'),
    },
    args: "-- node --test test/cli.test.js",
  },
  "a new script beside the fix": {
    changes: { ...FIX, "package.json": scripts({ test: "node --test", cart: "node --test test/cart.test.js" }) },
    args: "-- npm run cart",
  },
  "a fix that adds a file to the build": {
    base: { ...C, "tests/cart.c": C_TEST },
    changes: {
      "sum.c": "int sum(const int *p, int n) { return n ? p[0] + sum(p + 1, n - 1) : 0; }\n",
      "cart.c": "int sum(const int *, int);\nint total(const int *p, int n) { return sum(p, n); }\n",
      Makefile: C.Makefile.replace("run cart.c", "run cart.c sum.c"),
    },
    args: "-- make check",
  },
  "a plain script's assertion, above its stack": {
    changes: {
      "src/cart.js": FIXED_CART,
      "repro.js":
        'import a from "node:assert";\nimport { total } from "./src/cart.js";\na.equal(total([{ price: 5 }]), 5);',
    },
    args: "-- node repro.js",
    says: /AssertionError.*0 == 5/,
  },
  "a doctest in the fixed function": {
    base: { "cart.py": pyCart("", "sum(prices[1:])") },
    changes: { "cart.py": pyCart(doctest("[2, 3]", 5), "sum(prices)") },
    args: "-- python3 -m doctest cart.py",
  },
  "an import that the old code gets wrong": {
    base: { "cart.py": "import jsonn\n" },
    changes: {
      "cart.py": "import json\n",
      "test_cart.py": "import unittest\nclass T(unittest.TestCase):\n    def test_it(self):\n        import cart\n",
    },
    args: "-- python3 -m unittest",
  },
  "a crash that a C test shows": {
    base: { ...C, "cart.c": "int total(const int *p, int n) { return *p; }\n" },
    changes: {
      "cart.c": "int total(const int *p, int n) { return n ? *p : 0; }\n",
      "tests/cart.c": "int total(const int *, int);\nint main(void) { return total(0, 0); }\n",
    },
    args: "-- make check",
  },
  "a suite that failed before": {
    base: { "test/old.test.js": testOf("assert.fail()") },
    changes: FIX,
    args: ["--suite", "node --test", "--", "node", "--test", "test/cart.test.js"],
    says: /has no new failure/,
  },
};

test.skipIf(lacks("cc", "make", "python3")).each(Object.entries(TRUE))(
  "verify proves %s",
  async (_name, { says = /Verified: /, ...rest }) => {
    expect(await verified(rest)).toEqual({ code: 0, said: expect.stringMatching(says) });
  },
);

/** A test whose result depends on how often it has run, wherever that was. */
const counting = (isFine) => (place) =>
  place.put(
    "test/cart.test.js",
    testOf(
      `const file = ${JSON.stringify(place.put("~/count", ""))}; const n = fs.statSync(file).size; fs.appendFileSync(file, "."); assert.ok(${isFine});`,
    ),
  );

const FALSE = {
  "a test that never failed": {
    changes: { ...FIX, "test/cart.test.js": SHOP["test/empty.test.js"] },
    says: /never showed the bug/,
  },
  "a fix that does not fix": { changes: { ...FIX, ...COMMENT }, says: /fail with the fix too/ },
  "a missing dependency": {
    changes: { ...FIX, "test/cart.test.js": `import "absent";\n${REGRESSION_TEST}` },
    says: /wrong reason.*absent/,
  },
  "a new function": {
    changes: {
      "src/cart.js": `${SHOP["src/cart.js"]}export const version = () => 2;`,
      "test/cart.test.js": testOf("cart.version()", 'import * as cart from "../src/cart.js";'),
    },
    says: /wrong reason.*version/,
  },
  "a new helper file": {
    changes: {
      ...COMMENT,
      "samples/one.json": "1",
      "test/cart.test.js": testOf('fs.readFileSync("samples/one.json")'),
    },
    says: /never showed/,
  },
  "a script that is only absent": {
    changes: { ...COMMENT, "repro.sh": "true" },
    args: "-- sh repro.sh",
    says: /never showed/,
  },
  "a weakened script": {
    base: { "repro.sh": "false" },
    changes: { "repro.sh": "true" },
    args: "-- sh repro.sh",
    says: /no fix to prove/,
  },
  ...Object.fromEntries(
    ["__mocks__/rate.js", "fixtures/rate.json", "cases.json", "internal/testutil/rate.js"].map((path) => [
      `a change to ${path}, which only a test reads`,
      {
        base: { [path]: "1", "test/cart.test.js": testOf(`assert.equal(fs.readFileSync("${path}", "utf8"), "2")`) },
        changes: { [path]: "2" },
        says: /no fix to prove.*--fix/,
      },
    ]),
  ),
  ...Object.fromEntries(
    ["sh -e smoke.sh", "make check", "npm test"].map((command) => [
      `a weakened script behind ${command}`,
      {
        base: {
          "smoke.sh": "echo FAIL; false",
          Makefile: "check:\n\t@sh smoke.sh\n",
          "package.json": scripts({ test: "sh smoke.sh" }),
        },
        changes: { "smoke.sh": "true" },
        args: `-- ${command}`,
        says: /no fix to prove/,
      },
    ]),
  ),
  "a script that leaves the failing test out": {
    base: { "test/cart.test.js": REGRESSION_TEST },
    changes: { "package.json": scripts({ test: "node --test test/empty.test.js" }) },
    args: "-- npm test",
    says: /no fix to prove/,
  },
  "a Makefile that leaves it out": {
    base: { "test/cart.test.js": REGRESSION_TEST, Makefile: "check:\n\tnode --test\n" },
    changes: { Makefile: "check:\n\tnode --test test/empty.test.js\n" },
    args: "-- make check",
    says: /did not run with the fix/,
  },
  "a test that does not link": {
    base: C,
    changes: {
      "cart.c": `${C["cart.c"]}int two(void) { return 0; }\n`,
      "tests/cart.c": "int two(void);\nint main(void) { return two(); }\n",
    },
    args: "-- make check",
    says: /wrong reason.*undefined reference/,
  },
  "a test that passes once it has run": {
    changes: {
      ...COMMENT,
      "test/cart.test.js": testOf('const seen = fs.existsSync("run"); fs.writeFileSync("run", ""); assert.ok(seen);'),
    },
    says: /fail with the fix too/,
  },
  "a flaky test, unasked": { changes: COMMENT, prepare: counting("n > 0"), says: /failed 1 of \d runs.*--repeat/ },
  "a flaky test that fails once with the fix": {
    changes: COMMENT,
    prepare: counting("n > 4 && n !== 7"),
    args: "--repeat 5 -- node --test",
    says: /run 3 of 5/,
  },
  "a doctest that always held": {
    base: { "cart.py": pyCart("", "sum(prices[1:])") },
    changes: { "cart.py": pyCart(doctest("[0, 3]", 3), "sum(prices)") },
    args: "-- python3 -m doctest cart.py",
    says: /never showed/,
  },
  "a fix that breaks another test": {
    base: {
      "test/old.test.js": testOf("assert.equal(total([{ price: 1 }]), 0)", 'import { total } from "../src/cart.js";'),
    },
    changes: FIX,
    args: ["--suite", "node --test", "--", "node", "--test", "test/cart.test.js"],
    says: /breaks the suite: it\./,
  },
  "a test named as the fix": {
    changes: FIX,
    args: "--fix test/cart.test.js -- node --test",
    says: /cannot be the fix/,
  },
  "what --fix leaves out": {
    changes: { ...FIX, "src/other.js": "" },
    args: "--fix src/other.js -- node --test",
    says: /never showed/,
  },
  "the user's own edit, made before the agent started": {
    changes: { "src/cart.js": FIXED_CART },
    async prepare(place) {
      await hookAnswer(place, {
        hook_event_name: "SubagentStart",
        session_id: "one",
        agent_type: "away-team-basher",
        agent_id: "b",
      });
      place.put("src/cart.js", `// Adds up.\n${FIXED_CART}`);
      place.put("test/cart.test.js", REGRESSION_TEST);
    },
    says: /never showed/,
  },
};

test.skipIf(lacks("cc", "make", "python3")).each(Object.entries(FALSE))(
  "verify refuses %s",
  async (_name, { says, ...rest }) => {
    expect(await verified(rest)).toEqual({ code: 1, said: expect.stringMatching(says) });
  },
);

test("a failure rate is enough when the passes are unlikely by chance", async () => {
  const { code, said } = await verified({
    changes: FIX,
    prepare: counting("n % 2 || n >= 8"),
    args: "--repeat 8 -- node --test",
  });
  expect([code, said]).toEqual([0, expect.stringContaining("in 4 of 8 runs")]);
});

test("verify keeps its JSON fields, and leaves the index alone in a commit hook", async () => {
  const place = shop();
  for (const [path, content] of Object.entries(FIX)) place.put(path, content);
  expect(await place.json(["verify", "--json", "--", "sh", "-c", "node --test"])).toMatchObject({
    proof: expect.stringMatching(/^Verified: /),
    proven: true,
    reason: null,
    base: place.git("rev-parse", "--short", "HEAD"),
    fixFiles: ["src/cart.js"],
    testFiles: ["test/cart.test.js"],
    without: { result: "failed", tests: { failed: 1 } },
    with: { result: "passed", tests: { passed: 2 } },
  });
  place.put(".git/hooks/pre-commit", `#!/bin/sh\nexec "${EXECUTABLE}" verify -- node --test`, 0o755);
  place.git("add", "test");
  place.git("commit", "-qam", "Fix");
  expect(place.git("diff", "--name-only", "HEAD~1").split("\n")).toEqual(Object.keys(FIX));
});

test("--timeout ends a checkout filter that stalls", async () => {
  const { code, said } = await verified({
    base: { ".gitattributes": "src/* filter=slow" },
    changes: FIX,
    prepare: (place) => place.git("config", "filter.slow.smudge", "sleep 20; cat"),
    args: "--timeout 1 -- node --test",
  });
  expect([code, said]).toEqual([1, expect.stringContaining("time limit")]);
});

test.each([
  ["a fix", { "src/cart.js": FIXED_CART }, /^Verified: .* in place\.$/],
  ["a changed test", { "test/cart.test.js": SHOP["test/empty.test.js"] }, /^Not proof: the tests changed/],
])("check judges %s between a failure and a pass", async (_name, changes, says) => {
  const place = shop({ "test/cart.test.js": REGRESSION_TEST });
  expect((await place.cli("check -- node --test")).code).toBe(1);
  for (const [path, content] of Object.entries(changes)) place.put(path, content);
  expect((await place.ok("check -- node --test")).trimEnd().split("\n").at(-1)).toMatch(says);
});

test.each([
  ["a comment", COMMENT],
  ["a new data file", { "notes.json": "{}" }],
])("check takes %s for no fix", async (_name, changes) => {
  const place = shop();
  counting("n > 0")(place);
  await place.cli("check -- node --test");
  for (const [path, content] of Object.entries(changes)) place.put(path, content);
  expect(await place.ok("check -- node --test")).toContain("Not proof: no code changed");
});
