import { afterAll, expect, test } from "bun:test";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { testCommand } from "../../src/steps/suites";

const top = mkdtempSync(join(tmpdir(), "test-command-"));
afterAll(() => rmSync(top, { recursive: true }));

function projectOf(files) {
  const root = mkdtempSync(join(top, "project-"));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

test.each([
  ["tests/total.rs", "cargo test --test total"],
  ["tests/lib.rs", "cargo test --test lib"],
  ["tests/api/main.rs", "cargo test --test api"],
  ["tests/api/cart.rs", "cargo test"],
  ["src/cart/tests.rs", "cargo test cart::tests"],
])("Cargo runs %s with `%s`", (path, command) => {
  const files = { "Cargo.toml": "", [path]: "#[test]" };
  expect(testCommand(projectOf(files), Object.keys(files), path, path)).toBe(command);
});
