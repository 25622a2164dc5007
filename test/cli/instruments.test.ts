import { expect, test } from "bun:test";
import { join } from "node:path";
import { SHOP } from "../support/shop";
import { world } from "../support/world";

test("find looks into submodules", async () => {
  const library = world({ files: { "tax.js": "export function levy() {}\n" } });
  const place = world({ files: SHOP });
  place.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.repo, "lib");
  expect(await place.ok("find levy")).toMatch(/lib\/tax.js:1.*function levy/s);
});

test("find gives definitions, then uses under what holds them", async () => {
  const place = world({
    files: { ...SHOP, "src/order.js": "class Order {\n  pay() {\n    return total(this.items) + subtotal;\n  }\n}\n" },
  });
  expect(await place.ok("find total Order.pay")).toMatch(
    /total is defined\nsrc\/cart.js:1-5 total\n[\s\S]*is used\nsrc\/order.js:2-4 Order.pay\n {2}3 return[\s\S]*Order.pay is defined/,
  );
  expect(await place.cli("find absent")).toMatchObject({ code: 1, out: "Nothing mentions absent.\n" });
});

test.each([
  ["A.java", "enum A {\n  KUMQUAT,\n}\nclass B {\n  int f() {\n    int KUMQUAT = 1;\n  }\n}\n"],
  ["a.py", "class A:\n    KUMQUAT = 1\n    def f(self):\n        KUMQUAT = 2\n"],
  ["a.go", "type A struct {\n  KUMQUAT bool\n}\nfunc f() {\n  KUMQUAT = 1\n}\n"],
  ["a.rs", "struct A {\n  pub KUMQUAT: usize,\n}\n"],
  ["a.rb", "class A\n  attr_reader :KUMQUAT\nend\n"],
  ["a.c", "typedef enum {\n  KUMQUAT,\n} A;\n"],
])("find knows a member in %s, also from its cache", async (name, text) => {
  const place = world({ files: { [name]: text } });
  for (const asked of ["KUMQUAT", "A.KUMQUAT"])
    expect((await place.json(["find", asked])).names[0].definitions.map(({ line }) => line)).toEqual([2]);
  expect(await place.ok("find B.KUMQUAT")).toStartWith("(no definition of B.KUMQUAT was found)");
});

test.each(["- kumquat is wrong", "--kumquat is ignored"])("the report %j is text, not a flag", async (report) => {
  expect((await world({ files: { "a.js": "kumquat" } }).json(["brief", report])).files[0].path).toBe("a.js");
});

test("edit makes all of its changes or none, only in a scratch, in the file's own line endings", async () => {
  const place = world({ files: { a: "one\r\ntwo\r\ntwo more\r\n", twice: "same\nsame\n" } });
  const { id, path } = await place.json("scratch");
  const edit = (input, flags = `--in ${id}`) => place.cli(`edit ${flags}`.trim(), { input });
  const good = "@@@ a\ntwo\n@@@\n$& 2\n@@@ a\n@@@\nend\n@@@ new/b\n@@@\nb\n";
  for (const [bad, said] of [
    ["@@@ a\nthree\n@@@\n", "does not have"],
    ["@@@ a\nwo\n@@@\n", "part of a longer word"],
    ["@@@ twice\nsame\n@@@\n", "times"],
    [`@@@ ${place.repo}/a\n@@@\nx\n`, "not a file of the scratch"],
    ["@@@ a\nx\n", "Each edit is"],
  ])
    expect((await edit(good + bad)).err).toContain(said);
  expect((await edit(good, "")).err).toContain("only in a scratch");
  expect(place.snapshot(path)).toEqual(place.snapshot(place.repo));
  await edit(good);
  expect([place.read(join(path, "a")), place.read(join(path, "new/b"))]).toEqual([
    "one\r\n$& 2\r\ntwo more\r\nend\r\n",
    "b\n",
  ]);
});

test.each([
  [
    "a.py",
    "def open_link(s):\n    token = 'identifier'\n    return link(password=s.password, token=access_token)\n",
    "a.py:open_link",
    /'identifier'\n.*password=s.password, token=access_token/,
  ],
  [
    "a.js",
    "app.get('/orders', (req) => {\n});\ntest.each([1])('adds %s', () => {\n});\nCart.prototype.add = function () {\n};\n",
    "a.js",
    /orders[\s\S]*adds[\s\S]*prototype.add/,
  ],
  [
    "a_spec.rb",
    "RSpec.describe Cart do\n  it 'adds' do\n    1\n  end\nend\n",
    "a_spec.rb:adds",
    /a_spec.rb:2-4 Cart.adds/,
  ],
  [
    "a_test.go",
    'package a\nfunc TestA(t *T) {\n  t.Run("adds", func(t *T) {\n  })\n}\n',
    "a_test.go:adds",
    /3-4 TestA.adds/,
  ],
  [
    "a.h",
    "struct r { int a; };\nint *ring_new(int size);\nint (*hook)(int);\n",
    "a.h",
    /2-2 int \*ring_new\(int size\);\n$/,
  ],
  [
    "a.cc",
    "class API Canvas : B {\n  Q_OBJECT\n  int width() {\n    return 1;\n  }\n};\nTEST(Cart, Adds) {\n}\n",
    "a.cc:Canvas::width a.cc:Adds",
    /3-5 Canvas.width[\s\S]*7-8 Cart.Adds/,
  ],
  [
    "a.cs",
    'class M {\n  public static M operator +(M a, M b) { }\n  [Obsolete("No")] public M Round() { }\n}\n',
    "a.cs",
    /operator \+[\s\S]*3-3 {3}public M Round/,
  ],
])("show knows %s", async (name, text, targets, said) => {
  expect(await world({ files: { [name]: text } }).ok(`show ${targets}`)).toMatch(said);
});

