import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, parse, resolve } from "node:path";
import { type Ending, failure, NOTHING_DONE, type RunEvent } from "../api/events";
import { agentsOf } from "../catalog/load";
import { messageOf } from "../core/errors";
import { tryGit } from "../core/git";
import { lineSplitter } from "../core/lines";
import { installedExecutable, type Machine, scratchFolder, tempFolder } from "../core/machine";
import { runStreaming } from "../core/process";
import { findRepository, realPath } from "../core/read";
import { redact } from "../core/redact";
import {
  ACCESS_LIMIT,
  type Access,
  atLeast,
  bareName,
  FENCE_FILE,
  MAILBOX,
  MAIN_RUN,
  OWN_SCRATCH,
  PRODUCT,
} from "../core/roles";
import { clip, parseLine, printable, unique } from "../core/values";
import { type CostQuery, readBills } from "../cost";
import type { Bill } from "../cost/bill";
import type { HostTurn, Progress } from "../hosts/headless";
import type { PreparedAgent } from "../hosts/host";
import { withoutDatabaseVariables } from "../scratch/database";
import type { CostCap } from "./cost-cap";
import { type Cause, causeOf, failureText } from "./failure";
import { shellFenceOf } from "./fence";
import type { HandIn } from "./hand-in";
import type { Ready } from "./prepare";
import { detailOf, doingOf } from "./steps";
import { hookWatcher } from "./watch";

export interface Message {
  text: string;
  /** No agent gets more access than this, whatever its own. */
  limit: Access;
  /** When it must have been answered. */
  deadline: number;
  mailbox: string;
  handIn?: HandIn | undefined;
  /** Set where a stranger wrote the request, and nobody watches. */
  isUnwatched?: boolean | undefined;
  /** Set for an agent that the user has let work in the checkout itself. */
  isUnfenced?: boolean | undefined;
  signal: AbortSignal;
  model?: string | undefined;
  resume?: string | undefined;
  cap: CostCap | undefined;
  images?: string[] | undefined;
  /** Puts a specialist on the main thread, as this run. */
  seat?: { specialist: PreparedAgent; run: string; scratch: string | undefined };
}

