import { words } from "../../core/values";
import { commandAt, withFlags, withoutSwitches } from "../command";
import type { Outcome, Results } from "../results";
import { failedAside, isFailure } from "../results";
import type { Runner } from "../runner";
import { startsAs } from "../runner";
import { lastWordsOf } from "../unknown";

const STATUSES: Record<string, Outcome["status"]> = { ok: "passed", FAILED: "failed", ignored: "skipped" };
const TARGET_START = /^(?= +(?:Running|Doc-tests) )/m;
const RESULT = /^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ok|FAILED|ignored)/gm;

/** One program of tests: a library's own, a file under `tests`, or the examples in its docs. */
function resultsOfTarget(log: string): Results {
  const target = /^ +(?:Running (?:unittests )?(\S+)|Doc-tests (\S+))/.exec(log)?.slice(1).find(Boolean) ?? "";
  const printed = new Map(
    [...log.matchAll(/^---- (.*) stdout ----\n([\s\S]*?)(?=^---- |^failures:$)/gm)].map(([, name, text]) => [
      name,
      text,
    ]),
  );
  const outcomes = [...log.matchAll(RESULT)].map(
    ([, name = "", status = ""]): Outcome => ({
      id: `${target}::${name.replace(/ \(line \d+\)$/, "")}`,
      status: STATUSES[status] ?? "failed",
      message: printed.get(name) ?? "",
    }),
  );
  const isUnexplained = /^error: .*to rerun pass/m.test(log) && !outcomes.some(isFailure);
  const hasDied = isUnexplained || (/^running \d+ test/m.test(log) && !/^test result: /m.test(log));
  return {
    outcomes: hasDied ? [...outcomes, failedAside(`the target ${target}`, lastWordsOf(log))] : outcomes,
    isComplete: !hasDied,
  };
}

/** Cargo's own report needs a nightly compiler, so its text is read. */
export const cargoTest: Runner = {
  name: "cargo test",
  kind: "suite",
  manifest: /^Cargo\.toml$/,
  sources: /\.rs$/,
  testsInSources: true,
  selectors: words(
    "--test --lib --doc --bin --bins --tests --all-targets -p --package --no-default-features --target --release --no-run",
  ),
  recognises: startsAs("cargo test"),
  reporting: (command) =>
    withFlags(withoutSwitches(command, "-q", "--quiet", "--no-fail-fast", "--nocapture"), "--no-fail-fast"),
  results({ log }) {
    const each = log
      .split(TARGET_START)
      .filter((part) => TARGET_START.test(part) && !/^ +Running `\S*rustc /.test(part))
      .map(resultsOfTarget);
    return each.length > 0
      ? { outcomes: each.flatMap(({ outcomes }) => outcomes), isComplete: each.every(({ isComplete }) => isComplete) }
      : undefined;
  },
  usual: ({ folder, read }) => [
    commandAt(folder, ["cargo", "test", ...(/^\[workspace\]/m.test(read("Cargo.toml")) ? ["--workspace"] : [])]),
  ],
  narrowed(command, files, { read }) {
    const targets = files.map((file) => /^tests\/([^/]+?)(\.rs$|\/main\.rs$)/.exec(file)?.[1] ?? "");
    if (targets.every(Boolean)) return withFlags(command, ...targets.flatMap((target) => ["--test", target]));
    const [only = "", other] = files;
    const module = only.replace(/^src\/|(^|\/)?(lib|main|mod)\.rs$|\.rs$/g, "").replaceAll("/", "::");
    return !other && module && only.startsWith("src/") && read(only).includes("#[test]")
      ? withFlags(command, module)
      : undefined;
  },
};
