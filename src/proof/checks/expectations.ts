import { diffLines } from "diff";
import { isTest, kindOf } from "../../core/files";
import { highestFirst } from "../../core/values";
import { type Contents, contentText, type FileChange, isSame, type Patch, withText } from "../../patch/content";
import type { Outcome } from "../../runners/results";
import { compare, surplus, UNNAMED } from "../../runners/results";
import { withNewTests } from "../inline";

// A patch can make its checks pass by changing them. So the old tests run once more, as the base has them.

/** The old test files, and the old test parts of shared files, in place of the patch's. */
export function oldTestsIn(patch: Patch, tests: FileChange[], command: string): Contents {
  const old: Contents = new Map();
  for (const { path, before, after } of patch) {
    if (!before) continue;
    if (tests.some((test) => test.path === path)) old.set(path, before);
    else if (after) {
      const text = withNewTests(path, contentText(after), contentText(before), command);
      const spliced = withText(after, text);
      if (!isSame(spliced, after) && text !== contentText(after) && hasTestParts(path, before)) old.set(path, spliced);
    }
  }
  return old;
}

/** A docstring with no example in it is only documentation. */
const hasTestParts = (path: string, content: FileChange["before"]): boolean =>
  !path.endsWith(".py") || contentText(content).includes(">>>");

/** How each language titles a test that is not switched off. */
const TITLES = [
  /(?<![\w.])(?:it|(?:s?t\.)?test|specify)(?:\.each\b.*\))? ?\(? ?(["'`])(?<title>.+?)\1/g,
  /\b(?:def|function|func|void|fn) (?<title>[tT]est\w+)/g,
  /(?:@Test\b|#\[test\]|\[(?:Fact|Theory|Test)\])[^{]*?(?<title>\w+) ?\(\)/g,
];

/** An old or a new test, as its file has it. */
interface Block {
  title: string;
  /** Without its title, and without lines that only close something. */
  lines: string[];
}

const indentOf = (line: string): number => line.search(/\S|$/);

function blocksIn(text: string): Block[] {
  const lines = text.split(/\r?\n/);
  const starts = TITLES.flatMap((pattern) => [...text.matchAll(pattern)]).map((match) => ({
    title: match.groups?.title ?? "",
    at: text.slice(0, match.index + match[0].length).split("\n").length - 1,
  }));
  return starts.map(({ title, at }) => {
    const head = lines[at] ?? "";
    const end = lines.findIndex((line, row) => row > at && /\w/.test(line) && indentOf(line) <= indentOf(head));
    const body = [head.replace(title, ""), ...lines.slice(at + 1, end < 0 ? undefined : end)];
    return { title, lines: body.map((line) => line.trim()).filter((line) => /\w/.test(line)) };
  });
}

/** A test's name without its file or its class. */
export const bareName = (id: string): string => id.replace(/^.*(::| > )/, "").replace(/ \([\w.]+\)$/, "");

const withoutNumbers = (id: string): string => id.replace(/\d+/g, "");

const keepsEveryLine = ({ before, after }: FileChange): boolean =>
  diffLines(contentText(before), contentText(after)).every(({ removed }) => !removed);

export const isNamedPass = ({ id, status, isAside }: Outcome): boolean =>
  status === "passed" && id !== UNNAMED && !isAside;

/**
 * The old tests that the patch skips or removes. One that has a new name or place, and keeps all its lines, is not gone.
 * `withOld` and `withOwn` are what the patched code gave with the base's tests, and with the patch's.
 */
export function goneTests(patch: Patch, withOld: Outcome[], withOwn: Outcome[]): string[] {
  const edited = patch.filter(({ path }) => kindOf(path) === "code");
  const blocksOf = (side: "before" | "after"): Block[] =>
    edited.flatMap((change) => blocksIn(contentText(change[side])));
  const [old, fresh] = [blocksOf("before"), blocksOf("after")];
  const successorOf = (block: Block): Block | undefined =>
    fresh.find(({ lines }) => block.lines.every((line) => lines.includes(line)));
  const passed = withOld.filter(isNamedPass);
  if (passed.length === 0)
    return old
      .filter((block) => !fresh.some(({ title }) => title === block.title) && !successorOf(block))
      .map(({ title }) => title);

  const blockOf = ({ id }: Outcome): Block | undefined =>
    highestFirst(
      old.filter(({ title }) => id.includes(title)),
      ({ title }) => title.length,
    )[0];
  const { gone } = compare({ outcomes: passed, isComplete: true }, { outcomes: withOwn, isComplete: true });
  const staying = new Set(surplus(passed, gone).map(blockOf));
  const newPasses = surplus(
    withOwn.filter(({ status }) => status === "passed"),
    passed,
  );
  const hasMoved = (outcome: Outcome): boolean => {
    const block = blockOf(outcome);
    // Where others of the same test stay, a row of its table has gone.
    const successor = block && !staying.has(block) ? successorOf(block) : undefined;
    return successor !== undefined && newPasses.some(({ id }) => id.includes(successor.title));
  };
  // A runner may number the rows of a table, and a new row then renames those after it.
  const onlyAdds = newPasses.length > gone.length && patch.filter(({ path }) => isTest(path)).every(keepsEveryLine);
  const isRenumbered = ({ id }: Outcome): boolean => {
    const isAlike = (other: Outcome): boolean => withoutNumbers(other.id) === withoutNumbers(id);
    return onlyAdds && newPasses.filter(isAlike).length >= gone.filter(isAlike).length;
  };
  return gone.filter((outcome) => !hasMoved(outcome) && !isRenumbered(outcome)).map(({ id }) => bareName(id));
}
