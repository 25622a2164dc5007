import type { CheckResult } from "./result";

export interface Repeated {
  runs: number;
  failures: number;
  /** One run of each kind of failure, the commonest first. */
  distinct: { count: number; run: CheckResult }[];
  last: CheckResult;
}

/** Two failures are of one kind if only their numbers differ. */
const kindOf = ({ result, failing, assertion }: CheckResult): string =>
  JSON.stringify([result, failing.toSorted(), assertion]).replace(/0x[\da-f]+|\d+(\.\d+)?/g, "0");

export async function repeatCheck(count: number, run: () => Promise<CheckResult>): Promise<Repeated> {
  const kinds = new Map<string, Repeated["distinct"][number]>();
  let failures = 0;
  for (let runs = 1; ; runs++) {
    const last = await run();
    if (last.result !== "passed") {
      failures++;
      kinds.getOrInsert(kindOf(last), { count: 0, run: last }).count++;
    }
    const isOver = runs >= count || ["interrupted", "missing", "no-tests"].includes(last.result);
    if (isOver) return { runs, failures, distinct: [...kinds.values()].sort((a, b) => b.count - a.count), last };
  }
}
