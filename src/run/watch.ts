import type { Machine } from "../core/machine";
import type { Progress } from "../hosts/headless";
import { Conversation } from "../journal/conversation";
import { readJournal } from "../journal/file";
import { fold } from "../journal/state";

/** For a host whose stream leaves subagents out: each call returns what the hook has recorded since the last. */
export function hookWatcher(machine: Machine, id: string, since: number): () => Progress[] {
  const conversation = new Conversation(machine, id);
  const shown = new Map<string, number>();
  return () =>
    [...fold(readJournal(conversation)).runs.values()]
      .filter(({ time }) => time >= since)
      .flatMap(({ run, agent }) => {
        const before = shown.get(run);
        const calls = conversation.callsOf(run);
        shown.set(run, calls.length);
        const steps = calls.slice(before).map((tool): Progress => ({ kind: "step", agent, tool, input: {} }));
        return before === undefined ? [{ kind: "agent", agent }, ...steps] : steps;
      });
}