const WATCH_MS = 250;
const GATE = /^[ \t>*_`#-]*(?:Gate|GATE)[*_`]*:[*_`]*/m;

/** What follows the last `Gate:` that is not in a block of code. */
const questionIn = (answer: string): string | undefined =>
  answer
    .replace(/^ *```[\s\S]*?^ *```/gm, "")
    .split(GATE)
    .slice(1)
    .at(-1)
    ?.trim();

function turnOf(ready: Ready, message: Message, ownFolder: string): HostTurn {
  const { place, crew, team, mcp } = ready;
  const { limit, model, resume, seat, cap, images = [] } = message;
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
    agents,
    fence: message.isUnfenced ? undefined : shellFenceOf(ready, message, ownFolder),
    mayEndEarly: message.handIn !== undefined,
    needsOnlyShell: seat?.scratch !== undefined,
    model,
    dollarsLeft: cap?.left,
    images,
    fileWith(name, content) {
      writeFileSync(join(ownFolder, name), content);
      return join(ownFolder, name);
    },
    resume,
    id: resume ?? crypto.randomUUID(),
    edits: grants("edit"),
    pushes: limit === "publish",
    usesWeb: agents.some(({ tools }) => tools.includes("web")),
    mcp,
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

/** The answer has been paid for, so a log or a config that cannot be read costs only the figure. */
function costOf(machine: Machine, query: CostQuery): Bill | null {
  try {
    return readBills(machine, query)[0] ?? null;
  } catch (error) {
    process.stderr.write(`warning: the cost is not known: ${messageOf(error)}\n`);
    return null;
  }
}

/** What a host has told so far. */
interface Heard {
  conversation?: string;
  answer?: string;
  failure?: string;
  waitedFor?: string | undefined;
  errors: string;
}

export interface Reply {
  ending: Ending;
  /** Set when the host gave no answer. */
  cause?: Cause | undefined;
}

/** Sends one message to a crew's lead, and follows the host until it ends. */
export async function converse(ready: Ready, message: Message, emit: (event: RunEvent) => void): Promise<Reply> {
  const { cap, resume } = message;
  if (cap && cap.left <= 0)
    return { ending: { ...failure(cap.reachedText), conversation: resume ?? null }, cause: "cost" };
  const folder = mkdtempSync(join(tempFolder(ready.place.machine), "away-team-turn-"));
  try {
    return await follow(ready, message, turnOf(ready, message, folder), emit);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

async function follow(ready: Ready, message: Message, turn: HostTurn, emit: (event: RunEvent) => void): Promise<Reply> {
  const { host, place, crew } = ready;
  const { machine } = place;
  const { cap, handIn } = message;
  if (handIn) handIn.endRun = () => host.headless.endEarly?.(turn);
  const read = host.headless.reader();
  const began = Date.now();
  const lead = message.seat?.specialist.name ?? crew.lead;
  const said: Heard = { errors: "" };
  const capped = new AbortController();
  const readCost = (): Bill | null => {
    if (!said.conversation) return null;
    const since = message.resume ? undefined : new Date(began - 5000);
    const bill = costOf(machine, { hosts: [host.id], only: said.conversation, since });
    cap?.record(said.conversation, bill?.money ?? 0);
    return bill;
  };
  let watch = (): Progress[] => [];
  const take = (progress: Progress): void => {
    if (progress.kind === "conversation" && !said.conversation) {
      said.conversation = progress.id;
      if (cap) cap.record(progress.id, (message.resume && readCost()?.money) || 0);
      if (!host.headless.showsSubagents && !message.seat) watch = hookWatcher(machine, progress.id, began);
      emit({ type: "start", conversation: progress.id, host: host.id, crew: crew.name, lead });
    }
    if (progress.kind === "agent") emit({ type: "agent", agent: bareName(progress.agent) });
    if (progress.kind === "step") {
      const { agent = lead, tool, input } = progress;
      emit({ type: "step", agent: bareName(agent), tool, detail: detailOf(input), doing: doingOf(tool, input) });
      if (cap && readCost() && cap.left <= 0) capped.abort();
    }
    said.waitedFor = progress.kind === "waiting" ? clip(printable(redact(progress.why)), 200) : undefined;
    const detail = said.waitedFor;
    if (detail) emit({ type: "step", agent: lead, tool: "wait", detail, doing: `waiting to retry: ${detail}` });
    if (progress.kind === "capped") capped.abort();
    if (progress.kind === "answer") said.answer = progress.text;
    if (progress.kind === "failure") said.failure = progress.message;
  };
  if (message.resume || host.headless.takesId) take({ kind: "conversation", id: turn.id });
  const onOutput = lineSplitter((line) => {
    for (const progress of [...watch(), ...read(parseLine(line) ?? {})]) take(progress);
  });
  const timer = setInterval(() => watch().forEach(take), WATCH_MS);
  const seconds = Math.max(1, Math.ceil((message.deadline - began) / 1000));
  const signal = AbortSignal.any([message.signal, capped.signal]);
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
      [MAILBOX]: message.mailbox,
      [FENCE_FILE]: turn.fence && turn.fileWith("fence.json", JSON.stringify(turn.fence)),
      [ACCESS_LIMIT]: message.limit,
      [MAIN_RUN]: message.seat && `${lead} ${message.seat.run}`,
    },
  };
  const exit = await runStreaming([host.id, ...host.headless.arguments(turn)], launch, (chunk, stream) => {
    if (stream === "stdout") onOutput(chunk);
    else said.errors = (said.errors + chunk).slice(-1500);
  });
  clearInterval(timer);
  onOutput(Buffer.from("\n"));

  const { conversation = null, answer: lastMessage = "" } = said;
  const answer = handIn?.answerFor(lastMessage) ?? lastMessage;
  const ending = { ...NOTHING_DONE, conversation, answer, cost: readCost() };
  if (exit.code === 0 && answer !== "" && said.failure === undefined) {
    const question = questionIn(answer) || null;
    return { ending: { ...ending, outcome: question ? "gate" : "done", question } };
  }
  if (cap && capped.signal.aborted && !message.signal.aborted)
    return { ending: { ...ending, outcome: "failed", error: cap.reachedText }, cause: "cost" };
  const silence = { ...exit, said: said.failure ?? said.errors, waitedFor: said.waitedFor, seconds };
  const outcome = exit.ending === "timed-out" || exit.ending === "interrupted" ? exit.ending : "failed";
  return { ending: { ...ending, outcome, error: failureText(host, silence) }, cause: causeOf(silence) };
}
