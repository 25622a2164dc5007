import type { Shelf } from "../../journal/shelf";

// Notes for whoever called a specialist. Hosts differ in when a hook can speak to the caller, so a note waits here for the
// first chance. A warning is worth stopping the caller for; news is only passed on where that costs no turn.

export function tellCaller(session: Shelf, urgency: "warning" | "news", note: string): void {
  session.append(`inbox.${urgency}`, `away-team: ${note}`);
}

export const takeWarnings = (session: Shelf): string | undefined => session.take("inbox.warning")?.trim();

export const takeNotes = (session: Shelf): string | undefined =>
  [takeWarnings(session), session.take("inbox.news")?.trim()].filter(Boolean).join("\n") || undefined;
