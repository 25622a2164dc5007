import { delimiter, dirname, parse, resolve } from "node:path";
import type { Ending, RunEvent } from "../api/events";
import { agentsOf } from "../catalog/load";
import { messageOf } from "../core/errors";
import { tryGit } from "../core/git";
import { lineSplitter } from "../core/lines";
import type { Machine } from "../core/machine";
import { installedExecutable, scratchFolder, tempFolder } from "../core/machine";
import { type Exit, runStreaming } from "../core/process";
import { findRepository, realPath } from "../core/read";
import { redact } from "../core/redact";
import { ACCESS_LIMIT, type Access, atLeast, bareName, MAIN_RUN, OWN_SCRATCH, PRODUCT } from "../core/roles";
import { clip, type Fields, parseLine, printable, textOf, unique } from "../core/values";
import type { CostQuery } from "../cost";
import { readBills } from "../cost";
import type { Bill } from "../cost/bill";
import type { Progress, Turn } from "../hosts/headless";
import type { PreparedAgent } from "../hosts/host";
import { withoutDatabaseVariables } from "../patch/scratch/database";
import type { Ready } from "./prepare";
import { hookWatcher } from "./watch";

export interface Message {
  text: string;
  /** No agent gets more access than this, whatever its own. */
  limit: Access;
  seconds: number;
  signal: AbortSignal;
  model?: string | undefined;
  resume?: string | undefined;
  /** Whether the crew may call its MCP servers. */
  usesMcp: boolean;
  /** Puts a specialist on the main thread, as this run. */
  seat?: { specialist: PreparedAgent; run: string; scratch: string | undefined };
}

const WATCH_MS = 250;
const GATE = /^[ \t>*_`#-]*(?:Gate|GATE)[*_`]*:[*_`]*/m;
const LOGGED_OUT =
  /(status|HTTP|error)\W{1,3}401\b|not (logged|signed) in|logged out|\/login\b|(invalid|missing|no) api key|authentication.(failed|error|information|required)|failed to authenticate|unauthori[sz]ed/i;

const NO_SUCH_MODEL =
  /\bmodel\b.{0,80}(not (available|supported|found)|unavailable|(does|may) not exist)|model_not_(found|supported)/i;

/** An error that no other request would escape. */
export const isAccountError = (error: string): boolean =>
  / is not logged in\. Run |credit balance|usage limit|exceeded your.*quota/i.test(error);

/** What follows the last `Gate:` that is not in a block of code. */
const questionIn = (answer: string): string | undefined =>
  answer
    .replace(/^ *```[\s\S]*?^ *```/gm, "")
    .split(GATE)
    .slice(1)
    .at(-1)
    ?.trim();

function turnOf({ place, crew, team }: Ready, { limit, model, resume, usesMcp, seat }: Message): Turn {
  const agents = agentsOf(team.catalog, team.crews);
  const grants = (access: Access): boolean =>
    atLeast(limit, access) && agents.some((agent) => atLeast(agent.access, access));
  const gitFolders = (tryGit(place.root, "rev-parse", "--git-dir", "--git-common-dir") ?? "")
    .split("\n")
    .filter(Boolean);
  return {
    place,
    lead: crew.lead,
    specialist: seat?.specialist,
    scratches: realPath(scratchFolder(place.machine)),
    model,
    resume,
    id: resume ?? crypto.randomUUID(),
    edits: grants("edit"),
    pushes: limit === "publish",
    usesWeb: agents.some(({ tools }) => tools.includes("web")),
    mcp: usesMcp ? team.mcp : [],
    folders: [
      tempFolder(place.machine),
      ...(place.scope === "global" ? [dirname(installedExecutable(place.machine))] : []),
    ],
    gitFolders: unique(gitFolders.map((folder) => resolve(place.root, folder))),
  };
}

/** The folder that puts `away-team` on an agent's PATH. */
function ownProgramFolder({ scope, machine }: Ready["place"]): string[] {
  const program = scope === "global" ? installedExecutable(machine) : process.execPath;
  return parse(program).name === PRODUCT ? [dirname(program)] : [];
}

const detailOf = (input: Fields): string =>
  clip(
    printable(
      redact(clip(textOf(input.command ?? input.file_path ?? input.path ?? input.pattern) ?? "", 2000)),
    ).replace(/cd \S*\/scratch\/\S+ && |\S*\/scratch\/[\w-]+\/[^\s/]+\/|\S*\/(?=away-team )/g, ""),
    200,
  );

function errorOf({ host }: Ready, { code, ending }: Exit, said: string, seconds: number): string | null {
  if (ending === "timed-out") return `The time limit of ${seconds} s ran out.`;
  if (ending === "interrupted") return "Interrupted.";
  const words = clip(redact(said).trim(), 1500);
  if (LOGGED_OUT.test(words))
    return `${host.title} is not logged in. Run \`${host.headless.login}\`. It said: ${words}`;
  if (NO_SUCH_MODEL.test(words))
    return `Your plan on ${host.title} lacks this model. Name another with --model, or set \`max-tier: balanced\` or \`models\` in the config. It said: ${words}`;
  return `${host.title} ${code === 0 ? "gave no answer" : `failed with exit code ${code}`}${words ? `: ${words}` : "."}`;
}

