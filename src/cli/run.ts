import { type Ending, failure, type RunEvent } from "../api/events";
import { UsageError, UserError } from "../core/errors";
import type { Machine } from "../core/machine";
import { catchSignals } from "../core/process";
import { projectRoot } from "../core/read";
import { shortName } from "../core/roles";
import { clip, parseLine, textOf } from "../core/values";
import type { Bill } from "../cost/bill";
import { HOST_IDS } from "../hosts/registry";
import { sessionShelf } from "../journal/shelf";
import { converse } from "../run/converse";
import { chooseCrew, prepareRun } from "../run/prepare";
import { agentTable, moneyText } from "./bills";
import { command, type Invocation } from "./command";
import { colors, fail, print, terminalWidth, textFrom } from "./terminal";

const MAX_REQUEST_BYTES = 1_000_000;
export const DEFAULT_SECONDS = 1800;
const EXIT_CODES = { done: 0, gate: 0, failed: 1, "timed-out": 124, interrupted: 130 };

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

function showProgress(event: RunEvent): void {
  const say = (line: string): void => void process.stderr.write(`${line}\n`);
  if (event.type === "start") say(colors.dim(`${event.lead} on ${event.host}`));
  if (event.type === "agent") say(colors.bold(`> ${shortName(event.agent)}`));
  if (event.type === "step")
    say(colors.dim(clip(`  ${shortName(event.agent)}: ${event.detail || event.tool}`, terminalWidth() - 1)));
}

function showEnding({ outcome, answer, error, cost, conversation }: Ending, pushes: boolean): void {
  if (answer && outcome !== "failed") print("", answer);
  if (error) fail(error);
  if (cost)
    print(
      "",
      agentTable((cost as Bill).agents),
      `${cost.total.toLocaleString("en")} tokens${cost.money === null ? "" : `, ${moneyText(cost.money)}`}`,
    );
  if (!conversation || outcome === "done" || outcome === "failed") return;
  print(
    "",
    outcome === "gate" ? "The crew waits at a gate. Answer with:" : "To go on:",
    `  away-team run --resume ${conversation}${pushes ? " --push" : ""} "yes"`,
  );
  if (outcome === "gate" && !pushes) print("Add --push if it should push.");
}

/** What `run` chose when it began a conversation. */
const choicesOf = (machine: Machine, id: string): Record<string, unknown> =>
  parseLine(sessionShelf(machine, id).read("run") ?? "") ?? {};

async function runOnce(
  { flags, operands, machine }: Invocation<typeof FLAGS>,
  emit: (event: RunEvent) => void,
): Promise<Ending> {
  const { resume } = flags;
  if (resume && !/^\w[\w-]*$/.test(resume)) throw new UsageError(`${resume} is not a conversation's id.`);
  const text = await textFrom(operands, "request", MAX_REQUEST_BYTES);
  const earlier = resume ? choicesOf(machine, resume) : {};
  const host = flags.target ?? HOST_IDS.find((id) => id === earlier.host);
  const model = flags.model ?? textOf(earlier.model);
  if (resume && !host)
    throw new UserError(`\`run\` began no conversation ${resume} here. If a host did, name that with --target.`);
  const root = projectRoot(machine.cwd);
  if (earlier.root && earlier.root !== root)
    throw new UserError(`That conversation is about ${earlier.root}. Resume it there.`);
  const ready = await prepareRun(machine, chooseCrew(machine, flags.crew ?? textOf(earlier.crew)), host);
  const stop = new AbortController();
  const release = catchSignals(() => stop.abort());
  const message = {
    text,
    model,
    resume,
    limit: flags.push ? "publish" : "edit",
    seconds: flags.timeout ?? DEFAULT_SECONDS,
    signal: stop.signal,
    usesMcp: true,
  } as const;
  return converse(ready, message, (event) => {
    if (event.type === "start")
      sessionShelf(machine, event.conversation).put(
        "run",
        JSON.stringify({ host: event.host, crew: event.crew, model, root }),
      );
    emit(event);
  }).finally(release);
}

export const run = command({
  summary: "Give a request to a crew's lead, with no terminal session",
  operands: "[REQUEST...]",
  flags: FLAGS,
  examples: [
    'away-team run "The cart total misses the first item. Fix it."',
    "away-team run --target codex --json < report.txt",
  ],
  async run(invocation) {
    const { json, push } = invocation.flags;
    const emit = json ? (event: RunEvent): void => print(JSON.stringify(event)) : showProgress;
    const ending = await runOnce(invocation, emit).catch((error) => {
      if (json && error instanceof UserError) emit(failure(error.message));
      throw error;
    });
    if (json) emit(ending);
    else showEnding(ending, push);
    return EXIT_CODES[ending.outcome];
  },
});
