import { type Ending, failure, type RunEvent } from "../api/events";
import { UserError } from "../core/errors";
import { shortName } from "../core/roles";
import { clip } from "../core/values";
import type { Bill } from "../cost/bill";
import { HOST_IDS } from "../hosts/registry";
import { runCrew } from "../run";
import { costLines } from "./bills";
import { command } from "./command";
import { colors, fail, print, terminalWidth, textFrom } from "./terminal";

export const MAX_REQUEST_BYTES = 1_000_000;
export const DEFAULT_SECONDS = 1800;
export const EXIT_CODES = { done: 0, gate: 0, failed: 1, "timed-out": 124, interrupted: 130 };

export const RUN_FLAGS = {
  crew: { type: "string", hint: "NAME", description: "Which crew (default: the first installed)" },
  target: { type: "string", choices: HOST_IDS, hint: "HOST", description: "Which host" },
  model: { type: "string", hint: "NAME", description: "The lead's model" },
  timeout: { type: "number", hint: "SECONDS", description: `The time limit of a run (default ${DEFAULT_SECONDS})` },
} as const;

const FLAGS = {
  ...RUN_FLAGS,
  resume: { type: "string", hint: "ID", description: "Go on with a conversation, as after a gate" },
  push: { type: "boolean", description: "Let the crew push, and write to pull requests" },
  json: { type: "boolean", description: "Stream events, one JSON object to a line" },
} as const;

export function showProgress(event: RunEvent): void {
  const say = (line: string): void => void process.stderr.write(`${line}\n`);
  if (event.type === "start") say(colors.dim(`${event.lead} on ${event.host}`));
  if (event.type === "agent") say(colors.bold(`> ${shortName(event.agent)}`));
  if (event.type === "step")
    say(colors.dim(clip(`  ${shortName(event.agent)}: ${event.detail || event.tool}`, terminalWidth() - 1)));
}

function showEnding({ outcome, answer, error, cost, conversation }: Ending, pushes: boolean): void {
  if (answer && !error?.includes(answer.trim())) print("", answer);
  if (error) fail(error);
  if (cost) print("", ...costLines(cost as Bill));
  if (!conversation || outcome === "done" || outcome === "failed") return;
  print(
    "",
    outcome === "gate" ? "The crew waits at a gate. Answer with:" : "To go on:",
    `  away-team run --resume ${conversation}${pushes ? " --push" : ""} "yes"`,
  );
  if (outcome === "gate" && !pushes) print("Add --push if it should push.");
}

export const run = command({
  summary: "Give a request to a crew's lead, with no terminal session",
  operands: "[REQUEST...]",
  flags: FLAGS,
  examples: [
    'away-team run "The cart total misses the first item. Fix it."',
    "away-team run --target codex --json < report.txt",
  ],
  async run({ flags, operands, machine }) {
    const { json, push } = flags;
    const emit = json ? (event: RunEvent): void => print(JSON.stringify(event)) : showProgress;
    const ending = await textFrom(operands, "request", MAX_REQUEST_BYTES)
      .then((text) =>
        runCrew(machine, { ...flags, text, pushes: push, seconds: flags.timeout ?? DEFAULT_SECONDS }, emit),
      )
      .catch((error) => {
        if (json && error instanceof UserError) emit(failure(error.message));
        throw error;
      });
    if (json) emit(ending);
    else showEnding(ending, push);
    return EXIT_CODES[ending.outcome];
  },
});
