import { UserError } from "../core/errors";
import { projectRoot } from "../core/read";
import { printable } from "../core/values";
import { readBills } from "../cost";
import { findConversation, storyOf } from "../journal/story";
import { costLines } from "./bills";
import { command, JSON_FLAG } from "./command";
import { localTime, print, printJson, table } from "./terminal";

export const log = command({
  summary: "Tell one conversation's story: who ran, denials, reports, proofs, gates and cost",
  operands: "[ID]",
  flags: JSON_FLAG,
  examples: ["away-team log", "away-team log 3f2a9c1d --json"],
  run({ flags, operands: [id], machine }) {
    const conversation = findConversation(machine, projectRoot(machine.cwd), id);
    if (!conversation)
      throw new UserError(
        `No journal of ${id ? `a conversation ${id}` : "a conversation in this repository"} is kept. Each stays for 14 days.`,
      );
    const events = storyOf(conversation);
    const [cost = null] = readBills(machine, { only: conversation.id });
    if (flags.json) return printJson({ conversation: conversation.id, events, cost });
    const rows = events.map(({ time, agent, text }) => [
      new Date(time).toTimeString().slice(0, 8),
      agent ?? "",
      printable(text),
    ]);
    print(`Conversation ${conversation.id}${events[0] ? `, ${localTime(events[0].time)}` : ""}`);
    print(rows.length > 0 ? table([["Time", "Agent", "What"], ...rows]) : "No specialist ran, and nothing was denied.");
    if (cost) print("", ...costLines(cost));
  },
});
