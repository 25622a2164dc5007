import type { Ending } from "../api/events";
import { startRequest } from "../pipeline/start-run";
import { command } from "./command";
import { textFrom } from "./terminal";
import { canAsk, limitsOf, MAX_REQUEST_BYTES, pipelineOf, RUN_FLAGS, showRun } from "./user";

const FLAGS = {
  ...RUN_FLAGS,
  resume: { type: "string", valueHint: "ID", description: "Go on with a conversation, as after a gate" },
  push: { type: "boolean", description: "Let the crew push, and write to pull requests" },
  json: { type: "boolean", description: "Stream events, one JSON object to a line" },
} as const;

export const run = command({
  meta: { description: "Give a request to a crew's lead, with no terminal session" },
  operands: "[REQUEST...]",
  args: FLAGS,
  examples: [
    'away-team run "The cart total misses the first item. Fix it."',
    "away-team run --target codex --json < report.txt",
  ],
  async run({ flags, operands, machine, root }) {
    // With no terminal, to have asked for the work is to have asked for its commit.
    const pipeline = pipelineOf(machine, root, flags, canAsk(flags) ? undefined : "land");
    const start = async (): Promise<Ending> => {
      const text = await textFrom(operands, "request", MAX_REQUEST_BYTES);
      return startRequest({ ...flags, ...limitsOf(flags), text }, pipeline);
    };
    return showRun(start, pipeline, (id, { outcome }) => [
      "",
      outcome === "gate" ? "The crew waits at a gate. Answer with:" : "To go on:",
      `  away-team run --resume ${id}${flags.push ? " --push" : ""} "yes"`,
      ...(outcome === "gate" && !flags.push ? ["Add --push if it should push."] : []),
    ]);
  },
});
