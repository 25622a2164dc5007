import { sumOf, unique } from "../../core/values";
import { failedAside, notLoaded, type Outcome, type Results, unnamedPasses } from "../results";

const FAILURE = /^={70}\n(?:FAIL|ERROR): (\S+ \([\w.]+\))(.*)\n([\s\S]*?)(?=^={70}$|^-{70}\nRan )/gm;
/** With -v. A test's docstring may come between its name and its result. */
const STARTED = /^(\w+ \([\w.]+\))(?:\n.*?)?? \.\.\. (skipped)?/gm;
const NO_TEST = /^(setUp|tearDown)(Class|Module) /;

function failuresOf(log: string): Outcome[] {
  const seen = new Set<string>();
  return [...log.matchAll(FAILURE)].flatMap(([, id = "", subtest, message = ""]): Outcome[] => {
    if (id.includes("loader._FailedTest")) return [notLoaded(id.split(" ")[0], message)];
    if (NO_TEST.test(id)) return [failedAside(id, message)];
    const own: Outcome[] = seen.has(id) ? [] : [{ id, status: "failed", message }];
    seen.add(id);
    return subtest ? [...own, failedAside(id + subtest.replace(/0x[\da-f]+/g, ""), message)] : own;
  });
}

/** What Python's unittest prints. Undefined for a log that holds no summary of it. */
export function unittestResults(log: string): Results | undefined {
  const summaries = [...log.matchAll(/^Ran (\d+) tests? in .*\n\n(?:OK|FAILED|NO TESTS)(?:.*skipped=(\d+))?/gm)];
  if (summaries.length === 0) return undefined;
  const failures = failuresOf(log);
  const failed = unique(
    failures
      .filter(({ id, isAside, status }) => status === "not loaded" || !(isAside || NO_TEST.test(id)))
      .map(({ id }) => id),
  );
  const others = [...log.matchAll(STARTED)]
    .filter(([, id = ""]) => !failed.includes(id) && !id.includes("_FailedTest") && !NO_TEST.test(id))
    .map(([, id = "", skipped]): Outcome => ({ id, status: skipped ? "skipped" : "passed", message: "" }));
  const passed = sumOf(summaries, ([, ran, skipped = 0]) => Number(ran) - Number(skipped)) - failed.length;
  return { outcomes: [...failures, ...(others.length > 0 ? others : unnamedPasses(passed))], isComplete: true };
}
