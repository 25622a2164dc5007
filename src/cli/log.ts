import { UsageError, UserError } from "../core/errors";
import { shortCommit } from "../core/git";
import { isCheckout } from "../core/read";
import { printable } from "../core/values";
import { readBills } from "../cost";
import type { Conversation } from "../journal/conversation";
import { shortIdOf } from "../journal/ids";
import { findConversation, type Moment, storyOf } from "../journal/story";
import { landingsByProof } from "../store/landings";
import { costLines } from "./bills";
import { command, JSON_FLAG } from "./command";
import { parseSince } from "./cost";
import { showFixes } from "./fixes";
import { localTime, print, printJson, table } from "./terminal";

function landingsOf(conversation: Conversation): Moment[] {
  const root = conversation.mark("root");
  const landings = root && isCheckout(root) ? [...landingsByProof(root).values()] : [];
  return landings
    .filter((each) => each.conversation === conversation.id && (each.state === "landed" || each.state === "undone"))
    .map(({ commit, branch, state, proof, time = new Date().toISOString() }) => {
      const where = commit ? `as ${shortCommit(commit)} on ${branch}` : "in the working files";
      return {
        time,
        agent: null,
        type: "landing",
        text: `${proof} landed ${where}${state === "undone" ? ", and was undone" : ""}`,
      };
    });
}

export const log = command({
  meta: { description: "Tell one conversation's story: who ran, denials, reports, proofs, gates and cost" },
  operands: "[ID]",
  args: {
    fixes: { type: "boolean", description: "List what became of each fix, and its cost, from the commits" },
    since: {
      type: "string",
      needs: "fixes",
      valueHint: "WHEN",
      description: "With --fixes: from an age (12h, 7d) or a date (2026-01-31)",
    },
    ...JSON_FLAG,
  },
  examples: ["away-team log", "away-team log 3f2a9c1d --json", "away-team log --fixes --since 4w"],
  run({ flags, operands: [id], machine, root }) {
    if (flags.fixes && id) throw new UsageError("--fixes takes no id.");
    if (flags.fixes) return showFixes(machine, flags.since ? parseSince(flags.since) : undefined, flags.json);
    const conversation = findConversation(machine, root, id);
    if (!conversation)
      throw new UserError(
        `No journal of ${id ? `a conversation ${id}` : "a conversation in this repository"} is kept. Each stays for 14 days.`,
      );
    const events = [...storyOf(conversation), ...landingsOf(conversation)].sort((a, b) => a.time.localeCompare(b.time));
    const [cost = null] = readBills(machine, { only: conversation.id });
    if (flags.json) return printJson({ conversation: conversation.id, events, cost });
    const rows = events.map(({ time, agent, text }) => [
      new Date(time).toTimeString().slice(0, 8),
      agent ?? "",
      printable(text),
    ]);
    print(`Conversation ${shortIdOf(conversation.id)}${events[0] ? `, ${localTime(events[0].time)}` : ""}`);
    print(rows.length > 0 ? table(["Time", "Agent", "What"], rows) : "No specialist ran, and nothing was denied.");
    if (cost) print("", ...costLines(cost));
  },
});
