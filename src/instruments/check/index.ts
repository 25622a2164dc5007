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

function resultOf({ code, ending }: Exit, { tally, failures }: Digest): CheckResult["result"] {
  if (ending !== "exited") return ending;
  if (tally && tally.passed + tally.failed === 0 && failures.length === 0) return "no-tests";
  return code !== 0 || tally?.failed || (!tally && failures.some(({ fatal }) => fatal)) ? "failed" : "passed";
}

export const shellArgv = (line: string, { platform }: { platform: string }): string[] =>
  platform === "win32" ? ["powershell", "-NoProfile", "-Command", line] : ["sh", "-c", line];

function argvOf(command: string[], { machine }: Launch): string[] {
  const [line = ""] = command;
  return !isShellLine(command) || Bun.which(line, { cwd: machine.cwd }) ? command : shellArgv(line, machine);
}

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
  const shown = shownOf(result === "passed" ? new Digest() : digest, launch.cwd ?? launch.machine.cwd);
  return {
    result,
    exitCode: exit.code,
    tests: digest.tally ?? null,
    seconds: secondsSince(started),
    log,
    logLines: digest.lineCount,
    ...shown,
    excerpt: isSaving ? shown.excerpt : [...shown.excerpt, "The saved log is cut short: the disk is full."],
  };
}

export const secondsSince = (started: number): number => Math.round((performance.now() - started) / 100) / 10;

/** What a reader is shown of a log, with paths from `folder`. */
export function shownOf(
  digest: Digest,
  folder: string,
): Pick<CheckResult, "excerpt" | "failing" | "assertion" | "setupProblem"> {
  const safe = (lines: string[]): string[] => lines.map((line) => redact(line.replaceAll(`${folder}/`, "")));
  return {
    excerpt: safe(excerptOf(digest)),
    failing: safe(failingIn(digest)),
    assertion: safe(assertionOf(digest)),
    setupProblem: digest.wrongReason ? redact(digest.wrongReason) : null,
  };
}
