import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { type Ending, failure, type HostName, type RunEvent } from "./events.js";

export type { Cost, Ending, HostName, Landed, Published, RunEvent, Verdict } from "./events.js";

export interface ConversationOptions {
  /** By default, the first installed crew that has a lead. */
  crew?: string;
  /** By default, the first host that has the crew and is on PATH. */
  host?: HostName;
  /** The lead's model. */
  model?: string;
  /** A folder in the repository to work on. */
  cwd?: string;
  env?: Record<string, string | undefined>;
  /** Whether the crew may push, and write to pull requests. */
  push?: boolean;
  /** The time limit of each message. */
  timeoutSeconds?: number;
  /** The dollars that each message may cost. */
  maxCost?: number;
  /** The id of a conversation to go on with. */
  resume?: string;
  /** The away-team executable; by default, this package's. */
  executable?: string;
}

export interface Conversation {
  /** Undefined until the host has started it. */
  readonly id: string | undefined;
  /** Listens to one type of event. Returns a function that stops listening. */
  on<Type extends RunEvent["type"]>(
    type: Type,
    listener: (event: Extract<RunEvent, { type: Type }>) => void,
  ): () => void;
  /** Sends one message, and resolves when the lead has answered or waits at a gate. Rejects with a `RunError` otherwise. */
  send(message: string): Promise<Ending>;
  /** Ends the host and every process below it. */
  close(): Promise<void>;
}

export class RunError extends Error {
  override name = "RunError";
  constructor(readonly ending: Ending) {
    super(ending.error ?? ending.outcome);
  }
}

function commandOf(options: ConversationOptions, resume: string | undefined): string[] {
  const { crew, host: target, model, timeoutSeconds: timeout, executable } = options;
  const flags = Object.entries({ crew, target, model, timeout, resume, "max-cost": options.maxCost }).flatMap(
    ([name, value]) => (value === undefined ? [] : `--${name}=${value}`),
  );
  const program = executable
    ? [executable]
    : [process.execPath, fileURLToPath(new URL("../../bin/away-team.mjs", import.meta.url))];
  return [...program, "run", "--json", ...flags, ...(options.push ? ["--push"] : [])];
}

export function createConversation(options: ConversationOptions = {}): Conversation {
  const listeners = new Set<(event: RunEvent) => void>();
  const stop = new AbortController();
  let id = options.resume;
  let running: Promise<Ending> | undefined;

  function exchange(message: string): Promise<Ending> {
    const [program = "", ...args] = commandOf(options, id);
    const child = spawn(program, args, { cwd: options.cwd, env: options.env, signal: stop.signal, windowsHide: true });
    let ending: Ending | undefined;
    let errors = "";
    child.on("error", (error) => (errors += `${error.message} (in ${options.cwd ?? process.cwd()})`));
    child.stderr.on("data", (chunk) => (errors += chunk));
    child.stdin.on("error", () => {}).end(message);
    createInterface({ input: child.stdout }).on("line", (line) => {
      const event = JSON.parse(line) as RunEvent;
      if (event.type === "start") id = event.conversation;
      if (event.type === "end") ending = event;
      for (const listener of listeners) listener(event);
    });
    const silent = (): Ending => ({
      ...failure(errors.trim()),
      outcome: stop.signal.aborted ? "interrupted" : "failed",
    });
    return new Promise((resolve) => child.on("close", () => resolve(ending ?? silent())));
  }

  return {
    get id() {
      return id;
    },
    on(type, listener) {
      const filtered = (event: RunEvent): void =>
        void (event.type === type && listener(event as Parameters<typeof listener>[0]));
      listeners.add(filtered);
      return () => void listeners.delete(filtered);
    },
    async send(message) {
      if (stop.signal.aborted) throw new Error("This conversation is closed.");
      if (running) throw new Error("The last message has no answer yet.");
      running = exchange(message);
      const ending = await running;
      running = undefined;
      if (ending.outcome !== "done" && ending.outcome !== "gate") throw new RunError(ending);
      return ending;
    },
    async close() {
      stop.abort();
      await running;
    },
  };
}
