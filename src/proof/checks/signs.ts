import { unique } from "../../core/values";
import { Digest, type Failure } from "../../instruments/check/digest";
import type { CheckResult } from "../../instruments/check/result";
import { isTest, kindOf } from "../../instruments/files";

// A new failure may bear the name of an old one, or no name at all. It still leaves other signs in a red run.

export interface Signs {
  /** What failed, apart from single tests. */
  troubles: string[];
  /** For each failure that names test files, those files. */
  places: string[][];
}

export const CRASH = "a crash or an error outside any test";

const TROUBLES: [pattern: RegExp, describe: (name: string) => string][] = [
  [/^FAIL\t(\S+)/gm, (name) => `the package ${name}`],
  [/^error: .*to rerun pass `(.*)`/gm, (name) => `the target ${name}`],
  [/^!+ (_pytest\.outcomes\.Exit)/gm, () => CRASH],
];

const PATH = /(?<![\w@./-])[\w@./-]+\.[a-z]+\b/g;

const testFilesIn = ({ title, lines }: Failure): string[] =>
  ([title, ...lines].join("\n").match(PATH) ?? []).filter((path) => isTest(path) && kindOf(path) === "code");

export function signsIn(log: string): Signs {
  const { failures } = Digest.of(log);
  const named = TROUBLES.flatMap(([pattern, describe]) =>
    [...log.matchAll(pattern)].map(([, name = ""]) => describe(name)),
  );
  const crashes = failures.filter(({ fatal }) => fatal).map(() => CRASH);
  const places = failures.map(testFilesIn).filter((files) => files.length > 0);
  return { troubles: unique([...named, ...crashes]), places };
}

interface SignedRun {
  run: CheckResult;
  signs: Signs;
}

function worseCounts({ tests: now }: CheckResult, { tests: before }: CheckResult): string[] {
  if (!before) return [];
  if (!now) return ["the runner no longer reaches its end"];
  const more = now.failed - before.failed;
  return more > 0 && now.unit === before.unit ? [`${more} more failed`] : [];
}

/** What is worse with the patch than on the base, where the same tests fail on both. The most telling kind is given. */
export function newSigns(patched: SignedRun, base: SignedRun): string[] {
  const troubles = patched.signs.troubles.filter((each) => !base.signs.troubles.includes(each));
  if (troubles.length > 0) return troubles;
  const oldPlaces = new Set(base.signs.places.flat());
  const places = patched.signs.places.filter((files) => !files.some((file) => oldPlaces.has(file)));
  // An old failure that named no file may only have come to name one.
  if (places.length > 0 && oldPlaces.size > 0) return unique(places.map(([file]) => `a test in ${file}`));
  return worseCounts(patched.run, base.run);
}
