import { sumOf } from "../../core/values";
import type { Contents } from "../../patch/content";
import { findingsInLog } from "../../runners/formats/findings";
import { failedAside, WHOLE } from "../../runners/results";
import type { Runner } from "../../runners/runner";
import { lastWordsOf } from "../../runners/unknown";
import type { Place, Run } from "../execute";
import { execute } from "../execute";
import { keyOfCommand } from "../own-test";
import type { Check } from "./check";

/** A place whose files can be set to one side of a patch. A checkout's cannot, so there nothing can be compared. */
export interface Stage extends Place {
  reset?(files: Contents): void;
}

/** A check's run, or the step before it that failed. */
export type Tried = { run: Run; blockedBy?: undefined } | { run?: undefined; blockedBy: Check };

/** Most linters that we do not know still print `FILE:LINE: MESSAGE`. */
const ANY_CHECKER: Runner = {
  name: "a checker",
  kind: "lint",
  recognises: () => false,
  reporting: (command) => command,
  results: (ran) => findingsInLog(ran) ?? { outcomes: [failedAside(WHOLE, lastWordsOf(ran.log))], isComplete: true },
};

/** Runs checks on the sides of a patch. On one visit to a side, no step runs twice. */
export class Bench {
  private side: Contents | undefined;
  private done = new Map<string, Run>();

  constructor(readonly stage: Stage) {}

  /** Makes the next run start from a fresh state. */
  leave(): void {
    this.side = undefined;
  }

  /** How long the steps before a check took, which every further run of it costs too. */
  secondsBefore({ needs }: Check): number {
    return sumOf(needs, ({ command }) => this.done.get(keyOfCommand(command))?.seconds ?? 0);
  }

  private async once({ command, kind }: Check, seconds: number): Promise<Run> {
    const otherwise = kind === "lint" || kind === "types" ? ANY_CHECKER : undefined;
    const run = this.done.get(keyOfCommand(command)) ?? (await execute(command, this.stage, { seconds, otherwise }));
    this.done.set(keyOfCommand(command), run);
    return run;
  }

  async run(side: Contents, check: Check, seconds: number): Promise<Tried> {
    if (side !== this.side) {
      this.stage.reset?.(side);
      this.side = side;
      this.done = new Map();
    }
    for (const need of check.needs)
      if ((await this.once(need, seconds)).result !== "passed") return { blockedBy: need };
    return { run: await this.once(check, seconds) };
  }
}
