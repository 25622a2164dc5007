import * as v from "valibot";
import { HOST_IDS } from "../core/host-ids";
import type { Parsed } from "../core/record";
import { optionalFlag, optionalText, texts } from "../core/record";

/** `invalid` is a report that was still wrong after its retries. */
export const OUTCOMES = ["report", "blocked", "refused", "cut-off", "invalid"] as const;
export type AgentOutcome = (typeof OUTCOMES)[number];

/** A warning is worth stopping the lead for. News is passed on only where that costs no turn. */
const urgency = v.picklist(["warning", "news"]);
const text = v.string();

export const reportSchema = v.object({
  id: text,
  /** The format's id in reports.yaml. */
  kind: text,
  title: text,
  text,
  /** Null marks a report that could have had a proof, and has none. It `waits` if its patch has yet to land. */
  proof: v.nullish(v.object({ id: text, lines: texts, waits: v.optional(v.boolean(), false) })),
});

const handOff = v.object({
  type: v.literal("hand-off"),
  agent: text,
  /** Several hook lines may see one call. Each records it under its own name. */
  source: text,
  pool: optionalText,
  /** The host's name for the task, by which the run is known at its start. */
  task: optionalText,
  /** What the run gets at its start, where the hook could not add it to the hand-off. */
  supply: optionalText,
  /** Its words, for an agent that starts with a brief on them. */
  text: optionalText,
});

const start = v.object({
  type: v.literal("start"),
  run: text,
  agent: text,
  reports: texts,
  pool: optionalText,
  task: optionalText,
  scratch: optionalText,
});

const end = v.object({
  type: v.literal("end"),
  run: text,
  outcome: v.picklist(OUTCOMES),
  /** A hash of the answer, which tells a second answer from a second sight of the first. */
  answer: optionalText,
  report: v.optional(reportSchema),
  reason: optionalText,
  /** Files that changed although the agent should have changed none. */
  changed: texts,
  calls: v.number(),
});

/** What `run` or `fix` chose when it began a conversation. */
export const launchSchema = v.object({
  type: v.literal("launch"),
  command: v.optional(v.picklist(["run", "fix"]), "run"),
  host: v.picklist(HOST_IDS),
  crew: text,
  model: optionalText,
  root: text,
  scratch: optionalText,
  run: optionalText,
  /** The user is at a terminal, and is asked there before a patch lands. */
  asks: optionalFlag,
  /** What `--feature` and `--mcp` said, which holds when it is resumed. */
  isChange: optionalFlag,
  mcp: v.optional(v.array(text)),
});

export const eventSchema = v.variant("type", [
  handOff,
  start,
  end,
  launchSchema,
  v.object({ type: v.literal("open"), host: v.picklist(HOST_IDS), root: text }),
  v.object({ type: v.literal("greeting"), lead: text }),
  /** `pastes` when the user's own words hold a Diagnosis. */
  v.object({ type: v.literal("user-turn"), pastes: optionalFlag }),
  v.object({ type: v.literal("turn-end") }),
  v.object({ type: v.literal("hand-back"), run: text, text }),
  v.object({ type: v.literal("sent-back"), run: text, source: text, problems: texts }),
  /** The end at this time is in the repository's trace, and its report is saved. */
  v.object({ type: v.literal("filed"), run: text, ended: v.number() }),
  v.object({ type: v.literal("gate"), why: text, report: optionalText }),
  v.object({ type: v.literal("note"), urgency, text }),
  v.object({ type: v.literal("told"), urgencies: v.array(urgency) }),
  v.object({ type: v.literal("denial"), run: optionalText, agent: text, source: text, what: text, why: text }),
]);

export type JournalEvent = Parsed<typeof eventSchema>;
export type Urgency = Parsed<typeof urgency>;
export type AcceptedReport = Parsed<typeof reportSchema>;
export type AttachedProof = NonNullable<AcceptedReport["proof"]>;
export type HandOff = Parsed<typeof handOff>;
export type Start = Parsed<typeof start>;
export type End = Parsed<typeof end>;
export type AgentLaunch = Parsed<typeof launchSchema>;
export type Timed<Event = JournalEvent> = Event & { time: number };
