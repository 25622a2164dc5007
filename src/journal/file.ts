import { closeSync, writeSync } from "node:fs";
import * as v from "valibot";
import { UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { writtenAt } from "../core/read";
import type { Parsed } from "../core/record";
import { optionalText, readRecords } from "../core/record";
import { removeTree } from "../core/write";
import { Conversation } from "./conversation";
import type { JournalEvent, Timed } from "./events";
import { eventSchema } from "./events";

// A journal has one line for each step, written by one append. A line that depends on what came before carries its
// place in the order. Of two lines that claim one place the first counts, and the other's writer decides again. So there
// is no lock for a killed hook to leave, and a torn line is no line.

const KEEP_MS = 14 * 24 * 3600_000;

const lineSchema = v.object({
  version: v.literal(1),
  time: v.number(),
  events: v.array(eventSchema),
  place: v.optional(v.number()),
  writer: optionalText,
});

type Line = Parsed<typeof lineSchema>;

function linesOf({ journal }: Conversation): Line[] {
  let places = 0;
  return readRecords(journal, lineSchema).filter(({ place }) => place === undefined || (place === places && ++places));
}

const eventsIn = (lines: Line[]): Timed[] =>
  lines.flatMap(({ time, events }) => events.map((event) => ({ ...event, time })));

export const readJournal = (conversation: Conversation): Timed[] => eventsIn(linesOf(conversation));

function write(conversation: Conversation, line: Line): void {
  const bytes = Buffer.from(`\n${JSON.stringify(line)}\n`);
  const file = conversation.open(conversation.journal);
  try {
    if (writeSync(file, bytes) < bytes.length) throw new UserError(`there is no room to write ${conversation.journal}`);
  } finally {
    closeSync(file);
  }
}

/** For events that hold whatever came before. */
export const append = (conversation: Conversation, ...events: JournalEvent[]): void =>
  write(conversation, { version: 1, time: Date.now(), events });

/** Appends what `decide` makes of the journal, as if no other process ran meanwhile. */
export function transact<T extends { events: JournalEvent[] }>(
  conversation: Conversation,
  decide: (past: Timed[], now: number) => T,
): T {
  const writer = Math.random().toString(36).slice(2);
  for (let lines = linesOf(conversation); ; ) {
    const time = Date.now();
    const decision = decide(eventsIn(lines), time);
    if (decision.events.length === 0) return decision;
    const place = lines.filter((line) => line.place !== undefined).length;
    // A line that could not be read back would be written again for ever.
    write(conversation, v.parse(lineSchema, { version: 1, time, place, writer, events: decision.events }));
    lines = linesOf(conversation);
    if (lines.some((line) => line.writer === writer)) return decision;
  }
}

export function pruneConversations(machine: Machine): void {
  for (const { journal, folder } of Conversation.all(machine))
    if (Date.now() - (writtenAt(journal) || writtenAt(folder)) > KEEP_MS) removeTree(folder);
}
