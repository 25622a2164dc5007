import { describe, expect, test } from "bun:test";
import { failuresIn } from "../../src/runners/results";
import { runIn } from "../support/tiny-project";
import { lacks } from "../support/world";

// Each real type checker and linter: on a sound file, on one with a fault, and with settings that it cannot read.

const CHECKERS = {
  "tsc --noEmit --pretty": [
    "a.ts",
    "export const a: number = 1;\n",
    'export const a: number = "";\n',
    { "tsconfig.json": "{}" },
  ],
  "eslint -f stylish a.js": [
    "a.js",
    "f();\n",
    "debugger;\n",
    { "eslint.config.js": 'module.exports = [{ rules: { "no-debugger": 2 } }];' },
  ],
  "biome lint a.js": ["a.js", "f();\n", "debugger;\n", { "biome.json": "{}" }],
  "prettier --check a.js": ["a.js", "f();\n", "f( )\n", { ".prettierrc.json": "{}" }],
  "mypy a.py": ["a.py", "a: int = 1\n", 'a: int = ""\n', {}],
  "ruff check": ["a.py", "a = 1\n", "import os\n", { "ruff.toml": "fix = true\n" }],
  "ruff format --check": ["a.py", "a = 1\n", "a=1\n", { "ruff.toml": "" }],
  flake8: ["a.py", "a = 1\n", "import os\n", {}],
  "go vet ./...": ["a.go", "package a\n", "package a\nfunc f(a int) { a = a }\n", { "go.mod": "module a\n" }],
  "rubocop --only Lint/Debugger a.rb": ["a.rb", "a = 1\n", "binding.irb\n", { ".rubocop.yml": "{}" }],
  "cargo clippy -- -D warnings": [
    "src/lib.rs",
    "pub fn a() {}\n",
    "pub fn a() -> u8 { return 1; }\n",
    { "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n' },
  ],
};

for (const [line, [path, sound, faulty, settings]] of Object.entries(CHECKERS))
  describe.skipIf(!/^(tsc|eslint|biome|prettier)/.test(line) && lacks(line.split(" ")[0]))(line, () => {
    test("passes", async () => {
      expect(await runIn({ ...settings, [path]: sound }, line)).toMatchObject({ result: "passed", isKnown: true });
    });

    test("names a finding alike, wherever it has moved", async () => {
      const idsOf = async (text) =>
        failuresIn((await runIn({ ...settings, [path]: text }, line)).results).map(({ id }) => id);
      const ids = await idsOf(faulty);
      expect([ids, await idsOf(`\n${faulty}`)]).toEqual([[expect.stringMatching(`^${path}: `)], ids]);
    });

    test.if(Object.keys(settings).length > 0)("has not passed when its settings do not load", async () => {
      const broken = Object.fromEntries(Object.keys(settings).map((name) => [name, "[(("]));
      expect((await runIn({ ...broken, [path]: sound }, line)).result).toBe("failed");
    });
  });
