import { expect, test } from "bun:test";
import { applyEdit, editsIn } from "../../src/instruments/edit";

const edited = (text, old, fresh) => applyEdit(text, editsIn(`@@@ f\n${old}@@@\n${fresh}`)[0]);

test.each([
  ["whole lines", "a\nb\nc\n", "b\n", "x\ny\n", "a\nx\ny\nc\n"],
  ["a deletion", "a\nb\n", "a\n", "", "b\n"],
  ["a last line with no ending", "a\nb", "b\n", "c\nd\n", "a\nc\nd"],
  ["an addition", "a", "", "b\n", "a\nb\n"],
  ["a dropped indent", "if x:\n    go()\n", "go()\n", "warm()\ngo()\n", "if x:\n    warm()\n    go()\n"],
  ["a block without its indent", "  if x:\n    go()\n", "if x:\n  go()\n", "if y:\n  go()\n", "  if y:\n    go()\n"],
  ["the line with that very indent", "go()\n  go()\n", "go()\n", "stop()\n", "stop()\n  go()\n"],
  ["mixed endings", "a\nb\r\nc\n", "b\n", "x\ny\n", "a\nx\r\ny\r\nc\n"],
  ["a first line after a BOM", "\uFEFFa\r\nb\r\n", "a\n", "x\n", "\uFEFFx\r\nb\r\n"],
  ["part of a line", "for (at = 1; at < n)\n", "at = 1\n", "at = 0\n", "for (at = 0; at < n)\n"],
  ["several lines for part of one", "x = f(a)\n", "f(a)\n", "f(\n  a)\n", "x = f(\n  a)\n"],
  ["the part that is whole words", "f(n = 30, n = 300)\n", "n = 30\n", "n = 6\n", "f(n = 6, n = 300)\n"],
])("edit handles %s", (_what, text, old, fresh, wanted) => expect(edited(text, old, fresh)).toBe(wanted));

test.each([
  ["the start of a number", "t = 300\n", "t = 30\n", "t = 6\n", "part of a longer word"],
  ["the whole part of a decimal", "t = 30.5\n", "t = 30\n", "t = 6\n", "part of a longer word"],
  ["the end of a name", "subtotal = 1\n", "total = 1\n", "total = 2\n", "part of a longer word"],
  ["a line that is not there", "t = 3\n", "u = 3\n", "u = 6\n", "does not have"],
  ["a line that is there twice", "n = 0\ngo()\nn = 0\n", "n = 0\n", "n = 1\n", "2 times"],
  ["an indent that could mean two things", "    go()\n", "go()\n", "if x:\n    go()\n", "whole indent"],
  ["lines for the start of an indented one", "  go() # now\n", "go()\n", "warm()\ngo()\n", "whole line"],
])("edit refuses %s", (_what, text, old, fresh, why) => expect(() => edited(text, old, fresh)).toThrow(why));

test.each(["", "a\n", "@@@ f\na\n", "@@@ f\na\n@@@ g\nb\n@@@\nc\n"])("%j is no edit", (given) => {
  expect(() => editsIn(given)).toThrow("Each edit is");
});

test("a separator that closes an edit is not one of its lines", () => {
  expect(editsIn("@@@ f\na\n@@@\nb\n@@@\n@@@ g\n@@@\nc\n@@@\n")).toEqual([
    { path: "f", old: ["a"], fresh: ["b"] },
    { path: "g", old: [], fresh: ["c"] },
  ]);
});
