import { expect, test } from "bun:test";
import { answersTo, consentOfLand, consentToMerge, decide, decideOnAnswers } from "../../src/pipeline/decide";

const PROOF = {
  verdict: "Verified",
  task: "bug",
  time: "2",
  changedTests: [],
  checks: [],
  secrets: [],
  patch: [{ path: "cart.js" }],
};
const patchWith = (proof = {}, story = {}) => ({ proof: { ...PROOF, ...proof }, story });

const PATCHES = {
  plain: patchWith(),
  unproven: patchWith({ verdict: "Unproven" }),
  unreported: patchWith({ awaitsReport: true }),
  "reported before its proof": patchWith({ awaitsReport: true }, { reportedAt: "1" }),
  reported: patchWith({ awaitsReport: true }, { reportedAt: "2" }),
  unsure: patchWith({}, { gate: "it is unsure" }),
  loosening: patchWith({ changedTests: ["a", "b"] }),
  "twice gated": patchWith({ changedTests: ["a"] }, { gate: "it is unsure" }),
  "for a review": patchWith({}, { pullRequest: "url" }),
  "a described change": patchWith({ verdict: "Checked", task: "change" }),
  "a feature": patchWith({ verdict: "Tested", task: "change" }),
  "a claimed feature": patchWith({ verdict: "Tested", task: "claimed change" }),
  "holding a secret": patchWith({ secrets: ["pay.txt"] }),
  "holding a token's shape": patchWith({ patch: [{ path: "a", after: { data: btoa(`ghp_${"a1B2".repeat(9)}`) } }] }),
  confidential: patchWith({}, { isConfidential: true }),
  "a bug called a feature": patchWith({ task: "claimed change" }),
};

const TWO_TESTS = "this changes what 2 tests expect (a, b)";

test.each(
  [
    ["plain", { wish: "land" }, "land"],
    ["plain", { wish: "land", canAsk: true }, "land"],
    ["plain", { wish: "publish" }, "publish"],
    ["plain", { wish: "wait", canAsk: true }, "wait"],
    ["plain", {}, "wait"],
    ["plain", { canAsk: true }, "ask"],
    ["unproven", { wish: "land" }, "wait", "it is not proven"],
    ["unreported", { wish: "publish" }, "wait", "its agent gave no report"],
    ["reported before its proof", { wish: "land" }, "wait", "its agent gave no report"],
    ["reported", { wish: "land" }, "land"],
    ["unsure", { wish: "land" }, "wait", "it is unsure"],
    ["unsure", { wish: "publish", canAsk: true }, "ask", "it is unsure"],
    ["unsure", { wish: "wait", canAsk: true }, "wait", "it is unsure"],
    ["unsure", { wish: "land", answered: ["it is unsure"] }, "land"],
    ["loosening", { wish: "land", answered: ["a"] }, "wait", TWO_TESTS],
    ["loosening", { wish: "land", answered: ["a", "b", "c"] }, "land"],
    ["twice gated", { wish: "land" }, "wait", "it is unsure, and this changes what 1 test expects (a)"],
    ["for a review", { wish: "land" }, "wait", "it answers a review, and so would be pushed"],
    ["for a review", { wish: "publish" }, "publish"],
    ["a described change", { wish: "land" }, "land"],
    ["a described change", { wish: "publish" }, "wait", "no test tells it from the old code"],
    ["a feature", { wish: "publish" }, "publish"],
    ["a claimed feature", { wish: "land" }, "wait", "it is only Tested, and no test shows a bug"],
    ["a bug called a feature", { wish: "land" }, "land"],
  ].map(([patch, consent, step, gate]) => [patch, consent, step, gate]),
)("a patch that is %s, with %j: %s", (patch, consent, step, gate) => {
  expect(decide(PATCHES[patch], { answered: [], canAsk: false, ...consent })).toEqual({ step, gate });
});

test.each(Object.keys(PATCHES))("a user who has seen a patch that is %s is not asked again", (name) => {
  const answered = answersTo(PATCHES[name], "publish");
  expect(decide(PATCHES[name], { wish: "publish", answered, canAsk: true }).step).toBe("publish");
});

test.each([
  ["unsure", {}, "land"],
  ["unsure", { publishes: true }, "wait"],
  ["unsure", { publishes: true, isNamed: true }, "publish"],
  ["plain", { publishes: true }, "publish"],
  ["unproven", { isNamed: true }, "wait"],
  ["unproven", { takesUnproven: true }, "land"],
  ["unreported", {}, "wait"],
  ["unreported", { isNamed: true }, "land"],
  ["unreported", { takesUnproven: true }, "land"],
])("`land` of a patch that is %s, with %j: %s", (name, typed, step) => {
  expect(decide(PATCHES[name], consentOfLand(PATCHES[name], typed)).step).toBe(step);
});

test.each([
  ["land", "wait"],
  ["publish", "publish"],
])("a review's answers, where the user said %s: %s", (wish, step) => {
  expect(decideOnAnswers({ wish, answered: [], canAsk: false }).step).toBe(step);
});

test.each([
  ["holding a secret", "wait", "wait", "wait"],
  ["holding a token's shape", "land", "wait", "wait"],
  ["confidential", "land", "wait", "wait"],
  ["a described change", "land", "wait", "publish"],
  ["unproven", "wait", "wait", "publish"],
])("a patch that is %s: to land, to publish, and to publish once it has landed", (name, ...steps) => {
  const patch = PATCHES[name];
  const landed = { publishes: true, hasLanded: true };
  const consents = [{ wish: "land", answered: [] }, { wish: "publish", answered: [] }, consentOfLand(patch, landed)];
  expect(consents.map((consent) => decide(patch, consent).step)).toEqual(steps);
  expect(decide(patch, consentOfLand(patch, { ...landed, isNamed: true })).step).toBe("publish");
});

test.each([
  [{ verdict: "Checked", changedTests: ["a"] }, "publish"],
  [{ verdict: "Partial", wouldBe: "Checked", checks: [{ kind: "suite", command: "t", status: "unfinished" }] }, "wait"],
  [{ verdict: "Unproven" }, "wait"],
])("git's own merge, with %j: %s", (proof, step) => {
  const patch = patchWith(proof);
  expect(decide(patch, consentToMerge(patch, { wish: "publish", answered: [] })).step).toBe(step);
});
