import { closeSync, mkdtempSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { tempFolder } from "../../core/machine";
import { type Exit, type Launch, runStreaming } from "../../core/process";
import { isShellLine } from "../../core/quote";
import { redact } from "../../core/redact";
import { Digest } from "./digest";
import { assertionOf, excerptOf, failingIn } from "./excerpt";
import type { CheckResult } from "./result";

export const DEFAULT_SECONDS = 600;

/** A result as --json shows it. The names of all tests would drown the rest. */
export const withoutNames = <T extends CheckResult>({ names: _names, ...rest }: T): Omit<T, "names"> => rest;

function resultOf({ code, ending }: Exit, { tally, failures }: Digest): CheckResult["result"] {
  if (ending !== "exited") return ending;
  if (tally && tally.passed + tally.failed === 0 && failures.length === 0) return "no-tests";
  return code !== 0 || tally?.failed || (!tally && failures.some(({ fatal }) => fatal)) ? "failed" : "passed";
}

const argvOf = (command: string[], { machine }: Launch): string[] => {
  const [line = ""] = command;
  if (!isShellLine(command) || Bun.which(line, { cwd: machine.cwd })) return command;
  return machine.platform === "win32" ? ["powershell", "-NoProfile", "-Command", line] : ["sh", "-c", line];
};

/** Runs a command, saves all that it prints, and keeps what explains a failure. */
export async function runCheck(command: string[], launch: Launch): Promise<CheckResult> {
  const log = join(mkdtempSync(join(tempFolder(launch.machine), "away-team-check-")), "output.log");
  const file = openSync(log, "w", 0o600);
  const digest = new Digest();
  const started = performance.now();
  let isSaving = true;
  const exit = await runStreaming(argvOf(command, launch), { ...launch, pipe: `${log}.pipe` }, (chunk, stream) => {
    digest.write(chunk, stream);
    try {
      if (isSaving) writeSync(file, chunk);
    } catch {
      // A full disk costs the rest of the log, and must not cost the verdict.
      isSaving = false;
    }
  });
  closeSync(file);
  digest.end();
  const result = resultOf(exit, digest);
  const shown = (linesOf: (digest: Digest) => string[]): string[] =>
    result === "passed"
      ? []
      : linesOf(digest).map((line) => redact(line.replaceAll(`${launch.cwd ?? launch.machine.cwd}/`, "")));
  const excerpt = shown(excerptOf);
  return {
    result,
    exitCode: exit.code,
    tests: digest.tally ?? null,
    seconds: Math.round((performance.now() - started) / 100) / 10,
    log,
    logLines: digest.lineCount,
    excerpt: isSaving ? excerpt : [...excerpt, "The saved log is cut short: the disk is full."],
    failing: shown(failingIn),
    assertion: shown(assertionOf),
    setupProblem: digest.wrongReason ? redact(digest.wrongReason) : null,
    names: digest.tests.names,
  };
}
