import { numberOf, parseLine, textOf } from "../../core/values";
import type { Shelf } from "../../journal/shelf";

export interface Run {
  id: string;
  shelf: Shelf;
  agent: string;
  pool: string | undefined;
  time: number;
  isOpen: boolean;
}

/** The specialists that have started in a conversation. */
export function runsOf(session: Shelf): Run[] {
  const all = session.within("runs");
  return all.names().flatMap((id) => {
    const shelf = all.within(id);
    const start = parseLine(shelf.read("start") ?? "");
    const agent = textOf(start?.agent);
    return agent
      ? { id, shelf, agent, pool: textOf(start?.pool), time: numberOf(start?.time), isOpen: !shelf.has("end") }
      : [];
  });
}

/** The fullest of the tallies that each hook line kept. */
export const tallyOf = (run: Shelf, kind: "calls" | "denials" | "retries"): string[] =>
  run
    .names()
    .filter((name) => name.startsWith(`${kind}.`))
    .map((name) => run.lines(name))
    .sort((a, b) => b.length - a.length)[0] ?? [];
