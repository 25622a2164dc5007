import { posix } from "node:path";
import { splitNul, tryGit } from "../../core/git";
import { commandText, quoteShell } from "../../core/quote";
import { unique } from "../../core/values";
import { isHandWritten, isTest, kindOf, sourceText, stemOf, subjectOf } from "../../instruments/files";
import { extensionOf } from "../../instruments/syntax/grammars";
import { inFolder, testCommand } from "../../instruments/test-command";
import type { Naming } from "../../store/proof";
import { holdsTests } from "../test-material";

const MAX_FILES = 8;
const MAX_COMMANDS = 3;
const END_TO_END = /(^|[/._-])(e2e|end-to-end|cypress|playwright|acceptance)([/._-]|$)/i;
/** Files whose runners take several of them in one call. */
const GOES_IN_BATCHES = /\.([cm]?[jt]sx?|py|go|exs)$|_spec\.rb$/;

export const isTestFile = (root: string, path: string): boolean =>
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
  const subjects = new Set(sources.map(subjectOf));
  const named = oldFiles.filter((path) => isTest(path) && subjects.has(subjectOf(path)));
  const known = new Set(oldFiles);
  return unique([...changed, ...named, ...importersOf(root, sources)])
    .values()
    .filter((path) => known.has(path) && !END_TO_END.test(path) && isTestFile(root, path))
    .take(MAX_FILES)
    .toArray();
}

/** The manifests' commands for these test files, with as many files in each as its runner takes. */
export function commandsFor(root: string, files: string[], tests: string[]): string[] {
  const batches = new Map<string, string[]>();
  for (const test of tests) {
    const command = testCommand(root, files, test, test);
    if (!command) continue;
    const [, start = "", last = ""] = /^(.*) ('[^']*'|\S+)$/.exec(command) ?? [];
    const namesFile = last.includes(stemOf(test)) || last.startsWith("./");
    if (GOES_IN_BATCHES.test(test) && namesFile) batches.getOrInsert(start, []).push(last);
    else batches.set(command, []);
  }
  return [...batches].slice(0, MAX_COMMANDS).map(([start, names]) => [start, ...unique(names)].join(" "));
}

/** Where no manifest gives a command that runs: the patch's own command, with each of these files in place of its test. */
export function commandsLike({ command, folder }: Naming, tests: string[]): string[] {
  const line = commandText(command);
  const fileIn = (word: string): string => word.replace(/::.*/, "");
  const own = line.split(" ").findLast((word) => isTest(fileIn(word)) && extensionOf(fileIn(word)));
  if (!own || line.startsWith("cd ")) return [];
  const running = (test: string): string =>
    line.replace(own, () => quoteShell(posix.relative(`/${folder}`, `/${test}`)));
  const alike = tests.filter((test) => extensionOf(test) === extensionOf(fileIn(own)));
  return alike.slice(0, MAX_COMMANDS).map((test) => inFolder(folder, running(test)));
}

/** What a manifest puts before a runner, to get the copy of it that the project's package manager installed. */
const LAUNCHER = /(?<=^|&& )(bundle exec |vendor\/bin\/|(?:uv|poetry|pdm) run )/;

/** A command with the machine's own runner, if the patch's test did without the project's launcher too. */
export function withoutLauncher(line: string, { command }: Pick<Naming, "command">): string | undefined {
  const launcher = LAUNCHER.exec(line)?.[0];
  if (!launcher || commandText(command).includes(launcher)) return undefined;
  return line.replace(LAUNCHER, "");
}
