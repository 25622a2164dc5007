import { existsSync } from "node:fs";
import type { Machine } from "../core/machine";
import { repositoryOf } from "../core/repository";
import { shortName } from "../core/roles";
import { plural } from "../core/values";
import { Conversation } from "./conversation";
import type { Timed } from "./events";
import { readJournal } from "./file";
import { namedBy } from "./ids";
import { referenceTo } from "./reports";

export interface Moment {
  time: string;
  type: Timed["type"] | "proof" | "answer" | "landing";
  agent: string | null;
  text: string;
}

/** The latest conversation whose id starts or ends so; with no id, this repository's latest. */
export function findConversation(machine: Machine, root: string, id: string | undefined): Conversation | undefined {
  const isHere = (conversation: Conversation): boolean => {
    const started = conversation.mark("root");
    return started !== undefined && repositoryOf(started) === repositoryOf(root);
  };
  const isNamed = id && namedBy(id, machine, root);
  const fitting = Conversation.all(machine).filter(
    (each) => existsSync(each.journal) && (isNamed ? isNamed(each.id) : isHere(each)),
  );
  return fitting.find((each) => each.id === id) ?? fitting[0];
}

function textOf(event: Timed): string | undefined {
  switch (event.type) {
    case "start":
      return `started${event.scratch ? `, in scratch ${event.scratch}` : ""}`;
    case "denial":
      return `denied: ${event.what}, and ${event.why}`;
    case "sent-back":
      return `sent back: ${event.problems.join("; ")}`;
    case "end": {
      const { report, outcome, reason, calls, changed } = event;
      const result = report ? `${referenceTo(report)} ${report.title}` : `${outcome}${reason ? `: ${reason}` : ""}`;
      return `${result} (${plural(calls, "call")}${changed.length > 0 ? `; changed ${changed.join(", ")}` : ""})`;
    }
    case "gate":
      return `gate: ${event.why}`;
    default:
      return undefined;
  }
}

/** What happened, in order. A denial that two hook lines saw is told once. */
export function storyOf(conversation: Conversation): Moment[] {
  const agents = new Map<string, string>();
  const counts = new Map<string, number>();
  const isEcho = (source: string, key: string): boolean => {
    const count = (counts.get(source + key) ?? 0) + 1;
    const most = counts.get(key) ?? 0;
    counts.set(source + key, count).set(key, Math.max(most, count));
    return count <= most;
  };
  let gate: "none" | "raised" | "asked" = "none";
  return readJournal(conversation).flatMap((event): Moment[] => {
    if (event.type === "start") agents.set(event.run, event.agent);
    const run = ("run" in event && event.run) || "";
    const agent = "agent" in event ? event.agent : agents.get(run);
    const told = { time: new Date(event.time).toISOString(), agent: agent ? shortName(agent) : null };
    if (event.type === "gate") gate = "raised";
    if (event.type === "turn-end" && gate === "raised") gate = "asked";
    if (event.type === "user-turn" && gate === "asked") {
      gate = "none";
      return [{ ...told, type: "answer", text: "the user answered" }];
    }
    const text = textOf(event);
    if (!text || ("source" in event && isEcho(event.source, run + text))) return [];
    const proof = event.type === "end" ? event.report?.proof : undefined;
    const moment = { ...told, type: event.type, text };
    if (proof === undefined) return [moment];
    return [
      moment,
      { ...told, type: "proof", text: proof ? `proof ${proof.id}: ${proof.lines.at(-1)}` : "not proven" },
    ];
  });
}
