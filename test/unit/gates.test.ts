import { expect, test } from "bun:test";
import { gateOn } from "../../src/contracts/gates";
import { findReport } from "../../src/contracts/report";
import { gateOfPatch, nextStep } from "../../src/fix/gate";
import { gateOf } from "../../src/patch/proof/gates";
import { namesDatabase } from "../../src/patch/scratch/database";
import { DIAGNOSIS } from "../support/shop";

const check = (kind, status) => ({ kind, status, command: "t", details: [] });
const PLAIN = { changedTests: [], checks: [], patch: [{ path: "src/cart.js" }] };

test.each([
  ["nothing", {}, undefined],
  ["one changed test", { changedTests: ["a"] }, "this changes what 1 test expects (a)"],
  ["two", { changedTests: ["a", "b"] }, "this changes what 2 tests expect (a, b)"],
  ["a sandbox", { checks: [check("suite", "stopped")] }, "the host's sandbox stopped `t`, which may hide a failure"],
  [
    "nearest tests that cannot run",
    { checks: [check("nearest tests", "cannot run"), check("suite", "not run"), check("lint", "passed")] },
    "the tests nearest the change cannot run (`t`)",
  ],
  [
    "unless the suite ran them",
    { checks: [check("nearest tests", "cannot run"), check("suite", "red before")] },
    undefined,
  ],
  [
    "a linter or a suite that cannot run",
    { checks: [check("lint", "cannot run"), check("suite", "cannot run")] },
    undefined,
  ],
  [
    "a workflow",
    { patch: [{ path: ".github/workflows/ci.yml" }] },
    "this changes workflows or hooks (.github/workflows/ci.yml)",
  ],
  ["a sample of one", { patch: [{ path: "docs/.github/ci.yml" }] }, undefined],
  [
    "two reasons",
    { changedTests: ["a"], patch: [{ path: ".husky/x" }] },
    "this changes what 1 test expects (a), and this changes workflows or hooks (.husky/x)",
  ],
])("a proof's gate: %s", (_name, findings, gate) => {
  expect(gateOf({ ...PLAIN, ...findings })).toBe(gate);
});

test.each([
  ...[
    "src/auth.js",
    "app/OAuthClient/oauth.ts",
    "userLogin.kt",
    "lib/crypto/hash.go",
    "encryption.py",
    "src/billing/tax.js",
    "Payments.cs",
    "db/migrations/001.sql",
    "db/migrate/1.rb",
  ].map((path) => [path, true]),
  ...["src/author.js", "cryptic.js", "immigration.js", "src/cart.js"].map((path) => [path, false]),
])("%s is sensitive: %p", (path, isSensitive) => {
  const gate = isSensitive ? `it touches auth, crypto, billing or migrations (${path})` : undefined;
  expect(gateOn(undefined, [path])).toBe(gate);
  expect(gateOn(findReport(DIAGNOSIS.replace("in src/cart.js", `in ${path}.`), ["diagnosis"]))).toBe(gate);
});

test.each([
  ["**High**, surely", undefined],
  ["Medium: not isolated", "the Diagnosis has Confidence medium"],
  ["low, not high", "the Diagnosis has Confidence low"],
])("Confidence %s", (text, gate) => {
  expect(gateOn(findReport(DIAGNOSIS.replace("high", text), ["diagnosis"]))).toBe(gate);
});

test("a patch's gate is its report's and its proof's", () => {
  expect(gateOfPatch({ story: {}, proof: PLAIN })).toBeUndefined();
  expect(gateOfPatch({ story: { gate: "unsure" }, proof: { ...PLAIN, changedTests: ["a"] } })).toMatch(
    /^unsure, and this changes/,
  );
});

test.each([
  [undefined, "land", false, "land"],
  [undefined, "land", true, "land"],
  ["a gate", "land", false, "wait"],
  ["a gate", "land", true, "ask"],
  [undefined, undefined, true, "ask"],
  [undefined, undefined, false, "wait"],
  [undefined, "wait", true, "wait"],
])("with gate %p, %p said ahead and a terminal %p: %s", (gate, ahead, canAsk, step) => {
  expect(nextStep(gate, { ahead, canAsk })).toBe(step);
});

test.each([
  ["DATABASE_URL=postgres://shop@localhost/shop", true],
  ['export CACHE="redis://localhost:6379/0"', true],
  ["MONGO=mongodb+srv://cluster/latest?retry=1", true],
  ["spring.datasource.url=jdbc:mysql://db/shop", true],
  ["DB_DATABASE=shop", true],
  ["  database: shop_development", true],
  ["PGHOST=db", true],
  ["URL=sqlite:////home/me/shop.db", true],
  ["DATABASE_URL=file:./dev.db", false],
  ["DATABASE_URL=sqlite:///dev.db", false],
  ["DATABASE_URL=", false],
  ["# DATABASE_URL=postgres://localhost/shop", false],
  ["TEST_DATABASE_URL=postgres://localhost/shop", false],
  ["DATABASE_URL=postgres://localhost/shop_test?ssl=1", false],
  ["API_URL=https://example.com", false],
])("%s names a database: %p", (line, isSo) => {
  expect(namesDatabase(line)).toBe(isSo);
});
