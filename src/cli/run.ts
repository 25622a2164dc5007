import { type Ending, failure, type RunEvent } from "../api/events";
import { OUR_VOICE } from "../contracts/notes";
import { asUserError } from "../core/errors";
import { HOST_IDS } from "../core/host-ids";
import type { Machine } from "../core/machine";
import { findRepository } from "../core/read";
import { shortName } from "../core/roles";
import { clip } from "../core/values";
import type { Bill } from "../cost/bill";
import { resultOfCrew } from "../fix/after-crew";
import { proveOptions } from "../fix/options";
import { isProven } from "../patch/proof/record";
import { runCrew } from "../run";
import { capOf } from "../run/cost-cap";
import { costLines } from "./bills";
import { command, type Invocation } from "./command";
import { decideOnPatch } from "./decision";
import { endingAfter } from "./ending";
import { hasTerminal } from "./question";
import { colors, fail, note, print, progress, sayerOf, terminalWidth, textFrom } from "./terminal";

export type Emit = (event: RunEvent) => void;

export const MAX_REQUEST_BYTES = 1_000_000;
export const DEFAULT_SECONDS = 1800;
export const EXIT_CODES = { done: 0, gate: 0, failed: 1, "timed-out": 124, interrupted: 130 };

export const RUN_FLAGS = {
  crew: { type: "string", hint: "NAME", description: "Which crew (default: the first installed)" },
  target: { type: "string", choices: HOST_IDS, hint: "HOST", description: "Which host" },
  model: { type: "string", hint: "NAME", description: "The lead's model" },
  timeout: { type: "number", hint: "SECONDS", description: `The time limit of a run (default ${DEFAULT_SECONDS})` },
  "max-cost": { type: "number", hint: "DOLLARS", description: "Stop at this cost, and keep what is proven" },
} as const;

const FLAGS = {
  ...RUN_FLAGS,
  resume: { type: "string", hint: "ID", description: "Go on with a conversation, as after a gate" },
  push: { type: "boolean", description: "Let the crew push, and write to pull requests" },
  json: { type: "boolean", description: "Stream events, one JSON object to a line" },
} as const;

function showProgress(event: RunEvent): void {
  if (event.type === "start") note(colors.dim(`${event.lead} on ${event.host}`));
  if (event.type === "agent") note(colors.bold(`> ${shortName(event.agent)}`));
  if (event.type === "step") note(colors.dim(clip(`  ${shortName(event.agent)}: ${event.doing}`, terminalWidth() - 1)));
}

/** Does the work of `fix` or `run`, and shows its steps. With --json those, its end and any refusal are events. */
export async function streaming<T extends Ending | undefined>(
  json: boolean,
  work: (emit: Emit) => Promise<T>,
): Promise<T> {
  if (!json) return work(showProgress);
  const emit: Emit = (event) => print(JSON.stringify(event));
  const ending = await work(emit).catch((error) => {
    emit(failure(asUserError(error).message));
    throw error;
  });
  if (ending) emit(ending);
  return ending;
}

function showAnswer({ answer, error }: Ending): void {
  if (answer && !error?.includes(answer.trim())) print("", answer);
}

function showEnding({ outcome, error, cost, conversation }: Ending, pushes: boolean): void {
  if (error) fail(error);
  if (cost) print("", ...costLines(cost as Bill));
  if (!conversation || outcome === "done") return;
  print(
    "",
    outcome === "gate" ? "The crew waits at a gate. Answer with:" : "To go on:",
    `  away-team run --resume ${conversation}${pushes ? " --push" : ""} "yes"`,
  );
  if (outcome === "gate" && !pushes) print("Add --push if it should push.");
}

type Given = Invocation<typeof FLAGS>["flags"];

/** How often a patch that fails only outside the host's sandbox goes back to the crew. */
const MAX_SENT_BACK = 1;

/** Gives a request to the lead, and ends as `fix` does with the patch that its crew leaves. */
async function runUntilDecided(first: string, flags: Given, machine: Machine, emit: Emit): Promise<Ending> {
  const say = sayerOf(flags);
  const canAsk = !flags.json && hasTerminal();
  const checkout = findRepository(machine.cwd);
  const limits = { seconds: flags.timeout ?? DEFAULT_SECONDS, cap: capOf(flags["max-cost"]) };
  const settings = { ...flags, ...limits, pushes: flags.push, asks: canAsk };
  let request = { text: first, resume: flags.resume };
  for (let sentBack = 0; ; ) {
    const began = Date.now();
    const ending = await runCrew(machine, { ...settings, ...request }, emit);
    if (!flags.json) showAnswer(ending);
    const { conversation, cost, error } = ending;
    if (!conversation || !checkout || error) return ending;
    const options = proveOptions(machine, checkout, progress);
    const result = await resultOfCrew({ conversation, cost: cost?.money ?? null }, began, checkout, options);
    if (result.kind === "nothing") return { ...ending, verdict: result.isBlocked ? "Blocked" : null };
    if (result.kind === "landed")
      return { ...ending, verdict: result.landed.verdict, proof: result.landed.proof, landed: result.landed };
    const { patch, news, isToLand, isConfirmed } = result;
    if (news && sentBack++ < MAX_SENT_BACK) {
      const text = `${OUR_VOICE}run outside the host's sandbox, the patch is not proven. Have it mended.\n\n${news}`;
      request = { text, resume: conversation };
      continue;
    }
    const { id, verdict, reason } = patch.proof;
    if (!isProven(patch.proof))
      say("", `Nothing landed: ${reason}. To see the edits: away-team land ${id} --unproven --dry-run`);
    if (!isProven(patch.proof) || (!isToLand && !canAsk))
      return { ...ending, verdict, proof: isProven(patch.proof) ? id : null };
    // With no terminal, to have asked for the work is to have asked for its commit. The lead lands what the user has answered for.
    const deciding = { ahead: canAsk ? undefined : "land", canAsk, machine, checkout, say } as const;
    const trust = isConfirmed ? "confirmed" : undefined;
    const decision = await decideOnPatch(patch, { ...deciding, costLines: [], trust });
    if (decision.kind !== "revise") return endingAfter(decision, ending);
    request = { text: decision.correction, resume: conversation };
  }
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
    const ending = await streaming(flags.json, async (emit) =>
      runUntilDecided(await textFrom(operands, "request", MAX_REQUEST_BYTES), flags, machine, emit),
    );
    if (!flags.json) showEnding(ending, flags.push);
    return EXIT_CODES[ending.outcome];
  },
});