test.each([
  [
    { "web/pnpm-lock.yaml": "", "web/a/package.json": { scripts: { test: "vitest" } } },
    "web/a/total.js",
    "web/a/total.test.js",
    "cd web/a && pnpm exec vitest run total.test.js",
  ],
  [
    { "package.json": { scripts: { test: "vitest run --globals --coverage --config=unit.js" } } },
    "total.js",
    "total.test.js",
    "npm test -- total.test.js",
  ],
  [
    {
      ".gitignore": "lib\n",
      "package.json": { scripts: { test: "npm run lint && mocha -r setup 'test/*.js'", build: "tsc" } },
    },
    "src/total.ts",
    "test/total.js",
    "npm run build && npx mocha -r setup test/total.js",
  ],
  [
    { "pyproject.toml": "", ".venv/bin/python": "" },
    "total.py",
    "tests/test_total.py",
    ".venv/bin/python -m pytest tests/test_total.py",
  ],
  [{ "go.mod": "" }, "a/total.go", "a/total_test.go", "go test ./a"],
  [{ "Cargo.toml": "" }, "src/total.rs", "tests/total.rs", "cargo test --test total"],
  [
    { "pom.xml": "", mvnw: "", "a/pom.xml": "" },
    "a/Total.java",
    "a/TotalTest.java",
    "./mvnw test -pl a -am -Dsurefire.failIfNoSpecifiedTests=false -Dtest=TotalTest",
  ],
  [
    { gradlew: "", "a/build.gradle.kts": "" },
    "a/Total.kt",
    "a/TotalTest.kt",
    "cd a && ../gradlew test --tests TotalTest",
  ],
  [{ "A.Tests/A.csproj": "" }, "A/Total.cs", "A.Tests/TotalTests.cs", "cd A.Tests && dotnet test --filter TotalTests"],
  [{ Gemfile: "" }, "lib/total.rb", "test/total_test.rb", "bundle exec ruby -Ilib -Itest test/total_test.rb"],
  [{ "composer.json": "{}" }, "src/Total.php", "tests/TotalTest.php", "vendor/bin/phpunit tests/TotalTest.php"],
  [
    { "CMakeLists.txt": "project(a)", "tests/CMakeLists.txt": "add_test(NAME total_test)" },
    "total.c",
    "tests/total_test.c",
    "cmake -S . -B build && cmake --build build && ctest --test-dir build --output-on-failure -R total_test",
  ],
])("brief gives a command for one test (%#)", async (files, source, testFile, command) => {
  const place = world({ files: { ...files, [source]: "kumquat", [testFile]: 'require("../lib")' } });
  expect((await place.json("brief kumquat")).testCommand).toBe(command);
});

test("brief looks past an issue form, and reads odd frames from UTF-16", async () => {
  const form = "### Describe the behaviour\n### Steps to reproduce in your browser\n";
  const pages = ["app/(shop)/page.js", "app/(admin)/page.js", "app/[id]/page.js", "My Jobs/page.js"];
  const place = world({
    files: {
      ".github/ISSUE_TEMPLATE/bug.md": form,
      "docs/site.js": form,
      "src/coupon.js": "coupon",
      ...Object.fromEntries(pages.map((page) => [page, "1\n2\n"])),
    },
  });
  expect((await place.json("brief", { input: `${form}My coupon is wrong` })).files[0].path).toBe("src/coupon.js");
  const framed = pages.filter((page) => !page.includes("admin"));
  const input = Buffer.from(
    `\uFEFFError\r\n${framed.map((page) => `    at Page (/srv/${page}:2:1)\r\n`).join("")}`,
    "utf16le",
  );
  expect((await place.json("brief", { input })).frames.map(({ path }) => path)).toEqual(framed);
});

test("map puts first what the rest of the code uses", async () => {
  const users = Object.fromEntries(
    [1, 2, 3, 4].map((at) => [`a/u${at}.go`, `func Use${at}() { RoundCents() }\n${"// More\n".repeat(60)}`]),
  );
  const place = world({
    files: {
      ...users,
      "a/money.go": `package a\nfunc RoundCents() {}\n${"// More\n".repeat(20)}`,
      "examples/main.go": "func main() {}",
    },
  });
  expect(await place.ok("map")).toContain("what they define\na/money.go: RoundCents");
});

test("redact knows settings files, Secrets, curl and vendors, also in UTF-16", async () => {
  const random = "Zq7hunter2Xk9mPw4LrT8vBn3YcD5fGs";
  const secrets = [
    "password = hunterly",
    "  db-password: hunterly # Old",
    "api-key: ${KEY:7hunter2x}",
    "curl -sS -u me:hunter2x http://a",
    `dop_v1_${random} PMAK-${random} 712345678:AA${random}`,
    "apiVersion: v1\ndata:\n  url: aHVuhunter\nkind: Secret\n---",
  ];
  const plain =
    "password: ${PASSWORD}\npassword: required\ndocker run -u 1000:1000 a\nnpm_config_user_agent_of_this_shell\ntoken = next_token\n" +
    "token: 'identifier'\ntoken = tokens[i]\nlast_token = state.items.last_one\nsig=SIGTERM;\nok ? 'pass' : 'process'\n";
  const text = `${secrets.join("\n")}\n${plain}`;
  for (const input of [text, Buffer.from(`\uFEFF${text}`, "utf16le")]) {
    const out = await world().ok("redact", { input });
    expect([out.match(/.*hunter.*/g), out.slice(-plain.length)]).toEqual([null, plain]);
  }
});
