import type { HookVerdict } from "../core/event";
import { PRODUCT } from "../core/roles";
import type { JournalEvent, Urgency } from "../journal/events";
import type { State } from "../journal/state";

// Hosts differ in when a hook can speak to the lead, so a note waits in the journal for the first chance.

/** All that we say in a conversation starts so, which tells it from the user's words. */
export const OUR_VOICE = `${PRODUCT}: `;
export const AS_BLOCKED = " Treat it as Blocked.";

/** A note without what only a lead needs. */
export const noteForUser = (text: string): string => text.replace(OUR_VOICE, "").replace(AS_BLOCKED, "");

export const noteOf = (urgency: Urgency, text: string): JournalEvent => ({
  type: "note",
  urgency,
  text: OUR_VOICE + text,
});

/** The waiting notes, with any that `fresh` adds, and the event that says that they were told. */
export function takeNotes(
  { notes }: State,
  urgencies: Urgency[],
  fresh: JournalEvent[] = [],
): { text: string; events: JournalEvent[] } {
  const all = [...notes, ...fresh.filter((event) => event.type === "note")];
  const text = urgencies
    .flatMap((urgency) => all.filter((note) => note.urgency === urgency).map((note) => note.text))
    .join("\n");
  return { text, events: text ? [{ type: "told", urgencies }] : [] };
}

export function say(...parts: (string | undefined)[]): HookVerdict | undefined {
  const text = parts.filter(Boolean).join("\n\n");
  return text ? { kind: "context", text } : undefined;
}
