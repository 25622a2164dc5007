import { posix } from "node:path";
import { UserError } from "../../core/errors";
import { splitNul, tryGit } from "../../core/git";
import { escapeRegExp } from "../../core/quote";
import { folderOf, isTest, kindOf, nameOf, stemOf } from "../../instruments/files";
import { type Content, contentText, type FileChange, type Patch, withText } from "../content";
import { withNewTests } from "./inline";

// Which part of a patch is the fix. Only the fix is taken away, so all that says what is tested must be on the other side.

const RUNNER_SETTINGS =
  /(^|\/)((jest|vitest|karma|playwright|cypress|ava)\.(conf|config|setup|workspace)[\w.]*|\.mocharc\.\w+|pytest\.(ini|toml)|tox\.ini|noxfile\.py|\.rspec|phpunit\.xml(\.dist)?|nextest\.toml|[^/]+\.(snap|runsettings))$/;
const BUILD_FILE =
  /(^|\/)((GNU)?[Mm]akefile(\.\w+)?|CMakeLists\.txt|[^/]+\.(cmake|mk|[cf]sproj)|meson\.build|BUILD(\.bazel)?|pom\.xml|build\.gradle(\.kts)?|Rakefile|[Jj]ustfile|Cargo\.toml)$/;
const DEFINES_TESTS =
  /\b(test|it|describe|suite|TEST(_\w+)?)(\.\w+)* ?[('"]|\bdef test|\bfunction test|\bfunc Test|#\[test\]|@Test\b|\[(Fact|Test|Theory)\b|^assert\b/m;
const NOT_THE_PRODUCT = /(^|\/)(scripts?|bench\w*|examples?|tools|docs?)\/|\.config\.\w+$/;
const INTERPRETER = /^((ba|z|da)?sh|node|bun|deno|tsx|python[\d.]*|ruby|perl|php|pwsh)$/;

export interface Naming {
  command: string[];
  /** Where the command runs, from the top of the tree. */
  folder: string;
  /** Paths from the top of the tree. A folder names all in it. */
  fix: string[];
  tests: string[];
}

/** A file of the fix, and what stands in its place without the fix. */
export interface Withheld extends FileChange {
  without: Content | null;
}

export interface Split {
  fix: Withheld[];
  /** Build files may add a test as well as mend something. They stay on both sides unless that shows no bug. */
  build: Withheld[];
  tests: FileChange[];
}

export const isNamed = (path: string, names: string[]): boolean =>
  names.some((name) => name === "" || path === name || path.startsWith(`${name}/`));

const definesTests = ({ before, after }: FileChange): boolean => DEFINES_TESTS.test(contentText(after ?? before));

/** Code that is only named like a test, such as a tool's `test` command: the product imports it. */
function isProductCode(change: FileChange, tree: string): boolean {
  const { path } = change;
  if (kindOf(path) !== "code" || !change.before || definesTests(change)) return false;
  const importers = (reference: string, ...within: string[]): string[] =>
    splitNul(tryGit(tree, "grep", "-lzE", `(import|require|from|use|include)\\b.*${reference}\\b`, "--", ...within));
  const stem = escapeRegExp(stemOf(path));
  const folder = folderOf(path);
  return [
    ...(folder ? importers(`\\b${escapeRegExp(nameOf(folder))}[./:]+${stem}`) : []),
    ...importers(`[ '"]\\./?${stem}`, `:(glob)${folder ? `${folder}/` : ""}*`),
  ].some((file) => kindOf(file) === "code" && !isTest(file) && !NOT_THE_PRODUCT.test(file));
}

/** The files that a command runs as scripts, and all the paths that it names. */
function pathsOfCommand({ command, folder }: Naming, tree: string): { scripts: string[]; named: string[] } {
  const words = command.join(" ").split(/[\s'"]+/);
  const pathOf = (word: string): string =>
    word.startsWith(`${tree}/`) ? word.slice(tree.length + 1) : posix.join(folder, word.replace(/::.*/, ""));
  const isScript = (at: number): boolean =>
    at === 0 || /[;&|]$/.test(words[at - 1] ?? "") || INTERPRETER.test(nameOf(words[at - 1] ?? ""));
  return { scripts: words.filter((_word, at) => isScript(at)).map(pathOf), named: words.map(pathOf) };
}

function mentions(changes: FileChange[], path: string): boolean {
  const name = kindOf(path) === "code" ? stemOf(path) : nameOf(path);
  const pattern = new RegExp(`(?<!\\w)${escapeRegExp(name)}(?!\\w)`, "i");
  return changes.some((change) => change.path !== path && pattern.test(contentText(change.after)));
}

function withheld(change: FileChange, command: string): Withheld {
  const { path, before, after } = change;
  if (!before || !after || before.mode === "120000") return { ...change, without: before };
  const text = withNewTests(path, contentText(before), contentText(after), command);
  return { ...change, without: text === contentText(before) ? before : withText(before, text) };
}

const isAllTests = ({ without, after }: Withheld): boolean =>
  without?.mode === after?.mode &&
  without?.data !== undefined &&
  contentText(without).trimEnd() === contentText(after).trimEnd();

export function splitPatch(patch: Patch, naming: Naming, tree: string): Split {
  const { scripts, named } = pathsOfCommand(naming, tree);
  const isNamedFix = ({ path }: FileChange): boolean => isNamed(path, naming.fix);
  const countsAsTest = (change: FileChange): boolean => {
    const { path } = change;
    if (isNamed(path, naming.tests)) return true;
    if (naming.fix.includes(path) && isTest(path) && definesTests(change))
      throw new UserError(`${path} holds tests, so it cannot be the fix: a changed test proves nothing.`);
    if (naming.fix.includes(path)) return false;
    return RUNNER_SETTINGS.test(path) || scripts.includes(path) || (isTest(path) && !isProductCode(change, tree));
  };
  const plain = patch.filter(countsAsTest);
  const rest = patch.filter((change) => !plain.includes(change));
  const changedCode = rest.filter(({ path, before }) => before && kindOf(path) !== "prose" && !BUILD_FILE.test(path));
  const isHelper = (change: FileChange): boolean =>
    !change.before &&
    !isNamedFix(change) &&
    (named.includes(change.path) || mentions(plain, change.path)) &&
    !mentions(changedCode, change.path);
  const helpers = rest.filter(isHelper);
  const candidates = rest
    .filter((change) => !helpers.includes(change) && (naming.fix.length === 0 || isNamedFix(change)))
    .map((change) => withheld(change, naming.command.join(" ")));
  const fix = candidates.filter((change) => !isAllTests(change));
  const isBuild = ({ path }: FileChange): boolean => BUILD_FILE.test(path) && !naming.fix.includes(path);
  return {
    fix: fix.filter((change) => !isBuild(change)),
    build: fix.filter(isBuild),
    tests: [...plain, ...helpers, ...candidates.filter(isAllTests)],
  };
}
