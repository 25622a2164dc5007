import { closeSync, constants, openSync, rmSync } from "node:fs";
import { constants as system } from "node:os";
import { Readable } from "node:stream";
import spawn from "cross-spawn";
import { debugRun } from "./debug";
import { codeOf } from "./errors";
import type { Machine } from "./machine";
import { words } from "./values";

export interface Launch {
  machine: Machine;
  seconds: number;
  cwd?: string;
  env?: Record<string, string | undefined>;
  input?: string;
  /** Standard input stays open until this settles, for a server that drops its work when that closes. */
  inputEnds?: Promise<void>;
  /** With none, a signal to this process ends the program. */
  signal?: AbortSignal | undefined;
  /**
   * Where to make a named pipe that carries both streams. They are otherwise sockets, on which `> /dev/stderr` fails, and
   * to which Node writes nothing in Codex's sandbox.
   */
  pipe?: string;
  /** Leaves it in our session, where it can ask for a passphrase. */
  keepsTerminal?: boolean;
}

export interface Exit {
  /** As a shell would report it: 124 past the time limit, 127 for no such program, 128 + N after a signal. */
  code: number;
  ending: "exited" | "timed-out" | "interrupted" | "missing";
}

const GRACE_MS = 1500;
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export const findProgram = (name: string, { env, cwd }: Pick<Machine, "env" | "cwd">): string | null =>
  Bun.which(name, { PATH: env.PATH ?? env.Path ?? "", cwd });

/** Calls `onSignal` in place of ending the process, until the returned function is called. */
export function catchSignals(onSignal: () => void): () => void {
  for (const name of SIGNALS) process.on(name, onSignal);
  return () => {
    for (const name of SIGNALS) process.off(name, onSignal);
  };
}

/** Runs `work` until it ends, or a signal to this process stops it. */
export function untilSignal<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const stop = new AbortController();
  return work(stop.signal).finally(catchSignals(() => stop.abort()));
}

/** A process and all below it. Hosts and test runners start groups of their own, so the group alone is not enough. */
function treeOf(pid: number): number[] {
  const table = Bun.which("ps") ? Bun.spawnSync(["ps", "-A", "-o", "pid=,ppid="]).stdout.toString() : "";
  const rows = table.split("\n").map((line) => words(line).map(Number));
  const children = Map.groupBy(rows, ([, parent]) => parent);
  const below = (parent: number): number[] =>
    (children.get(parent) ?? []).flatMap(([child = 0]) => [child, ...below(child)]);
  return [-pid, pid, ...below(pid)];
}

function signalAll(pids: number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has ended already.
    }
  }
}

/** Waits for its input to close, then ends `$1`, its group and all below it, as `treeOf` would list them. */
const TETHER = `
read -r _
below() {
  for child in $(ps -A -o pid= -o ppid= | awk -v parent="$1" '$2 == parent { print $1 }'); do
    echo "$child"
    below "$child"
  done
}
tree=$(below "$1")
kill -TERM "-$1" "$1" $tree
sleep 2
kill -KILL "-$1" "$1" $tree`;

