import { posix } from "node:path";
import { extensionOf, isHandWritten, isTest, kindOf, sourceText, stemOf, testedName } from "../../core/files";
import { splitNul, tryGit } from "../../core/git";
import { unique } from "../../core/values";
import type { Command } from "../../runners/command";
import { typedCommands } from "../../steps/shell";
import type { Naming } from "../../store/proof";
import { holdsTests } from "../test-material";

const MAX_FILES = 8;
const MAX_COMMANDS = 3;
const END_TO_END = /(^|[/._-])(e2e|end-to-end|cypress|playwright|acceptance)([/._-]|$)/i;

const isTestFile = (root: string, path: string): boolean =>
  isTest(path) && kindOf(path) === "code" && isHandWritten(path) && holdsTests(sourceText(root, path));

function importersOf(root: string, sources: string[]): string[] {
  const patterns = sources.flatMap((path) => [
    "-e",
    `(import|require|from|use|include)\\b.*\\b${stemOf(path).replace(/\W/g, ".")}\\b`,
  ]);
  return patterns.length > 0 ? splitNul(tryGit(root, "grep", "-lzE", ...patterns)) : [];
}

/** The old test files closest to a change: those that it edits, those named after its files, and those that import them. */
export function nearestTests(root: string, oldFiles: string[], changed: string[]): string[] {
  const sources = changed.filter((path) => !isTest(path) && kindOf(path) === "code").slice(0, 20);
  const subjects = new Set(sources.map(testedName));
  const named = oldFiles.filter((path) => isTest(path) && subjects.has(testedName(path)));
  const known = new Set(oldFiles);
  return unique([...changed, ...named, ...importersOf(root, sources)])
    .values()
    .filter((path) => known.has(path) && !END_TO_END.test(path) && isTestFile(root, path))
    .take(MAX_FILES)
    .toArray();
}

/** Where the project has no suite that runs: the patch's own command, with each of these files in place of its test. */
export function commandsLike({ command, folder }: Naming, tests: string[]): Command[][] {
  const own = typedCommands(command, folder);
  const last = own.at(-1);
  const fileIn = (word: string): string => word.replace(/::.*/, "");
  const at =
    last?.argv.findLastIndex((word) => isTest(fileIn(word)) && extensionOf(fileIn(word)) && !/\s/.test(word)) ?? -1;
  if (!last || at < 0) return [];
  const alike = tests.filter((test) => extensionOf(test) === extensionOf(fileIn(last.argv[at] ?? "")));
  const running = (test: string): Command => ({
    ...last,
    argv: last.argv.with(at, posix.relative(`/${last.folder}`, `/${test}`)),
  });
  return alike.slice(0, MAX_COMMANDS).map((test) => [...own.slice(0, -1), running(test)]);
}
