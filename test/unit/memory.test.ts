import { expect, test } from "bun:test";
import { blocksOf } from "../../src/memory/blocks";
import { noteIn } from "../../src/memory/notes";

const FILES = [
  ["a heading", "# Team notes\n\n## Never do these\n\n- Deploy\n", ["Never do these: Deploy"]],
  [
    "headings in turn",
    "# Web\n## Avoid\n- a1\n## Prefer\n- b2\n# Api\n- c3\n",
    ["Web: Avoid: a1", "Web: Prefer: b2", "Api: c3"],
  ],
  ["an underlined heading", "Never\r\n-----\r\n* Deploy\r\n", ["Never: Deploy"]],
  ["a line that introduces a list", "Do not:\n\n- Deploy\n\nUse tabs.\n", ["Do not: Deploy", "Use tabs."]],
  [
    "a note that was added below a heading",
    "## Never\n- Deploy\n- decision: Use cents\n",
    ["Never: Deploy", "Use cents"],
  ],
  ["a comment around notes", "- Stay\n\n<!--\n- Go\n\n- Go too\n-->\n- Stay <!-- no --> too\n", ["Stay", "Stay too"]],
  ["a commented item", "- <!-- Go -->\n- Stay\n", ["Stay"]],
  ["sub-items", "\uFEFF- Never:\n  - deploy\n- Stay\n", ["Never: - deploy", "Stay"]],
  ["a merge conflict", "<<<<<<< HEAD\n- Ours\n=======\n- Theirs\n>>>>>>> side\n", ["Ours", "Theirs"]],
  ["a fence that never closes", "```\n- Stay\n", ["Stay"]],
];

test.each(FILES)("notes keep their meaning with %s", (_what, text, notes) => {
  const blocks = blocksOf(text);
  expect(blocks.flatMap((block) => noteIn(block, "team")?.text ?? [])).toEqual(notes);
  expect(blocks.map(({ source }) => source).join("")).toBe(text);
});
