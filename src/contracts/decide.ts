import { denialText } from "../core/event";
import { unique } from "../core/values";
import type { JournalEvent } from "../journal/events";
import { handOffsOf, openRuns, type State } from "../journal/state";
import type { Circumstances, CrewDecision, CrewEvent, RunEffects } from "./crew-event";
import { objectionToLanding } from "./gates";
import { decideHandOff } from "./hand-off";
import { AS_BLOCKED, noteOf, OUR_VOICE, say, takeNotes } from "./notes";
import { findReport } from "./report";
import { decideStop, endEvents } from "./stop";

/** Hosts send these through the same event as the user's words. */
const NOT_THE_USER = new RegExp(
  `^\\s*(<(task-notification|system[-_]\\w+|subagent_notification|agent-message|teammate-message|hook_prompt)\\b|${OUR_VOICE})`,
);

/** Whether a prompt is the user's next wish, with no part in what a crew is still doing. */
export const isNewRequest = (text: string, state: State): boolean =>
  !NOT_THE_USER.test(text) && state.gates.length === 0 && openRuns(state).length === 0;

function decideStart(
  state: State,
  { start, greeting }: CrewEvent & { kind: "start" },
  { now }: Circumstances,
): CrewDecision {
  const known = state.runs.get(start.run);
  if (known) return { events: known.end ? [{ type: "start", ...start }] : [] };
  const supplies = unique(handOffsOf(state, start, now).flatMap(({ supply }) => supply ?? []));
  const advice = `${OUR_VOICE}several agents start together. Use only what fits your own hand-off.`;
  const warning = supplies.length > 1 ? advice : undefined;
  return { verdict: say(warning, ...supplies, ...greeting), events: [{ type: "start", ...start }] };
}

function decidePrompt(state: State, { text, lead, greeting }: CrewEvent & { kind: "prompt" }): CrewDecision {
  const notes = takeNotes(state, ["warning", "news"]);
  const events = [...notes.events];
  const greets = lead !== undefined && !state.isGreeted;
  if (greets) events.push({ type: "greeting", lead });
  if ((lead || state.opening) && !NOT_THE_USER.test(text))
    events.push({ type: "user-turn", pastes: Boolean(findReport(text, ["diagnosis"])) || undefined });
  return { verdict: say(notes.text, greets ? greeting : undefined), events };
}

const cutOffEvents = (state: State, cutOff: Map<string, RunEffects>): JournalEvent[] =>
  openRuns(state).flatMap(({ run, agent, earlierCalls }) => {
    const left = cutOff.get(run);
    if (!left) return [];
    return [
      ...endEvents(agent, { run, outcome: "cut-off", calls: left.calls - earlierCalls }, left),
      noteOf("warning", `${agent} was cut off before it reported.${AS_BLOCKED}`),
    ];
  });

/** Every contract between the agents of a crew. It reads nothing and writes nothing. */
export function decide(state: State, crewEvent: CrewEvent, circumstances: Circumstances): CrewDecision {
  switch (crewEvent.kind) {
    case "hand-off":
      return decideHandOff(state, crewEvent, circumstances);
    case "start":
      return decideStart(state, crewEvent, circumstances);
    case "stop":
      return decideStop(state, crewEvent, circumstances);
    case "prompt":
      return decidePrompt(state, crewEvent);
    case "land": {
      const denial = objectionToLanding(state, crewEvent);
      if (!denial) return { events: [] };
      const { what, why } = denial;
      return {
        verdict: { kind: "deny", reason: denialText(denial) },
        events: [{ type: "denial", agent: "lead", source: circumstances.source, what, why }],
      };
    }
    case "returned": {
      const ends = cutOffEvents(state, crewEvent.cutOff);
      const notes = takeNotes(state, ["warning", "news"], ends);
      return { verdict: say(notes.text), events: [...ends, ...notes.events] };
    }
    case "session-end":
      return { events: cutOffEvents(state, crewEvent.cutOff) };
    case "turn-end": {
      const { text, events } = takeNotes(state, ["warning"]);
      if (text) return { verdict: { kind: "block", reason: `${text}\nTell the user this before you stop.` }, events };
      return { events: state.gates.some(({ isAsked }) => !isAsked) ? [{ type: "turn-end" }] : [] };
    }
  }
}