/** Ends a process tree if this process is killed before it calls the returned function. Windows does that by itself. */
function tether(pid: number): () => void {
  const watcher = spawn("/bin/sh", ["-c", TETHER, "sh", String(pid)], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // Without a shell, only this safeguard is lost.
  for (const emitter of [watcher, watcher.stdin]) emitter?.on("error", () => {});
  watcher.unref();
  return () => {
    watcher.kill("SIGKILL");
    watcher.stdin?.destroy();
  };
}

function openPipe(path: string): { writer: number; reader: Readable } | undefined {
  if (!Bun.which("mkfifo") || !Bun.spawnSync(["mkfifo", path]).success) return undefined;
  const reader = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
  const writer = openSync(path, "w");
  rmSync(path);
  return { writer, reader: Readable.fromWeb(Bun.file(reader).stream()).on("close", () => closeSync(reader)) };
}

/** Runs a program with no shell, streaming its output. When it ends, times out or is interrupted, so does all that it started. */
export function runStreaming(
  [program = "", ...args]: string[],
  launch: Launch,
  onData: (chunk: Buffer, stream: "stdout" | "stderr") => void,
): Promise<Exit> {
  const { machine, seconds, signal } = launch;
  const env = { ...machine.env, ...launch.env };
  const tellEnd = debugRun([program, ...args]);
  const cwd = launch.cwd ?? machine.cwd;
  const isWindows = machine.platform === "win32";
  const pipe = launch.pipe && !isWindows ? openPipe(launch.pipe) : undefined;
  const isGroup = !isWindows && !launch.keepsTerminal;
  const child = spawn(findProgram(program, { env, cwd }) ?? program, args, {
    cwd,
    env,
    detached: isGroup,
    windowsHide: true,
    stdio: ["pipe", pipe?.writer ?? "pipe", pipe?.writer ?? "pipe"],
  });
  if (pipe) closeSync(pipe.writer);
  const release = !isWindows && child.pid ? tether(child.pid) : undefined;
  const stdout = pipe?.reader ?? child.stdout;
  const drained = Promise.all(
    [stdout, child.stderr].map((stream) => stream && new Promise((resolve) => stream.on("close", resolve))),
  );
  let ending: Exit["ending"] = "exited";
  let tree: number[] = [];
  const stop = (why: Exit["ending"]): void => {
    if (!child.pid || ending !== "exited") return;
    ending = why;
    if (isWindows) return void Bun.spawnSync(["taskkill", "/pid", String(child.pid), "/t", "/f"]);
    tree = treeOf(child.pid);
    signalAll(tree, "SIGTERM");
    timers.push(setTimeout(() => signalAll(tree, "SIGKILL"), GRACE_MS));
  };
  const interrupt = (): void => stop("interrupted");
  const timers = [setTimeout(() => stop("timed-out"), Math.min(seconds * 1000, 2 ** 31 - 1))];
  const releaseSignals = signal ? undefined : catchSignals(interrupt);
  signal?.addEventListener("abort", interrupt);
  if (signal?.aborted) interrupt();
  stdout?.on("data", (chunk: Buffer) => onData(chunk, "stdout"));
  child.stderr?.on("data", (chunk: Buffer) => onData(chunk, "stderr"));
  // A program need not read its input.
  child.stdin?.on("error", () => {}).write(launch.input ?? "");
  Promise.resolve(launch.inputEnds).then(() => child.stdin?.end());

  return new Promise((resolve) => {
    const finish = (code: number): void => {
      for (const timer of timers) clearTimeout(timer);
      release?.();
      releaseSignals?.();
      signal?.removeEventListener("abort", interrupt);
      stdout?.destroy();
      child.stderr?.destroy();
      const exit = { code: { exited: code, "timed-out": 124, interrupted: 130, missing: 127 }[ending], ending };
      tellEnd(exit.code);
      resolve(exit);
    };
    child.on("error", (error) => {
      if (codeOf(error) === "ENOENT") ending = "missing";
      onData(Buffer.from(`${program}: ${ending === "missing" ? "command not found" : error.message}\n`), "stderr");
      finish(126);
    });
    child.on("exit", (code, killer) => {
      const status = code ?? 128 + (killer ? system.signals[killer] : 0);
      if (child.pid && !isWindows) signalAll([-child.pid, ...tree], "SIGKILL");
      drained.then(() => finish(status));
      // A daemon that left the group may hold the pipes open for ever.
      timers.push(setTimeout(() => finish(status), GRACE_MS));
    });
  });
}

/** The same, for a program whose output is short enough to keep. */
export async function runLimited(argv: string[], launch: Launch): Promise<Exit & { output: string; stdout: string }> {
  const chunks: [Buffer, string][] = [];
  const exit = await runStreaming(argv, launch, (chunk, stream) => chunks.push([chunk, stream]));
  const textOf = (kept: typeof chunks): string => Buffer.concat(kept.map(([chunk]) => chunk)).toString();
  const note = exit.ending === "timed-out" ? `\nno answer in ${launch.seconds} s` : "";
  return { ...exit, output: textOf(chunks) + note, stdout: textOf(chunks.filter(([, stream]) => stream === "stdout")) };
}
