import type { Ending, RunEvent } from "../api/events";
import { UserError } from "../core/errors";
import type { HostId } from "../core/host-ids";
import type { Machine } from "../core/machine";
import { catchSignals } from "../core/process";
import { projectRoot } from "../core/read";
import { redact } from "../core/redact";
import { unlessClosed } from "../core/write";
import { Conversation } from "../journal/conversation";
import type { Launch } from "../journal/events";
import { append } from "../journal/file";
import { converse } from "./converse";
import { type CostCap, requirePrices } from "./cost-cap";
import { chooseCrew, prepareRun } from "./prepare";
import { conversationToResume, RESUMING } from "./resume";

export interface Request {
  text: string;
  crew: string | undefined;
  target: HostId | undefined;
  model: string | undefined;
  resume: string | undefined;
  pushes: boolean;
  /** Whether the user is asked before a patch lands. */
  asks: boolean;
  seconds: number;
  cap: CostCap | undefined;
}

/** Runs `work` until it ends, or a signal to this process stops it. */
export function untilSignal<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const stop = new AbortController();
  return work(stop.signal).finally(catchSignals(() => stop.abort()));
}

/** Gives one request to a crew's lead. */
export async function runCrew(machine: Machine, request: Request, emit: (event: RunEvent) => void): Promise<Ending> {
  const { seconds, asks } = request;
  const text = redact(request.text);
  const earlier: Partial<Launch> & { id?: string } = request.resume
    ? conversationToResume(machine, request.resume, "run")
    : {};
  const resume = earlier.id;
  const host = request.target ?? earlier.host;
  const model = request.model ?? earlier.model;
  if (resume && !host)
    throw new UserError(`\`run\` began no conversation ${resume} here. If a host did, name that with --target.`);
  const ready = await prepareRun(machine, chooseCrew(machine, request.crew ?? earlier.crew), host);
  if (request.cap) requirePrices(ready, { model });
  if (resume) append(new Conversation(machine, resume), ...RESUMING);
  const launch: Launch = {
    type: "launch",
    command: "run",
    host: ready.host.id,
    crew: ready.crew.name,
    model,
    root: projectRoot(machine.cwd),
    asks,
  };
  const limit = request.pushes ? "publish" : "edit";
  const { ending } = await untilSignal((signal) =>
    converse(ready, { text, model, resume, limit, seconds, signal, usesMcp: true, cap: request.cap }, (event) => {
      if (event.type === "start") unlessClosed(() => append(new Conversation(machine, event.conversation), launch));
      emit(event);
    }),
  );
  return ending;
}
