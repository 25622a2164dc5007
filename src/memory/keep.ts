import * as v from "valibot";
import { agentNamed, projectCatalog } from "../catalog/load";
import { UserError } from "../core/errors";
import type { Parsed } from "../core/record";
import { optionalText } from "../core/record";
import { redactCounting } from "../core/redact";
import { oneLine, plural } from "../core/values";
import { appendNotes, changingNotes, MAX_NOTE_LENGTH } from "./notebook";
import { defaultKind, memoryFolder, NOTE_KINDS, TEAM } from "./notes";

export const newNoteSchema = v.object({
  agent: optionalText,
  kind: v.optional(v.picklist(NOTE_KINDS)),
  text: v.string(),
});

export const ownerNamed = (root: string, given = TEAM): string =>
  given.toLowerCase() === TEAM ? TEAM : agentNamed([...projectCatalog(root).agents.values()], given).name;

/** Keeps a note, without its secrets, and says so. */
export async function keepNote(root: string, given: Parsed<typeof newNoteSchema>): Promise<string> {
  const owner = ownerNamed(root, given.agent);
  const { text, count } = redactCounting(given.text);
  const note = { owner, kind: given.kind ?? defaultKind(owner), text: oneLine(text) };
  if (note.text.length > MAX_NOTE_LENGTH)
    throw new UserError(
      `A note holds at most ${MAX_NOTE_LENGTH} characters, and this has ${note.text.length}. Shorten it, or split it.`,
    );
  const added = await changingNotes(root, () => appendNotes(root, memoryFolder(root), [note]));
  return `${added ? "Noted" : "Already noted"} for ${owner}.${count > 0 ? ` Redacted ${plural(count, "secret")}.` : ""}`;
}
