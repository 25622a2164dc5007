import type { Outcome, Results } from "../results";

const RESULT = /^(?<indent> *)(?<not>not )?ok \d+ ?(?<dash>- )?(?<name>.*?)(?: # (?<note>.*))?$/;
const PLAN = /^1\.\.(\d+)/gm;

/** The Test Anything Protocol. Undefined for a log that holds none. */
export function tapResults(log: string): Results | undefined {
  const plans = [...log.matchAll(PLAN)].map(([, count]) => Number(count));
  const hasVersion = /^TAP version \d/m.test(log);
  if (!hasVersion && plans.length === 0) return undefined;
  const outcomes: Outcome[] = [];
  let heading = "";
  let atTop = 0;
  let open: Outcome | undefined;
  for (const line of log.split("\n")) {
    const { indent, not, dash, name, note = "" } = RESULT.exec(line.slice(0, 2000))?.groups ?? {};
    if (name === undefined) {
      if (hasVersion && line.startsWith("# ")) heading = `${line.slice(2)}: `;
      if (open && /^[ #]/.test(line)) open.message += `${line}\n`;
      continue;
    }
    if (!indent) atTop++;
    const ran = not ? "failed" : "passed";
    // tape gives a result for each assertion, mostly with one stock text, below a comment that names the test.
    const outcome: Outcome = {
      id: dash ? name : heading + name,
      status: /^(skip|todo)/i.test(note) ? "skipped" : ran,
      message: "",
    };
    outcomes.push(outcome);
    open = outcome.status === "failed" ? outcome : undefined;
  }
  const planned = plans.reduce((sum, count) => sum + count, 0);
  return { outcomes, isComplete: plans.length > 0 && atTop >= planned && !/^Bail out!/m.test(log) };
}
