import type { Machine } from "../core/machine";
import { runsOf, tallyOf } from "../hook/contracts/runs";
import type { Progress } from "../hosts/headless";
import { sessionShelf } from "../journal/shelf";

/** For a host whose stream leaves subagents out: each call returns what the hook has recorded since the last. */
export function hookWatcher(machine: Machine, conversation: string, since: number): () => Progress[] {
  const shown = new Map<string, number>();
  return () =>
    runsOf(sessionShelf(machine, conversation))
      .filter(({ time }) => time >= since)
      .sort((a, b) => a.time - b.time)
      .flatMap(({ id, agent, shelf }) => {
        const before = shown.get(id);
        const calls = tallyOf(shelf, "calls");
        shown.set(id, calls.length);
        const steps = calls.slice(before).map((tool): Progress => ({ kind: "step", agent, tool, input: {} }));
        return before === undefined ? [{ kind: "agent", agent }, ...steps] : steps;
      });
}
