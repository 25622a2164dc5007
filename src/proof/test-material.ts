import { posix } from "node:path";
import { folderOf, isTest, kindOf, nameOf, stemOf } from "../core/files";
import { escapeRegExp } from "../core/quote";
import { contentText, type FileChange } from "../patch/content";
import type { Tree } from "./tree";

// Whether a changed file says what is tested, so that changing it can make a test pass with nothing mended.

const RUNNER_SETTINGS = [
  /^(jest|vitest|karma|playwright|cypress|ava)\.(conf|config|setup|workspace)[\w.]*$/,
  /^(\.mocharc\.\w+|pytest\.(ini|toml)|tox\.ini|noxfile\.py|\.rspec|phpunit\.xml(\.dist)?|nextest\.toml)$/,
  /\.(snap|runsettings)$/,
  /^\.env[.-]test(ing)?(\.\w+)?$|^\.?test(ing)?\.env$/,
];
const DEFINES_TESTS =
  /\b(test|it|describe|suite|TEST(_\w+)?)(\.\w+)* ?[('"]|\bdef test|\bfunction test|\bfunc Test|#\[test\]|@Test\b|\[(Fact|Test|Theory)\b|^assert\b/m;
const NOT_THE_PRODUCT = /(^|\/)(scripts?|bench\w*|examples?|tools|docs?)\/|\.config\.\w+$/;
const INTERPRETER = /^((ba|z|da)?sh|node|bun|deno|tsx|python[\d.]*|ruby|perl|php|pwsh)$/;
const SUPPORT =
  /(^|\/)(__mocks__|mocks?|_?_?fixtures_?_?|golden|test[-_]?(utils?|helpers?|support|data)|testutils?)[/.]|(^|\/)x?t\/.*\.t$/i;
const CASES =
  /(?<!(^|\/)(package|composer|manifest|tsconfig|requirements))\.(jsonl?|[ct]sv|txt|ya?ml|golden|expected|out)$/;
const ASSERTS = /\bassert|\bexpect|\bFAIL/;

export const holdsTests = (text: string): boolean => DEFINES_TESTS.test(text) || /\(["']node:test["']\)\(/.test(text);

export const definesTests = ({ before, after }: FileChange): boolean => holdsTests(contentText(after ?? before));

/** Code that is only named like a test, such as a tool's `test` command: the product imports it. */
function isProductCode(change: FileChange, tree: Tree): boolean {
  const { path } = change;
  if (kindOf(path) !== "code" || !change.before || definesTests(change)) return false;
  const importers = (reference: string, folder?: string): string[] =>
    tree.matching(`(import|require|from|use|include)\\b.*${reference}\\b`, folder);
  const stem = escapeRegExp(stemOf(path));
  const folder = folderOf(path);
  // Tests often mirror the product's folders. An import of that name then means the product's own file.
  const isNamesake = (file: string): boolean =>
    !isTest(file) && file !== path && stemOf(file) === stemOf(path) && nameOf(folderOf(file)) === nameOf(folder);
  if (folder && tree.files().some(isNamesake)) return false;
  return [
    ...(folder ? importers(`\\b${escapeRegExp(nameOf(folder))}[./:]+${stem}`) : []),
    ...importers(`[ '"]\\./?${stem}`, folder),
  ].some((file) => kindOf(file) === "code" && !isTest(file) && !NOT_THE_PRODUCT.test(file));
}

/** Data that a test already read, and that nothing else names. */
function isReadOnlyByTests({ path, before }: FileChange, tree: Tree): boolean {
  if (!before || !CASES.test(path)) return false;
  const readers = tree.onceHolding(nameOf(path)).filter((file) => file !== path && kindOf(file) !== "prose");
  return readers.length > 0 && readers.every(isTest);
}

export interface CommandPaths {
  /** The files that the command runs as scripts, and those that a package script or a Makefile may run for it. */
  scripts: string[];
  indirect: string[];
  named: string[];
}

export function pathsOfCommand(command: string[], folder: string, tree: Tree): CommandPaths {
  const wordsOf = (text: string): string[] => text.split(/[\s'"]+/);
  const pathOf = (word: string): string =>
    word.startsWith(`${tree.path}/`)
      ? word.slice(tree.path.length + 1)
      : posix.join(folder, word.replace(/::.*|^@|;$/, ""));
  const startsProgram = (before: string | undefined): boolean =>
    before === undefined || /[;&|]$/.test(before) || INTERPRETER.test(nameOf(before));
  const scriptsIn = (all: string[]): string[] => {
    const operands = all.filter((word) => !word.startsWith("-"));
    return operands.filter((_word, at) => startsProgram(operands[at - 1])).map(pathOf);
  };
  const words = wordsOf(command.join(" "));
  const recipes = Object.entries({ "package.json": /^(p?npm|yarn|bun)$/, Makefile: /^make$/ })
    .filter(([, runner]) => words.some((word) => runner.test(word)))
    .map(([name]) => tree.read(posix.join(folder, name)).replace(/\n\t@?|": *"/g, "; "));
  return { scripts: scriptsIn(words), indirect: scriptsIn(wordsOf(recipes.join("\n"))), named: words.map(pathOf) };
}

export function isTestMaterial(change: FileChange, { scripts, indirect }: CommandPaths, tree: Tree): boolean {
  const { path, before } = change;
  if (RUNNER_SETTINGS.some((name) => name.test(nameOf(path))) || scripts.includes(path)) return true;
  if (indirect.includes(path) && ASSERTS.test(contentText(before))) return true;
  return isTest(path) || SUPPORT.test(path) ? !isProductCode(change, tree) : isReadOnlyByTests(change, tree);
}
