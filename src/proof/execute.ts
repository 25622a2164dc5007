import { mkdtempSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { Interrupted } from "../core/errors";
import type { Machine } from "../core/machine";
import type { Exit, Launch } from "../core/process";
import { runStreaming } from "../core/process";
import { redact } from "../core/redact";
import { decodeText } from "../core/text";
import { removeTree } from "../core/write";
import { secondsSince, shellArgv } from "../instruments/check";
import type { CheckResult } from "../instruments/check/result";
import { changedByRunner, resultsOf, toolOf } from "../runners";
import type { Command } from "../runners/command";
import { lineOf, shellWords } from "../runners/command";
import type { Outcome, Results } from "../runners/results";
import { failuresIn, isGreen, ranTests, WHOLE } from "../runners/results";
import type { Runner } from "../runners/runner";
import { describeFailures } from "./failures";

/** Past this, a log cannot be read whole, and so its run has no known end. */
const MAX_LOG_BYTES = 200_000_000;
/** How much of a log's end is kept for a reader. */
const KEPT = { passed: 5000, failed: 500_000 };

/** No runner waits for a key, writes a missing snapshot or fetches itself. */
const UNATTENDED = { CI: "true", npm_config_yes: "false" };

export type Started = Launch & { argv: string[] };

/** Where the project's code runs. */
export interface Place {
  path: string;
  /** A private folder for reports and logs. */
  runs: string;
  progress(text: string | undefined): void;
  /** A word of a command, as it must be there. */
  moved?(word: string): string;
  /** How a program is started there. `own` is the command's part of the environment, made from the place's. */
  launchOf(
    argv: string[],
    cwd: string,
    options: RunOptions,
    own: (env: Machine["env"]) => Machine["env"],
  ): Promise<Started>;
  /** What the fence refused, if a failure's words show that. */
  refusalIn?(text: string): string | undefined;
}

export interface RunOptions {
  seconds?: number | undefined;
  /** These are treated as the user's own are: moved to the copy, and hidden if they name a database. */
  variables?: Record<string, string> | undefined;
  /** Set for a step that makes a side ready, with what it may reach that other code may not. */
  isSetUp?: boolean;
  reach?: "network" | "registries" | undefined;
  /** What reads the run of a program that is not known. */
  otherwise?: Runner | undefined;
  /** Runs it just as it is, with no report asked for. */
  isPlain?: boolean;
}

/** `results` decide. The rest is for a reader. */
export interface Run extends CheckResult {
  results: Results;
  /** All that it printed, with paths from the top of the tree. */
  output: string;
  /** Whether a runner that we know gave the results. */
  isKnown: boolean;
  /** What the fence refused it, if its failures show that. */
  refusal?: string | undefined;
}

/** A run as --json shows it. */
export const summaryOf = ({ results: _results, output: _output, isKnown: _isKnown, ...summary }: Run): CheckResult =>
  summary;

/** The raw log is never written, as it is not redacted. */
async function capture(
  command: Command,
  label: string,
  place: Place,
  folder: string,
  options: RunOptions,
): Promise<Exit & { log: string; isWhole: boolean; seconds: number }> {
  const cwd = join(place.path, command.folder);
  const moved = (word: string): string => place.moved?.(word) ?? word;
  const here = { ...command, argv: command.argv.map(moved), unquoted: command.unquoted?.map(moved) ?? [] };
  const needsShell = here.argv.some((word) => here.unquoted.includes(word));
  const bins = (command.bins ?? []).map((each) => join(place.path, each));
  const { argv, ...launch } = await place.launchOf(
    needsShell ? shellArgv(shellWords(here), process) : here.argv,
    cwd,
    options,
    (env) => ({
      ...env,
      ...UNATTENDED,
      ...command.env,
      PATH: [...bins, command.env.PATH ?? env.PATH].join(delimiter),
    }),
  );
  const chunks: Buffer[] = [];
  let size = 0;
  place.progress(`Running ${label}`);
  const started = performance.now();
  const exit = await runStreaming(
    argv,
    { ...launch, cwd, seconds: options.seconds ?? launch.seconds, pipe: join(folder, "pipe") },
    (chunk) => {
      size += chunk.length;
      if (size <= MAX_LOG_BYTES) chunks.push(chunk);
    },
  );
  // Behind the fence, the program that was started is the sandbox's.
  const isMissing = exit.code === 127 && !needsShell && !Bun.which(here.argv[0] ?? "", { PATH: launch.env?.PATH, cwd });
  return {
    ...exit,
    ending: isMissing ? "missing" : exit.ending,
    seconds: secondsSince(started),
    log: Bun.stripANSI(decodeText(Buffer.concat(chunks))).replaceAll("\r\n", "\n"),
    isWhole: size <= MAX_LOG_BYTES,
  };
}

function resultOf({ ending }: Exit, results: Results, countsTests: boolean): Run["result"] {
  if (ending !== "exited") return ending;
  if (!isGreen(results)) return "failed";
  return countsTests && !ranTests(results) ? "no-tests" : "passed";
}

function tallyOf({ outcomes }: Results): Run["tests"] {
  const tests = outcomes.filter(({ id, isAside, status }) => id !== WHOLE && (!isAside || status === "passed"));
  const count = (status: Outcome["status"]): number => tests.filter((each) => each.status === status).length;
  return tests.length > 0
    ? { passed: count("passed"), failed: count("failed"), skipped: count("skipped") || undefined }
    : null;
}

/** A cut through a secret would hide it from redaction, so the log is cut after that, and with room to spare. */
const redactedEnd = (log: string, length: number): string => redact(log.slice(-length - 20_000)).slice(-length);

/** Runs one command, with its runner asked for a report. */
export async function execute(command: Command, place: Place, options: RunOptions = {}): Promise<Run> {
  const folder = mkdtempSync(join(place.runs, "run-"));
  const file = join(folder, "report");
  const tool = options.isPlain ? undefined : toolOf(command);
  const asking = (tool && changedByRunner(command, (runner, bare) => runner.reporting(bare, file))) ?? command;
  const began = Date.now();
  try {
    const { log, isWhole, seconds, ...exit } = await capture(asking, lineOf(command), place, folder, options);
    if (exit.ending === "interrupted") throw new Interrupted();
    const relative = (text: string): string =>
      text.replaceAll(`file://${place.path}/`, "").replaceAll(`${place.path}/`, "");
    const ran = {
      file,
      log,
      exitCode: exit.code,
      cwd: join(place.path, command.folder),
      began,
      argv: tool?.argv ?? command.argv,
    };
    const found = resultsOf(tool?.runner ?? options.otherwise, ran);
    const wasCutOff = exit.ending === "timed-out" || !isWhole;
    const results = {
      outcomes: found.outcomes
        .filter(({ id }) => !(wasCutOff && id === WHOLE))
        .map((each) => ({ ...each, id: relative(each.id), message: relative(each.message) })),
      isComplete: found.isComplete && !wasCutOff,
    };
    const result = resultOf(exit, results, tool?.runner.kind === "suite");
    const output = relative(tool?.runner.readable?.(log) ?? log);
    const saved = `${folder}.log`;
    writeFileSync(saved, redactedEnd(output, result === "passed" ? KEPT.passed : KEPT.failed), { mode: 0o600 });
    return {
      result,
      exitCode: exit.code,
      tests: tool?.runner.kind === "suite" || !tool ? tallyOf(results) : null,
      seconds,
      log: saved,
      logLines: output.split("\n").length - 1,
      ...describeFailures(failuresIn(results), result === "passed" ? "" : output),
      results,
      output,
      isKnown: tool !== undefined,
      refusal:
        result === "passed"
          ? undefined
          : place.refusalIn?.(
              failuresIn(found)
                .map(({ message }) => message)
                .join("\n"),
            ),
    };
  } finally {
    place.progress(undefined);
    removeTree(folder);
  }
}