/** The answer has been paid for, so a log or a config that cannot be read costs only the figure. */
function costOf(machine: Machine, query: CostQuery): Bill | null {
  try {
    return readBills(machine, query)[0] ?? null;
  } catch (error) {
    process.stderr.write(`warning: the cost is not known: ${messageOf(error)}\n`);
    return null;
  }
}

/** Sends one message to a crew's lead, and follows the host until it ends. */
export async function converse(ready: Ready, message: Message, emit: (event: RunEvent) => void): Promise<Ending> {
  const { host, place, crew } = ready;
  const { machine } = place;
  const turn = turnOf(ready, message);
  const read = host.headless.reader();
  const began = Date.now();
  const lead = message.seat?.specialist.name ?? crew.lead;
  const said: { conversation?: string; answer?: string; failure?: string; errors: string } = { errors: "" };
  let watch = (): Progress[] => [];
  const take = (progress: Progress): void => {
    if (progress.kind === "conversation" && !said.conversation) {
      said.conversation = progress.id;
      if (!host.headless.showsSubagents && !message.seat) watch = hookWatcher(machine, progress.id, began);
      emit({ type: "start", conversation: progress.id, host: host.id, crew: crew.name, lead });
    }
    if (progress.kind === "agent") emit({ type: "agent", agent: bareName(progress.agent) });
    if (progress.kind === "step")
      emit({
        type: "step",
        agent: bareName(progress.agent ?? lead),
        tool: progress.tool,
        detail: detailOf(progress.input),
      });
    if (progress.kind === "answer") said.answer = progress.text;
    if (progress.kind === "failure") said.failure = progress.message;
  };
  if (message.resume || host.headless.takesId) take({ kind: "conversation", id: turn.id });
  const onOutput = lineSplitter((line) => {
    for (const progress of [...watch(), ...read(parseLine(line) ?? {})]) take(progress);
  });
  const timer = setInterval(() => watch().forEach(take), WATCH_MS);
  const { seconds, signal } = message;
  const input = (host.headless.prefix?.(turn) ?? "") + message.text;
  const launch = {
    machine: findRepository(place.root) ? withoutDatabaseVariables(machine, place.root) : machine,
    cwd: place.root,
    seconds,
    signal,
    input,
    env: {
      ...host.headless.environment?.(turn),
      PATH: [...ownProgramFolder(place), machine.env.PATH].join(delimiter),
      [OWN_SCRATCH]: message.seat?.scratch,
      [ACCESS_LIMIT]: message.limit,
      [MAIN_RUN]: message.seat && `${lead} ${message.seat.run}`,
    },
    forwardsSignals: false,
  };
  const exit = await runStreaming([host.id, ...host.headless.arguments(turn)], launch, (chunk, stream) => {
    if (stream === "stdout") onOutput(chunk);
    else said.errors = (said.errors + chunk).slice(-1500);
  });
  clearInterval(timer);
  onOutput(Buffer.from("\n"));

  const { conversation = null, answer = "" } = said;
  const isAnswered = exit.code === 0 && answer !== "" && said.failure === undefined;
  const question = (isAnswered && questionIn(answer)) || null;
  const stopped = exit.ending === "timed-out" || exit.ending === "interrupted" ? exit.ending : "failed";
  const since = message.resume ? undefined : new Date(began - 5000);
  const cost = conversation ? costOf(machine, { hosts: [host.id], only: conversation, since }) : null;
  const error = isAnswered ? null : errorOf(ready, exit, said.failure ?? said.errors, seconds);
  return {
    type: "end",
    outcome: question ? "gate" : isAnswered ? "done" : stopped,
    conversation,
    answer,
    question,
    error,
    cost,
    verdict: null,
    proof: null,
    landed: null,
  };
}
