import { expect, test } from "bun:test";
import { withoutClosingWords } from "../../src/forge/public-text";
import { slugOf } from "../../src/land/target";
import { merge, rebasePatch } from "../../src/patch/merge";
import { commitMessage } from "../../src/store/commit-message";
import { change, file } from "../support/runs";

const lines = (text, end = "\n") => file([...text].map((letter) => letter + end).join(""));
const link = (target) => file(target, "120000");

test.each([
  ["an untouched file", lines("abc"), lines("abc"), lines("Abc"), { content: lines("Abc") }],
  ["a file that has the change", lines("abc"), lines("Abc"), lines("Abc"), { content: lines("Abc") }],
  ["no change", lines("abc"), null, lines("abc"), { content: null }],
  ["edits apart", lines("abcde"), lines("abcdE"), lines("Abcde"), { content: lines("AbcdE") }],
  [
    "the same line keeps ours, and takes the rest",
    lines("abcdefg"),
    lines("abcdeXg"),
    lines("AbcdeYg"),
    { content: lines("AbcdeXg"), overlap: 6 },
  ],
  ["other line endings", lines("abcde"), lines("abcdE", "\r\n"), lines("Abcde"), { content: lines("AbcdE", "\r\n") }],
  ["and the other way round", lines("ab", "\r\n"), lines("ab"), lines("Ab", "\r\n"), { content: lines("Ab") }],
  ["a deletion of an edited file", lines("a"), lines("b"), null, { content: lines("b"), overlap: 0 }],
  ["an edit of a deleted one", lines("a"), null, lines("b"), { content: null, overlap: 0 }],
  ["two new files", null, lines("a"), lines("b"), { content: lines("a"), overlap: 0 }],
  ["a link", link("a"), lines("b"), link("c"), { content: lines("b"), overlap: 0 }],
  ["binary files", file("\0a"), file("\0b"), file("\0c"), { content: file("\0b"), overlap: 0 }],
  ["our mode", file("a"), file("a", "100755"), file("b"), { content: file("b", "100755") }],
  ["their mode", file("a"), file("b"), file("a", "100755"), { content: file("b", "100755") }],
])("merging into %s", (_name, base, ours, theirs, merged) => {
  expect(merge(base, ours, theirs)).toEqual(merged);
});

test("an overlap is named by its line, or by its file", () => {
  const patch = [change("a", "1\n", "2\n"), change("b", null, "2\n"), change("c", "3\n", "4\n")];
  expect(rebasePatch(patch, () => file("3\n"))).toMatchObject({ overlaps: ["a:1", "b"], overlappingFiles: ["a", "b"] });
});

test.each([
  ["fix(fees)!: Charge $(it)", "charge-it"],
  ["Größe über alles, and then some more words", "gro-e-uber-alles-and-then"],
  ["Limit session and CSRF cookies to the context path", "limit-session-and-csrf-cookies"],
  ["日本語 404", "fix-0123abcd"],
])("the branch for %s", (subject, slug) => {
  expect(slugOf(subject, "0123abcd")).toBe(slug);
});

test.each([
  ["This fixes #12 too", "This fixes (see) #12 too"],
  ["Closes: acme/shop#3", "Closes (see) acme/shop#3"],
  ["resolved https://host/a/b/issues/4", "resolved (see) https://host/a/b/issues/4"],
  ["Fix the total, see #12", "Fix the total, see #12"],
])("%s closes nothing", (text, safe) => {
  expect(withoutClosingWords(text)).toBe(safe);
});

test("a commit's message has the cause, the risk, the proof, the issue and the trailers, whatever its subject", () => {
  const side = { runs: 1, failures: 1, exitCode: 1, tests: null };
  const proof = {
    verdict: "Verified",
    task: "bug",
    checks: [],
    changedTests: [],
    id: "0badf00d",
    base: "abcdef012",
    naming: { command: ["cd a && t"] },
    fixFiles: ["a"],
    without: side,
    with: side,
  };
  const story = { subject: '"Count it."', cause: "It fixes #9 badly", risk: "none", issue: "#7", cost: 0.04321 };
  const body = `It fixes (see) #9 badly

Risk: none

Verified: \`cd a && t\` fails without the fix (exit 1, on abcdef0), and
passes with it (exit 0).

Fixes #7

Away-Team-Proof: Verified 0badf00d
Away-Team-Cost: 0.0432 USD
`;
  expect(commitMessage({ proof, story })).toBe(`Count it\n\n${body}`);
  expect(commitMessage({ proof, story }, "fix: mine")).toBe(`fix: mine\n\n${body}`);
});

test("a rebased patch holds each file as it is now, and as it becomes", () => {
  const patch = [change("a.txt", "1\n2\n3\n4\n5\n", "one\n2\n3\n4\n5\n")];
  expect(rebasePatch(patch, () => file("1\n2\n3\n4\nfive\n"))).toEqual({
    patch: [{ path: "a.txt", before: file("1\n2\n3\n4\nfive\n"), after: file("one\n2\n3\n4\nfive\n") }],
    overlaps: [],
    overlappingFiles: [],
  });
});
