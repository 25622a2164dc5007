import { expect, test } from "bun:test";
import { withNewTests } from "../../src/proof/inline";

const rust = (doc, value, tests) => `${doc}pub fn fee() -> u8 {\n    ${value}\n}\n${tests}`;
const module = (body) => `\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn it() {\n        ${body}\n    }\n}\n`;
const below = "\npub fn below() {}\n";
const toml = (version, options) =>
  `[project]\nversion = "${version}"\n[tool.pytest.ini_options]\naddopts = "${options}"\n[tool.ruff]\n`;

test.each([
  ["a.rs", rust("", 0, ""), rust("", 1, module("new")), rust("", 0, module("new"))],
  ["a.rs", rust("", 0, module("old") + below), rust("", 1, module("new")), rust("", 0, module("new") + below)],
  ["a.rs", rust("", 0, ""), rust("/// ```\n/// new\n/// ```\n", 1, ""), rust("/// ```\n/// new\n/// ```\n", 0, "")],
  ["a.py", '""">>> old"""\r\nx = 0\r\n', '""">>> new"""\r\nx = 1\r\n', '""">>> new"""\r\nx = 0\r\n'],
  ["pyproject.toml", toml(1, ""), toml(2, "-k other"), toml(1, "-k other")],
])("without the fix, %s keeps its new tests", (path, before, after, wanted) => {
  expect(withNewTests(path, before, after, "")).toBe(wanted);
});
