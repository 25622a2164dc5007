import { folderOf, stemOf } from "../../core/files";
import { words } from "../../core/values";
import { commandAt, withFlags, withoutSwitches } from "../command";
import { junitOutcomes } from "../formats/junit";
import { notLoaded } from "../results";
import type { Runner } from "../runner";
import { C_SOURCES, startsAs } from "../runner";
import { lastWordsOf } from "../unknown";

export const ctest: Runner = {
  name: "CTest",
  kind: "suite",
  manifest: /^CMakeLists\.txt$/,
  sources: C_SOURCES,
  selectors: ["-R", "-L"],
  recognises: startsAs("ctest"),
  reporting: (command, file) => withFlags(withoutSwitches(command, "--stop-on-failure"), "--output-junit", file),
  results({ file, log }) {
    const outcomes = junitOutcomes(file);
    // A program that was not built counts as skipped in the report.
    const unbuilt = [...log.matchAll(/^\t *\d+ - (.+) \(Not Run\)/gm)].map(([, name]) =>
      notLoaded(name, lastWordsOf(log)),
    );
    return outcomes && { outcomes: [...outcomes, ...unbuilt], isComplete: true };
  },
  usual({ folder, has, read }) {
    if (has("../CMakeLists.txt") || !/\bproject\s*\(/i.test(read("CMakeLists.txt"))) return undefined;
    const configure = has("build/CMakeCache.txt") ? [] : ["cmake -S . -B build"];
    return [...configure, "cmake --build build", "ctest --test-dir build --output-on-failure"].map((line) =>
      commandAt(folder, words(line)),
    );
  },
  narrowed(command, files, { read }) {
    const isDeclared = (file: string): boolean =>
      new RegExp(`add_test\\s*\\(\\s*(NAME\\s+)?${RegExp.escape(stemOf(file))}\\b`, "i").test(
        read(`${folderOf(file) || "."}/CMakeLists.txt`),
      );
    return files.every(isDeclared) ? withFlags(command, "-R", files.map(stemOf).join("|")) : undefined;
  },
};
