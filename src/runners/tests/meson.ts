import { resolve } from "node:path";
import { words } from "../../core/values";
import { commandAt, valueOfFlag, withoutOptions } from "../command";
import { junitOutcomesBelow } from "../formats/junit";
import type { Runner } from "../runner";
import { C_SOURCES, startsAs } from "../runner";

export const meson: Runner = {
  name: "Meson",
  kind: "suite",
  manifest: /^meson\.build$/,
  sources: C_SOURCES,
  selectors: ["--suite"],
  recognises: startsAs("meson test"),
  reporting: (command) => withoutOptions(command, "--maxfail"),
  results({ cwd, argv, began, log }) {
    if (!/^Ok: +\d/m.test(log)) return undefined;
    const logs = resolve(cwd, valueOfFlag(argv, "-C") ?? ".", "meson-logs");
    return { outcomes: junitOutcomesBelow(logs, "testlog*.junit.xml", began), isComplete: true };
  },
  usual({ folder, has }) {
    const lines = [...(has("build") ? [] : ["meson setup build"]), "meson test -C build --print-errorlogs"];
    return has("../meson.build") ? undefined : lines.map((line) => commandAt(folder, words(line)));
  },
};
