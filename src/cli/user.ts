import type { Ending, RunEvent } from "../api/events";
import { failure } from "../api/events";
import { asUserError } from "../core/errors";
import { HOST_IDS } from "../core/host-ids";
import type { Machine } from "../core/machine";
import { shortName } from "../core/roles";
import { clip } from "../core/values";
import { shortIdOf } from "../journal/ids";
import type { Job } from "../pipeline";
import type { Consent } from "../pipeline/decide";
import type { Pipeline, User } from "../pipeline/parts";
import { NOBODY } from "../pipeline/parts";
import type { Wanted } from "../publish/base";
import { capOf } from "../run/cost-cap";
import { costLines } from "./bills";
import { patchLines } from "./patch-view";
import { progressAnywhere } from "./progress";
import { askChoice, askLine, hasTerminal } from "./question";
import { colors, fail, note, print, terminalWidth } from "./terminal";

// The pipeline's user, as the command line has them, and the flags of the commands that start it.

export const MAX_REQUEST_BYTES = 1_000_000;

export const RUN_SECONDS = 1800;

const EXIT_CODES = { done: 0, gate: 0, failed: 1, "timed-out": 124, interrupted: 130 };

export const RUN_FLAGS = {
  crew: { type: "string", valueHint: "NAME", description: "Which crew (default: the first installed)" },
  target: { type: "enum", options: HOST_IDS, valueHint: "HOST", description: "Which host" },
  model: { type: "string", valueHint: "NAME", description: "The lead's model" },
  timeout: {
    type: "string",
    holds: "number",
    valueHint: "SECONDS",
    description: `The time limit of a run (default ${RUN_SECONDS})`,
  },
  "max-cost": {
    type: "string",
    holds: "number",
    valueHint: "DOLLARS",
    description: "Stop at this cost, and keep what is proven",
  },
} as const;

function showProgress(event: RunEvent): void {
  if (event.type === "start") note(colors.dim(`${event.lead} on ${event.host}`));
  if (event.type === "agent") note(colors.bold(`> ${shortName(event.agent)}`));
  if (event.type === "step") note(colors.dim(clip(`  ${shortName(event.agent)}: ${event.doing}`, terminalWidth() - 1)));
  if (event.type !== "end") progressAnywhere("The agent is at work");
}

export const BRANCH_FLAGS = {
  base: {
    type: "string",
    valueHint: "BRANCH",
    description: "The branch that the fix is for (git config away-team.base keeps one)",
  },
  branch: { type: "string", valueHint: "NAME", description: "The name of the fix's own branch" },
} as const;

export const wantedBy = ({ base, branch }: Wanted): Wanted => ({ ...(base && { base }), ...(branch && { branch }) });

export const PUBLISH_FLAGS = {
  pr: { type: "boolean", description: "Also push, and open or refresh the pull request" },
  draft: { type: "boolean", needs: "pr", description: "With --pr: open it as a draft" },
  ...BRANCH_FLAGS,
  signoff: { type: "boolean", description: "Add a Signed-off-by line, as git config format.signOff does" },
} as const;

export const limitsOf = (flags: {
  timeout: number | undefined;
  "max-cost": number | undefined;
}): Pick<Job, "seconds" | "cap"> => ({
  seconds: flags.timeout ?? RUN_SECONDS,
  cap: capOf(flags["max-cost"]),
});

const AT_TERMINAL: User = {
  emit: showProgress,
  progress: progressAnywhere,
  tell: note,
  say: (...lines) => void (lines.length > 0 && print(...lines)),
  showPatch: (patch, branch) => print("", ...patchLines(patch, branch)),
  showCost: (cost) => print("", ...costLines(cost), ""),
  choose: (question, options, safe) => (hasTerminal() ? askChoice(question, options, safe) : safe),
  ask: askLine,
};

const READING_JSON: User = {
  ...NOBODY,
  emit: (event) => print(JSON.stringify(event)),
  progress: progressAnywhere,
  tell: note,
};

export const canAsk = ({ json }: { json: boolean }): boolean => !json && hasTerminal();

export function pipelineOf(
  machine: Machine,
  checkout: string,
  flags: { json: boolean; draft?: boolean; signoff?: boolean },
  wish: Consent["wish"],
): Pipeline {
  const consent = { wish, answered: [], canAsk: canAsk(flags) };
  return {
    machine,
    checkout,
    consent,
    user: flags.json ? READING_JSON : AT_TERMINAL,
    signsOff: flags.signoff,
    publishing: { isDraft: flags.draft },
  };
}

/** Shows how a run ends, and returns its exit code. With --json that end, or any refusal, is the last event. */
export async function showRun(
  start: () => Promise<Ending>,
  { user }: Pipeline,
  howToGoOn: (id: string, ending: Ending) => string[],
): Promise<number> {
  const ending = await start().catch((error) => {
    user.emit(failure(asUserError(error).message));
    throw error;
  });
  user.emit(ending);
  if (ending.error && user === AT_TERMINAL) fail(ending.error);
  const { conversation, proof, outcome } = ending;
  if (conversation && outcome !== "done") user.say(...howToGoOn(proof ?? shortIdOf(conversation), ending));
  return EXIT_CODES[ending.outcome];
}
